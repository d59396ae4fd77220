"""Pairs and scores truths and outputs that lie on disk."""

from pathlib import Path

from engine.errors import InputError
from engine.ocr.pairing import Pair, Pairing, page_name, pair_by_name, reason_to_skip
from engine.ocr.scoring import PageScore, Reading, score_page
from engine.ocr.text import read_text
from engine.reading.folders import walk_files
from engine.reading.text import read_bytes


def pair_files(truth: Path, output: Path) -> Pairing:
    """Two files are a pair whatever their names."""
    return Pairing([Pair(page_name(truth.name), [str(truth)], [str(output)])], [])


def pair_folders(truth: Path, output: Path) -> Pairing:
    truths, outputs = _texts_in(truth), _texts_in(output)
    if not truths:
        raise InputError("There is no ground truth in this folder. Name a folder of text files.")
    pairing = pair_by_name(truths, outputs)
    return Pairing(
        [
            Pair(pair.name, [truths[p] for p in pair.truths], [outputs[p] for p in pair.outputs])
            for pair in pairing.pairs
        ],
        [outputs[path] for path in pairing.outputs_without_truth],
    )


def score_pair(pair: Pair) -> PageScore:
    return score_page(list(map(_read, pair.truths)), list(map(_read, pair.outputs)))


def _texts_in(folder: Path) -> dict[str, str]:
    """Each text's path within the folder, and the path that opens it."""
    found = {file.relative_to(folder).as_posix(): str(file) for file in walk_files(folder)}
    return {path: file for path, file in found.items() if not reason_to_skip(path)}


def _read(path: str) -> Reading:
    try:
        return Reading(path, read_text(read_bytes(Path(path))).text)
    except InputError as error:
        return Reading(path, error=str(error))
