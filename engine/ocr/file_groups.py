"""Decides which of a package's file groups is the ground truth, and which are engines' outputs."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from engine.errors import InputError
from engine.ocr.page_names import Place
from engine.ocr.provenance import Provenance, provenance_of
from engine.ocr.text import read_text

OCR_D_PREFIX = re.compile(r"^OCR-D-(OCR-)?", re.IGNORECASE)
# OCR-D's names are "OCR-D-", then "GT-" for ground truth, a step and a processor. What follows
# the first step may be anything: OCR-D-OCR-TESS-GT-SEG-LINE read the ground truth's lines.
TRUTH_WORDS = frozenset({"gt", "truth", "groundtruth"})
READING_STEPS = frozenset({"ocr", "cor"})
LAYOUT_STEPS = frozenset({"img", "seg", "bin"})
# Those with regions first, and of them the one in which ground truth is made.
BEST_FORMATS = ("PAGE-XML", "ALTO", "hOCR", "FineReader XML", "Tesseract TSV", "Plain text")


class Use(StrEnum):
    TRUTH = "truth"
    OUTPUT = "output"
    # It could be the ground truth, but nobody has said so.
    UNDECIDED = "undecided"
    OTHER_TRUTH = "other_truth"
    LAYOUT = "layout"
    UNREADABLE = "unreadable"

    @property
    def label(self) -> str:
        return LABELS[self]

    @property
    def rank(self) -> int:
        return list(Use).index(self)


LABELS = {
    Use.TRUTH: "Used as the ground truth",
    Use.OUTPUT: "An engine’s output",
    Use.UNDECIDED: "Holds text",
    Use.OTHER_TRUTH: "Ground truth that is not used",
    Use.LAYOUT: "No run: it holds only layout, or no text",
    Use.UNREADABLE: "No run: none of its files can be read as text",
}


@dataclass(frozen=True)
class GroupUse:
    """What became of a file group. An output has the names of its run."""

    name: str
    use: Use
    format: str = ""
    engine: str = ""
    version: str = ""
    options: str = ""

    @property
    def title(self) -> str:
        name = f"{self.engine} {self.version}".strip() or self.name
        return f"{name} ({self.options})" if self.options else name


class Sample(NamedTuple):
    format: str = ""
    has_text: bool = False
    provenance: Provenance = Provenance()


@dataclass(eq=False)
class FileGroup:
    """The texts that one or more packages list under one name. They are opened only as needed."""

    name: str
    read: Callable[[str], bytes]
    encoding: str = ""
    places: dict[str, Place] = field(default_factory=dict)
    # The packages that have it, and the programs that they name.
    packages: set[int] = field(default_factory=set)
    agents: list[str] = field(default_factory=list)

    @cached_property
    def step(self) -> str:
        """The first word of its name that says what it holds."""
        words = re.findall(r"[a-z0-9]+", re.sub(r"^ocr-d-", "", self.name.lower()))
        known = TRUTH_WORDS | READING_STEPS | LAYOUT_STEPS
        return next((word for word in words if word in known), "")

    @cached_property
    def sample(self) -> Sample:
        """Its first file with text, or else the last that can be read."""
        found = Sample()
        for path in self.places:
            try:
                data = self.read(path)
                transcript = read_text(data, self.encoding)
            except InputError:
                continue
            if any(page.text for page in transcript.pages):
                return Sample(transcript.format, True, provenance_of(data, self.agents))
            found = Sample(transcript.format)
        return found

    @property
    def format(self) -> str:
        return self.sample.format

    @property
    def has_text(self) -> bool:
        return self.sample.has_text

    @property
    def use(self) -> Use:
        """Going by the group alone."""
        made = self.sample.provenance
        if not self.has_text:
            return Use.LAYOUT if self.format else Use.UNREADABLE
        if self.step in TRUTH_WORDS:
            return Use.OTHER_TRUTH
        if self.step in READING_STEPS or made.engine:
            return Use.OUTPUT
        # Such a step hands on the text that it was given, often the ground truth's.
        return Use.LAYOUT if made.is_layout_only or self.step in LAYOUT_STEPS else Use.OUTPUT


def choose_truth(groups: Sequence[FileGroup]) -> list[FileGroup]:
    """The group that is plainly the ground truth, or one for each package. Else none."""
    if named := [group for group in groups if group.use is Use.OTHER_TRUTH]:
        return _one_a_package(named)
    texts = [group for group in groups if group.has_text] or groups
    # A package's only text was given as the truth, unless its names say that it is none.
    is_doubtful = any(
        group.step in (READING_STEPS if group in texts else TRUTH_WORDS) for group in groups
    )
    return [] if is_doubtful else _if_alone(texts)


def choose_outputs(groups: Sequence[FileGroup]) -> list[list[FileGroup]]:
    """The groups of each run. A package without an engine's output gives the text that it has."""
    if engines := [group for group in groups if group.use is Use.OUTPUT]:
        return [engines] if _if_alone(engines) else [[group] for group in engines]
    return [_one_a_package([group for group in groups if group.has_text] or groups)]


def _if_alone(groups: Sequence[FileGroup]) -> list[FileGroup]:
    """These, if no package has two of them: vendors' volumes need not agree in their names."""
    chosen = _one_a_package(groups)
    return chosen if len(chosen) == len(groups) else []


def _one_a_package(groups: Sequence[FileGroup]) -> list[FileGroup]:
    chosen: list[FileGroup] = []
    for group in sorted(groups, key=lambda one: (-_page_count(one), format_rank(one.format))):
        if all(group.packages.isdisjoint(other.packages) for other in chosen):
            chosen.append(group)
    return chosen


def _page_count(group: FileGroup) -> int:
    return len({place.name for place in group.places.values()})


def format_rank(name: str) -> int:
    return BEST_FORMATS.index(name) if name in BEST_FORMATS else len(BEST_FORMATS)


def describe(groups: Sequence[FileGroup], truths: Sequence[FileGroup] = ()) -> list[GroupUse]:
    """No two outputs get the same names, or they would be taken for one run filed twice."""
    uses = list(_uses(groups, {group.name for group in truths}))
    titles = Counter(use.title for use in uses)
    return [
        replace(use, options=", ".join(filter(None, [use.options, use.name])))
        if use.engine and titles[use.title] > 1
        else use
        for use in uses
    ]


def _uses(groups: Sequence[FileGroup], truths: set[str]) -> Iterator[GroupUse]:
    for group in groups:
        use = GroupUse(group.name, Use.TRUTH if group.name in truths else group.use, group.format)
        if use.use is Use.OUTPUT:
            made = group.sample.provenance
            engine = made.engine or OCR_D_PREFIX.sub("", group.name) or group.name
            use = replace(use, engine=engine, version=made.version, options=made.options)
        yield use
