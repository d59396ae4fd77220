"""METS 1 and 2, as the DFG-Viewer, Kitodo, OCR-D, NDNP, docWorks and repositories write it.

`files` and `structure` read the two halves of one, and `document` joins them. From that, `ours`
makes the package if Pressmark wrote it, and `others` works it out if anyone else did.
"""

from engine.packages.findings import missing
from engine.packages.listing import Listing, folder_of, name_of, path_within
from engine.packages.mets import others, ours
from engine.packages.mets.document import Mets
from engine.packages.package import Wrapping
from engine.text.formats.markup import parse_xml


def read_mets(listing: Listing, path: str) -> list[Wrapping]:
    mets = Mets(listing, path)
    return ours.packages_in(mets) or others.packages_in(mets)


def read_batch(listing: Listing, path: str) -> list[Wrapping]:
    """An NDNP batch's list of its issues and reels."""
    folder, findings = folder_of(path), []
    for part in parse_xml(listing.read(path)).iter("{*}issue", "{*}reel"):
        if (address := (part.text or "").strip()) and not listing.find(folder, address):
            findings.append(missing(path_within(folder, address) or address, name_of(path)))
    return [
        Wrapping(producer="newspaper batch", folder=folder, own_files=[path], findings=findings)
    ]
