"""Adds pages to a test set. They come in a new version, so earlier ones keep their pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.ocr.page_names import name_key
from engine.ocr.pairing import PagePair
from engine.ocr.scoring import Problem
from engine.reading.names import page_name
from webapp.accounts.models import User
from webapp.batching import BATCH
from webapp.documents.models import Outcome
from webapp.ocr.models import (
    Draft,
    PageText,
    TestSet,
    TextFile,
    TextUpload,
    TruthPage,
    TruthVersion,
)

UNCHECKED = "Nobody has finished checking its lines."


@dataclass(frozen=True)
class NewImage:
    """An image, or one page of a TIFF, that is to become a page."""

    name: str
    file: TextFile
    sha256: str


def awaiting_page(test_set: TestSet, name: str, **fields: Any) -> TruthPage:
    return TruthPage(
        test_set=test_set,
        name=name,
        uploaded_problem=Problem.AWAITING_CHECKING,
        reason=UNCHECKED,
        **{"path": name} | fields,
    )


def make_room(test_set: TestSet, by: User | None) -> int:
    """The number of the version in which a locked set is about to gain pages."""
    if not TruthPage.with_binned.filter(test_set=test_set).exists() and not (
        test_set.test_runs.exists() or test_set.truth_upload
    ):
        return test_set.truth.number
    return test_set.new_version(change=TruthVersion.Change.ADDED, made_by=by).number


class Growth:
    """Takes what an upload adds to a locked set, and gives each of its files an outcome."""

    def __init__(self, upload: TextUpload) -> None:
        self._upload, self._test_set = upload, upload.test_set
        self._by = upload.run.started_by if upload.run else None
        held = TruthPage.with_binned.filter(test_set=upload.test_set, is_removed=False)
        self._named = {_key(page.name): page for page in held}
        self._pictured = {page.image_id: page.name for page in self._named.values()}
        self._folder_depth = max(map(len, self._named), default=1)
        self._new: list[TruthPage] = []
        # By the names that the upload itself gives them.
        self.pages: dict[str, TruthPage] = {}
        self.refused_names: set[str] = set()

    def take_truths(self, truths: Sequence[PagePair], files: Sequence[TextFile]) -> None:
        by_path = {file.path: file for file in files}
        for truth in truths:
            file = by_path[truth.truth_path]
            if truth.truth is None:
                reason = truth.fault.reason if truth.fault else ""
                self._refuse(truth.name, file, Outcome.REFUSED, reason)
                continue
            name = truth.name if file.place else self._qualified(truth.name, file.path)
            text = PageText.of(truth.truth, test_set=self._test_set)
            if page := self._named.get(_key(name)):
                self._fill(page, truth.name, text, file)
            else:
                page = TruthPage(test_set=self._test_set, name=name, path=file.path, uploaded=text)
                self._add(truth.name, page)

    def _fill(self, page: TruthPage, given_name: str, text: PageText, file: TextFile) -> None:
        """Only a page that has no text, and on which nobody has worked, takes the file's."""
        current = page.text
        if current and current.text == text.text and not page.is_in_bin:
            self._refuse(given_name, file, Outcome.SKIPPED, f"“{page}” has this text already.")
        elif current or page.is_in_bin:
            reason = (
                f"The set has a page “{page}” with another text. Correct that page, or rename "
                "this file if it is of another page."
            )
            self._refuse(given_name, file, Outcome.REFUSED, reason)
        elif Draft.objects.filter(page=page, revision__gt=0).exists():
            reason = f"Someone has begun to check the lines of “{page}”. Finish that instead."
            self._refuse(given_name, file, Outcome.REFUSED, reason)
        else:
            Draft.objects.filter(page=page).delete()
            text.page = page
            text.save()
            version = self._test_set.new_version(page=page, text=text, made_by=self._by)
            version.transcribers.set([self._by] if self._by else [])
            file.reason = f"The text of “{page}”, which had none."
            if page.has_image:
                self.refused_names.add(given_name)
            else:
                self.pages[given_name] = page

    def take_images(self, images: Sequence[NewImage]) -> None:
        added: dict[int, list[str]] = {}
        for image in images:
            name, file = self._qualified(image.name, image.file.path), image.file
            if twin := self._pictured.get(image.sha256):
                outcome, reason = Outcome.SKIPPED, f"“{twin}” has this image already."
            elif _key(name) in self._named:
                outcome = Outcome.REFUSED
                reason = f"The set has a page “{name}”. Rename this file if it is of another page."
            else:
                self._add(image.name, awaiting_page(self._test_set, name, path=file.path))
                self._pictured[image.sha256] = name
                added.setdefault(id(file), []).append(name)
                continue
            # A TIFF may have several such pages.
            self._refuse(image.name, file, outcome, f"{file.reason} {reason}".strip())
        for file in {id(image.file): image.file for image in images}.values():
            if names := added.get(id(file)):
                span = f"s “{names[0]}” to “{names[-1]}”" if names[1:] else f" “{names[0]}”"
                file.outcome = Outcome.ADDED
                file.reason = f"The new page{span}, to be checked. {file.reason}".strip()

    def save(self) -> None:
        if not self._new:
            return
        is_first = self._upload.kind == TextUpload.Kind.TRUTH
        added_in = 1 if is_first else make_room(self._test_set, self._by)
        for page in self._new:
            page.added_in, page.upload = added_in, self._upload
        PageText.objects.bulk_create((p.uploaded for p in self._new if p.uploaded), BATCH)
        TruthPage.objects.bulk_create(self._new, BATCH)

    def _add(self, given_name: str, page: TruthPage) -> None:
        self._new.append(page)
        self._named[_key(page.name)] = self.pages[given_name] = page

    def _refuse(self, given_name: str, file: TextFile, outcome: Outcome, reason: str) -> None:
        self.refused_names.add(given_name)
        file.outcome, file.reason = outcome, reason

    def _qualified(self, name: str, path: str) -> str:
        """Where the set's names have their volumes' folders, a volume added alone keeps its own."""
        folders = page_name(path).split("/")[-self._folder_depth : -1]
        return "/".join([*folders[: max(len(folders) - name.count("/"), 0)], name])


def _key(name: str) -> tuple[str, ...]:
    return name_key(f"{name}.txt")
