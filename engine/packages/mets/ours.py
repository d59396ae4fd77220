"""The package in a METS that `engine.catalogue.mets` wrote, which leaves nothing to guess."""

from contextlib import suppress
from uuid import UUID

from engine.packages.mets.document import Mets
from engine.packages.mets.structure import file_ids
from engine.packages.package import STATE_FILE, Wrapping


def packages_in(mets: Mets) -> list[Wrapping]:
    """Empty if another program wrote it, or has taken its pages out."""
    if not (uuid := _uuid(mets)) or not mets.page_divisions:
        return []
    package = mets.as_package()
    package.uuid, package.identifiers = uuid, []
    package.name = mets.root.get("LABEL") or package.name
    # Each section is linked to the page that it begins on, wherever its parts lie.
    package.contents = mets.contents(with_parts=False)
    package.file = _whole_file(mets)
    package.own_files = [one for one in package.own_files if one != package.file]
    # A page without a picture is as it was, and no fault of the METS.
    package.findings += mets.faults(package.pages)
    is_readable = not package.file or mets.listing[package.file].page_count
    return [package if is_readable else mets.as_list()]


def _uuid(mets: Mets) -> str:
    is_ours = any(name.startswith("Pressmark ") for name in mets.software)
    if is_ours and any(one.address == STATE_FILE for one in mets.files.by_id.values()):
        with suppress(ValueError):
            return str(UUID(mets.root.get("OBJID", "")))
    return ""


def _whole_file(mets: Mets) -> str:
    """Empty for a volume."""
    physical = mets.structure.physical
    whole = None if physical is None else physical.find("{*}div")
    listed = None if whole is None else mets.files.by_id.get(next(file_ids(whole), ""))
    return listed.file.path if listed else ""
