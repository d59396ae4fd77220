"""Opens the files, folders and ZIPs that a command names, and finds the runs in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.ocr.file_groups import GroupUse, describe
from engine.ocr.folders import Listing, open_files
from engine.ocr.workspaces import Selection, Side, Workspace, may_hold_package


@dataclass(frozen=True)
class Source:
    """The ground truth, or one run's output."""

    given: Path
    listing: Listing
    selection: Selection
    # Where it is one of several in a package.
    group: GroupUse | None = None

    @property
    def texts(self) -> list[str]:
        places, skipped = self.selection.places, self.selection.skipped
        loose = [path for path in self.listing.texts if path not in skipped and path not in places]
        return [*places, *loose]


class Sources:
    """Each path is opened once, however many runs it holds."""

    def __init__(self, scratch: Path, encoding: str) -> None:
        self._scratch, self._encoding = scratch, encoding
        self._opened: dict[Path, tuple[Listing, Workspace]] = {}

    def truth(self, path: Path, group: str) -> Source:
        listing, workspace = self._open(path)
        return Source(
            path, listing, _answered(workspace.select(Side.TRUTH, group), "--truth-group")
        )

    def outputs(self, truth: Source, path: Path | None, groups: Sequence[str]) -> list[Source]:
        """With no `path`, those that lie in the truth's own package."""
        if path is None or (truth.selection.outputs and path.resolve() == truth.given.resolve()):
            names = groups or [group.name for group in truth.selection.outputs]
            if not names:
                raise InputError(
                    "There is no engine's output in it, as a file group of a METS. "
                    "Give the output as a second path."
                )
            return list(self._groups(truth.given, names))
        if not groups and (inner := self._group_at(truth, path)):
            return list(self._groups(truth.given, [inner]))
        listing, workspace = self._open(path)
        if groups and workspace.groups:
            return list(self._groups(path, groups))
        selection = workspace.select(Side.OUTPUT, ", ".join(groups))
        if selection.outputs:
            return list(self._groups(path, [group.name for group in selection.outputs]))
        return [Source(path, listing, selection)]

    def _groups(self, path: Path, names: Sequence[str]) -> Iterator[Source]:
        listing, workspace = self._open(path)
        uses = {group.name: group for group in describe(workspace.groups)}
        if not uses:
            raise InputError("No METS in it lists any texts. Give the output as a second path.")
        for name in dict.fromkeys(names):
            selection = _answered(workspace.select(Side.OUTPUT, name), "--output-group")
            yield Source(path, listing, selection, uses[selection.group])

    def _group_at(self, truth: Source, folder: Path) -> str:
        """A workspace keeps each file group in a folder, which may be named for it."""
        listing, workspace = self._open(truth.given)
        if not (workspace.groups and folder.resolve().is_relative_to(listing.root.resolve())):
            return ""
        start = folder.resolve().relative_to(listing.root.resolve()).as_posix() + "/"
        inside = [g.name for g in workspace.groups if any(p.startswith(start) for p in g.places)]
        return inside[0] if len(inside) == 1 else ""

    def _open(self, path: Path) -> tuple[Listing, Workspace]:
        if path not in self._opened:
            listing = open_files(path, self._scratch)
            self._opened[path] = listing, Workspace()
            if listing.is_folder and may_hold_package(listing.files):
                from engine.ocr.packaged import survey  # Late: loose texts do without it.

                self._opened[path] = listing, survey(listing.files, self._encoding)
        return self._opened[path]


def _answered(selection: Selection, option: str) -> Selection:
    if selection.question:
        raise InputError(f"{selection.question} Give it as {option}.")
    return selection
