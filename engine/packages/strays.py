"""What becomes of the files below a METS that it does not list."""

from collections.abc import Sequence

from engine.packages.findings import unlisted
from engine.packages.listing import Listing, folder_of, name_of
from engine.packages.names import KIND_OF_FOLDER
from engine.packages.package import Package, PackagePage, PageFile, Role, Wrapping
from engine.reading.names import DOCUMENT_SUFFIXES, suffix
from engine.text.sidecars import may_be_text, name_of_page


def take_strays(listing: Listing, top: str, packages: Sequence[Package]) -> Wrapping:
    """Those beside its own stay with it. Another folder may be another book, and is left."""
    folders = {folder_of(path) for one in packages for path in one.paths() if listing.has(path)}
    pages: dict[str, PackagePage | None] = {}
    for page in (page for package in packages for page in package.pages):
        for name in set(map(name_of_page, page.names)):
            pages[name] = None if name in pages else page
    only = packages[0] if len(packages) == 1 else None
    found = Wrapping(folder=top)
    for path in listing.below(top):
        if path in listing.claimed or listing[path].is_archive:
            continue
        folder, own_page = folder_of(path), pages.get(name_of_page(path))
        role = Role.PICTURE if listing[path].is_image else Role.TEXT if may_be_text(path) else None
        # A workflow's METS often lists one size alone, and leaves out the masters and the text.
        if (
            own_page
            and role
            and folder not in folders
            and KIND_OF_FOLDER.fullmatch(name_of(folder))
        ):
            own_page.files.insert(
                len(own_page.files) * (role == Role.PICTURE), PageFile(path, role, name_of(folder))
            )
            listing.claimed.add(path)
            continue
        is_content = suffix(path) in DOCUMENT_SUFFIXES or (own_page and role)
        # A PDF among loose files need have nothing to do with it.
        is_beside = folder in folders and (folder or own_page)
        if (top or is_beside) and (is_content or folder != top):
            (only or found).findings.append(
                unlisted(path, name_of(only.source) if only else "The METS beside it")
            )
        if only and is_beside:
            listing.claimed.add(path)
            only.own_files.append(path)
    return found
