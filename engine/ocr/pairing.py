"""Turns the files read on both sides into the pages of a report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.ocr.name_tables import Links, NameTable, link_by_tables
from engine.ocr.page_names import Pair, Pairing, Place, name_key, pair_by_place, volume_of
from engine.ocr.scoring import Fault, Problem, Reading, find_fault, output_without_truth
from engine.ocr.text import TranscriptPage, as_one_page
from engine.reading.names import page_name

EMPTY_PAGE = TranscriptPage("")


@dataclass(frozen=True)
class PagePair:
    """A page of a report. It is scored if it has a truth, and otherwise only listed."""

    name: str
    truth: TranscriptPage | None
    # Empty where the page counts as all wrong.
    output: TranscriptPage
    fault: Fault | None = None
    truth_path: str = ""
    output_path: str = ""


def pair_run(
    truths: Sequence[Reading], outputs: Sequence[Reading], tables: Sequence[NameTable] = ()
) -> tuple[list[PagePair], list[str]]:
    """The pages of a report, and what became of each table of names.

    A run in which nothing pairs is refused: 0% would blame the engine for the files' names.
    """
    links = link_by_tables(tables, _other_names(truths), _other_names(outputs))
    pages = pair_pages(truths, outputs, links)
    if not any(page.truth_path and page.output_path for page in pages):
        raise InputError(" ".join([_why_nothing_pairs(pages, outputs), *links.notes]))
    return pages, links.notes


def _other_names(files: Sequence[Reading]) -> dict[str, list[str]]:
    return {file.path: file.place.names if file.place else [] for file in files}


def _why_nothing_pairs(pages: Sequence[PagePair], outputs: Sequence[Reading]) -> str:
    if not outputs:
        return "Nothing was scored, because this output holds no text. Give the engine's files."
    # A file that cannot be read is seldom one of the pages.
    first = min(outputs, key=lambda output: bool(output.error))
    example = f"“{first.path}”"
    if first.place:
        example += f", which its METS puts on the page “{first.place.label}”"
    return (
        "Nothing was scored, because no output belongs to a page of the ground truth. "
        f"The first page is “{pages[0].name}”, and the first output is {example}. "
        "If they are of the same pages, give the whole package with its METS, add a table of "
        "names with the columns “truth” and “output”, or name the files alike."
    )


def pair_pages(
    truths: Sequence[Reading], outputs: Sequence[Reading], links: Links | None = None
) -> list[PagePair]:
    """One page for each truth's name, in natural order, and then each output without truth.

    Paths are relative. A truth file is always one page of the report, however many it holds.
    With no outputs, this gives a test set's pages: their names, truths and the truths' faults.
    """
    truth_files, output_files = _by_path(truths), _by_path(outputs)
    pairing = pair_by_place(_places(truths), _places(outputs))
    if links and links.outputs:
        pairing = _overruled(pairing, links, list(output_files))
    pages = {
        pair.name: pair_page(
            pair.name,
            [file for path in pair.truths for file in truth_files[path]],
            [file for path in pair.outputs for file in output_files[path]],
        )
        for pair in pairing.pairs
    }
    spare = [file for path in pairing.outputs_without_truth for file in output_files[path]]
    volumes = _volumes(pairing.pairs, spare, outputs)
    for output, names in volumes:
        pages |= {page.name: page for page in _share_out(output, [pages[n] for n in names])}
    used = {page.output_path for page in pages.values()}
    return [*pages.values(), *(_without_truth(file) for file in spare if file.path not in used)]


def pair_page(name: str, truths: Sequence[Reading], outputs: Sequence[Reading]) -> PagePair:
    """The page that these files share, whatever their names."""
    truths, outputs = list(map(_whole, truths)), list(map(_whole, outputs))
    fault = find_fault(truths, outputs)
    return PagePair(
        name,
        truth=truths[0].pages[0] if fault is None or fault.problem.is_all_wrong else None,
        output=EMPTY_PAGE if fault else outputs[0].pages[0],
        fault=fault,
        truth_path=truths[0].path,
        output_path=outputs[0].path if outputs else "",
    )


def _places(files: Sequence[Reading]) -> dict[str, Place | None]:
    return {file.path: file.place for file in files}


def _overruled(pairing: Pairing, links: Links, output_paths: list[str]) -> Pairing:
    """A file that a table names has the partner that the table gives it, or none."""
    pairs = [
        replace(pair, outputs=[one for path in pair.truths for one in links.outputs.get(path, ())])
        if links.named_truths.intersection(pair.truths)
        else replace(pair, outputs=[one for one in pair.outputs if one not in links.named_outputs])
        for pair in pairing.pairs
    ]
    taken = {path for pair in pairs for path in pair.outputs}
    return Pairing(pairs, [path for path in output_paths if path not in taken])


def _by_path(files: Sequence[Reading]) -> dict[str, list[Reading]]:
    """A ZIP can hold one path twice."""
    grouped = defaultdict(list)
    for file in files:
        grouped[file.path].append(file)
    return grouped


def _whole(file: Reading) -> Reading:
    try:
        return file if file.error else Reading(file.path, [as_one_page(file.pages)])
    except InputError as refusal:
        return Reading(file.path, error=str(refusal))


def _without_truth(output: Reading) -> PagePair:
    fault = output_without_truth(output)
    return PagePair(page_name(output.path), None, EMPTY_PAGE, fault, output_path=output.path)


def _volumes(
    pairs: list[Pair], spare: list[Reading], outputs: Sequence[Reading]
) -> list[tuple[Reading, list[str]]]:
    """The outputs that may hold several pages, each with the names of the pages it is meant for."""
    if len(outputs) == 1 and len(outputs[0].pages) == len(pairs) > 1:
        return [(outputs[0], [pair.name for pair in pairs])]
    candidates = defaultdict(list)
    for output in spare:
        if output.error or len(output.pages) > 1:
            candidates[name_key(output.path)[-1]].append(output)
    names = defaultdict(list)
    for pair in pairs if candidates else ():
        if not pair.outputs and (volume := volume_of(pair.truths[0], candidates)):
            names[volume].append(pair.name)
    if not names and len(outputs) == 1 and len(pairs) > 1 and candidates:
        return [(outputs[0], [pair.name for pair in pairs])]
    return [(candidates[v][0], pages) for v, pages in names.items() if len(candidates[v]) == 1]


def _share_out(output: Reading, pages: list[PagePair]) -> list[PagePair]:
    """Give a volume's pages to its truths in order. A faulty truth keeps its place and fault."""
    if len(output.pages) == len(pages):
        fault, parts = None, output.pages
    else:
        fault, parts = _volume_fault(output, len(pages)), [EMPTY_PAGE] * len(pages)
    return [
        replace(page, output_path=output.path)
        if page.truth is None
        else replace(page, output=part, fault=fault, output_path=output.path)
        for page, part in zip(pages, parts, strict=True)
    ]


def _volume_fault(output: Reading, truth_count: int) -> Fault:
    if output.error:
        return Fault(Problem.UNREADABLE_OUTPUT, output.path, output.error)
    return Fault(
        Problem.AMBIGUOUS_OUTPUT,
        output.path,
        f"This output has {len(output.pages):,} pages and its ground truth has {truth_count:,}, "
        "so they cannot be paired in order. Make the two agree, or give one output a page.",
    )
