"""Works out what another program's METS makes: a volume, whole files, or only a list of files."""

import re
from dataclasses import replace

from engine.errors import InputError
from engine.packages.listing import name_of
from engine.packages.mets.document import Mets
from engine.packages.mets.structure import PAGE_TYPE, TARGET_TYPE
from engine.packages.package import Package, Role, Wrapping

# Archivematica maps folders and files, whatever they make.
FOLDER_TYPE = re.compile(r"^Directory$")


def packages_in(mets: Mets) -> list[Wrapping]:
    if mets.structure.has_type(FOLDER_TYPE):
        return [mets.as_list()]
    package = mets.as_package()
    package.contents = mets.contents(with_parts=True)
    # A reel's pictures are of the targets that were filmed to test the camera.
    is_reel = not package.pages and mets.structure.has_type(TARGET_TYPE)
    documents = [] if is_reel else _whole_files(mets, package)
    bare = {
        number
        for number, page in enumerate(package.pages, 1)
        if not (package.file or page.present(Role.PICTURE))
    }
    package.findings += mets.faults(package.pages, bare)
    if package.pages or package.file:
        return [package, *documents]
    # One without pictures is of a series, or of a repository's files of other kinds.
    if not is_reel and mets.files.picture_ids():
        raise InputError(
            "This METS has no structMap that puts its files on pages. Export it again."
        )
    return [replace(mets.as_list(), producer="", own_files=package.own_files, is_apart=True)]


def _whole_files(mets: Mets, package: Package) -> list[Package]:
    """Where no page has a picture of its own, a PDF or TIFF of many pages is the document.

    So it is where a repository has a division for each file. Any further ones are given back.
    """
    listing, pages = mets.listing, package.pages
    files = dict.fromkeys(file.path for file in mets.files if file.role == Role.PICTURE)
    wholes = [one for one in files if listing[one].page_count and not listing[one].is_image]
    pictures = {path for page in pages for path in page.present(Role.PICTURE)}
    is_by_file = not mets.structure.has_type(PAGE_TYPE) and len(pictures) > 1
    is_by_file = is_by_file and any(listing[path].page_count > 1 for path in pictures)
    has_own = any(
        listing[one].page_count == 1 and (pages[1:] or listing[one].is_image) for one in pictures
    )
    if not wholes or (has_own and not is_by_file):
        return []
    # Only then can the pages' labels and texts be given to its pages.
    fitting = [one for one in wholes if listing[one].page_count == len(pages) and not is_by_file]
    if not fitting and len(pages) > len(wholes) and package.has_content and not is_by_file:
        return []
    package.file, further = (fitting[0], []) if fitting else (wholes[0], wholes[1:])
    if not fitting:
        package.name = name_of(package.file)
        package.own_files += (one.path for page in pages for one in page.files if one.is_present)
        package.pages, package.contents = [], []
    package.own_files = [one for one in package.own_files if one not in (package.file, *further)]
    return [Package(folder=package.folder, name=name_of(one), file=one) for one in further]
