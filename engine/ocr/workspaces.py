"""Takes a test's ground truth, or one output, from files that may come as packages."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from engine.errors import InputError
from engine.ocr.conditions import listed
from engine.ocr.file_groups import FileGroup, GroupUse, Use, choose_outputs, choose_truth, describe
from engine.ocr.page_names import Place, reason_to_skip
from engine.reading.formats import read_head
from engine.reading.names import suffix

PACKAGE_NAME = re.compile(r"(?i)(mets(\.xml)?|meta\.(xml|ya?ml)|dublin_core\.xml|bagit\.txt)$")
NAMES_SHOWN = 3


class Side(StrEnum):
    TRUTH = "truth"
    OUTPUT = "output"


@dataclass
class Selection:
    """What one side takes of the packages. Files that it does not mention are taken by name."""

    group: str = ""
    groups: list[GroupUse] = field(default_factory=list)
    # These four are by path. The last has the image of each text's page.
    places: dict[str, Place] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Why nothing can be taken until a file group is named.
    question: str = ""

    @property
    def outputs(self) -> list[GroupUse]:
        return [group for group in self.groups if group.use is Use.OUTPUT]


@dataclass
class Workspace:
    """What the packages among some files say of them. Loose files make an empty one."""

    paths: list[str] = field(default_factory=list)
    groups: list[FileGroup] = field(default_factory=list)
    # Those of the packages that list texts.
    folders: set[str] = field(default_factory=set)
    # METS, manifests and the like, and why any of them cannot be read.
    own_files: set[str] = field(default_factory=set)
    refusals: dict[str, str] = field(default_factory=dict)
    # The image of each text's page.
    images: dict[str, str] = field(default_factory=dict)
    # Every file that is on a page of a package that lists texts.
    on_pages: set[str] = field(default_factory=set)
    # What such a package keeps that is on no page, as a newspaper batch does its reel's targets.
    kept: set[str] = field(default_factory=set)

    def select(self, side: Side, name: str = "") -> Selection:
        """The file group of that name, or else the one that suits."""
        named = [group for group in self.groups if group.name == name] or [
            group for group in self.groups if group.name.casefold() == name.casefold()
        ]
        if not self.groups:
            notes = [f"No METS lists any texts, so the file group “{name}” was not looked for."]
            return replace(self._taking([]), notes=notes if name else [])
        if name and not named:
            return self._asking(f"This package has no texts in a file group “{name}”.")
        if side is Side.TRUTH:
            return self._truth(named[:1] or choose_truth(self.groups))
        return self._output([named[:1]] if named else choose_outputs(self.groups))

    def _truth(self, chosen: Sequence[FileGroup]) -> Selection:
        if not chosen:
            return self._asking("No file group of this package is plainly the ground truth.")
        selection = self._taking(chosen)
        selection.groups = describe(self.groups, chosen)
        selection.images = {
            path: self.images[path] for path in selection.places if path in self.images
        }
        for image in selection.images.values():
            selection.skipped.pop(image, None)
        selection.notes[:0] = _summary(selection.groups)
        return selection

    def _output(self, runs: Sequence[Sequence[FileGroup]]) -> Selection:
        """It takes the first of the runs, and lists any others."""
        selection = self._taking(runs[0])
        if len(runs) > 1:
            selection.groups = describe(self.groups)
        used = _names(group.name for group in runs[0])
        selection.notes.insert(0, f"The output is the file group {used} of its package.")
        return selection

    def _asking(self, problem: str) -> Selection:
        choices = [group for group in self.groups if group.has_text] or self.groups
        return Selection(
            groups=[GroupUse(group.name, Use.UNDECIDED, group.format) for group in choices],
            question=f"{problem} Name one of these: {', '.join(group.name for group in choices)}.",
        )

    def _taking(self, chosen: Sequence[FileGroup]) -> Selection:
        places = {path: place for group in chosen for path, place in group.places.items()}
        skipped = dict.fromkeys(self.on_pages, "The page has another file that is used instead.")
        for group in self.groups:
            skipped |= dict.fromkeys(group.places, f"This is of another file group: {group.name}.")
        skipped |= dict.fromkeys(self.own_files, "This describes the package, and is no page.")
        # A text among the group's own was left out of the METS by mistake, and goes by its name.
        beside = set(map(_folder_and_ending, places))
        starts = tuple(f"{folder}/" if folder else "" for folder in self.folders)
        unlisted = [
            path
            for path in self.paths
            if (path.startswith(starts) or path in self.kept)
            and _folder_and_ending(path) not in beside
            if path not in skipped and not reason_to_skip(path)
        ]
        skipped |= dict.fromkeys(unlisted, "The package does not list this as a page's text.")
        return Selection(
            chosen[0].name if len(chosen) == 1 else "",
            places=places,
            skipped={path: reason for path, reason in skipped.items() if path not in places},
            refusals=dict(self.refusals),
            notes=listed("Skipped, since the package puts them on no page", unlisted, NAMES_SHOWN),
        )


def _folder_and_ending(path: str) -> tuple[str, str]:
    return path.rpartition("/")[0], suffix(path)


def may_hold_package(files: Mapping[str, Path]) -> bool:
    """Loading the readers of packages would add a tenth to the time of scoring 200 loose pages."""
    for path, file in files.items():
        if PACKAGE_NAME.search(path):
            return True
        with suppress(InputError):
            if suffix(path) == ".xml" and b"mets" in read_head(file).replace(b"\0", b""):
                return True
    return False


def _summary(groups: Sequence[GroupUse]) -> list[str]:
    """One paragraph on what was made of a package's groups."""

    def of(*uses: Use) -> list[GroupUse]:
        return [group for group in groups if group.use in uses]

    truths = ", ".join(
        f"“{group.name}” ({group.format or 'unreadable'})" for group in of(Use.TRUTH)
    )
    sentences = [f"The ground truth is the file group {truths}."]
    if others := of(Use.OTHER_TRUTH):
        sentences.append(f"Also ground truth, and not used: {_names(g.name for g in others)}.")
    if outputs := of(Use.OUTPUT):
        sentences.append(f"Groups with an engine’s output, each one run: {len(outputs):,}.")
    if idle := of(Use.LAYOUT, Use.UNREADABLE):
        sentences.append(
            f"Groups with only layout or no readable text, which are no runs: {len(idle):,}."
        )
    return [" ".join(sentences)]


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
