"""A delivery's report for its vendor: what is wrong with its own files, named without folders."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath, PureWindowsPath

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from engine.packages.findings import Kind
from webapp.batching import batches
from webapp.documents.models import Document, Page
from webapp.findings.groups import Group, for_showing
from webapp.findings.models import Finding, State
from webapp.intake.report import Report
from webapp.intake.report_file import MOST_FINDINGS, MOST_KEPT_OUT
from webapp.links.access import Holder


class VendorsReport(Report):
    @property
    def findings(self) -> QuerySet[Finding]:
        """A fault that is delivered again keeps its row, which names the earlier upload."""
        upload, files = self.upload, self.upload.files
        is_in_its_files = Q(path__in=files.values("path")) | Q(kind=Kind.MISSING)
        is_in_its_files |= Q(page__original__in=files.values("sha256"))
        own = Q(upload=upload) | Q(last_upload=upload) | (Q(upload__lt=upload) & is_in_its_files)
        return super().findings.filter(own).exclude(state=State.MENDED)

    @cached_property
    def replaced_pages(self) -> dict[int, list[int]]:
        """None is named: the earlier scans were another upload's."""
        return {}

    @property
    def troubled_ids(self) -> list[int]:
        return [pk for pk in self.document_ids if pk in self._troubles]

    @property
    def leaves_out_findings(self) -> bool:
        still_open = Report(self.upload).findings.filter(state=State.OPEN)
        return still_open.count() > self.counts[State.OPEN]


def delivery_section(holder: Holder) -> str:
    upload = holder.link.upload
    assert upload
    shown_of_a_kind = MOST_FINDINGS // max(1, VendorsReport(upload).group_count)
    report = VendorsReport(upload, max(1, shown_of_a_kind))
    ids = report.troubled_ids
    volumes = [one for batch in batches(ids) for one in report.volumes(batch)]
    groups = [*(group for volume in volumes for group in volume.groups), *report.stray_groups]
    for finding in (one for group in groups for one in group.shown if one.document_id):
        finding.path = _without_folders(finding.path, {})
    homes = dict(report.documents.filter(format=Document.VOLUME).values_list("path", "name"))
    kept_out = list(report.kept_out[:MOST_KEPT_OUT])
    for finding in (one for group in report.stray_groups for one in group.shown):
        finding.path = _without_folders(finding.path, homes)
    for file in kept_out:
        file.path = _without_folders(file.path, homes)
    context = {
        "is_file": True,
        "is_for_outsider": True,
        "report": report,
        "volumes": volumes,
        "pictures": dict(_pictures(holder, groups)) if holder.link.shows_pages else {},
        "kept_out": kept_out,
    }
    return render_to_string("public/delivery.html", context)


def _without_folders(path: str, homes: Mapping[str, str]) -> str:
    """`homes` has volumes' names by their folders, since many have a file of the same name."""
    # What a package says of a missing file may be any system's path, or a web address.
    name = PureWindowsPath(path).name
    home = next((one for one in map(str, PurePosixPath(path).parents) if one in homes), None)
    return f"{name}, of {homes[home]}" if home else name


def _pictures(holder: Holder, groups: Sequence[Group]) -> Iterator[tuple[int, str]]:
    for finding in (one for group in groups for one in group.shown):
        if _evidence(finding):
            yield finding.pk, holder.path("finding-picture", finding.pk)


def pictured_page(holder: Holder, finding_id: int) -> Page:
    assert holder.link.upload
    findings = for_showing(VendorsReport(holder.link.upload).findings)
    if page := _evidence(get_object_or_404(findings, pk=finding_id)):
        return page
    raise Http404


def _evidence(finding: Finding) -> Page | None:
    page = finding.own_page
    return page if page and page.has_image and Group(1, [finding]).is_pictured else None
