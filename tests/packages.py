"""Small packages made on the spot, each as {path: bytes}."""

import hashlib
from xml.sax.saxutils import quoteattr

from tests.generated import alto, image

MODS = """<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>{title}</title></titleInfo>
<originInfo><dateIssued>1868</dateIssued></originInfo>
<identifier type="urn">urn:nbn:xx:{urn}</identifier></mods>"""


def mets(pages, *, title="Tides of the harbour", urn="tides-1", record=None, more=""):
    """`pages` are lists of addresses. A file's group is its folder. Page 1 is labelled 11."""
    groups, divisions = {}, []
    for number, addresses in enumerate(pages, 1):
        ids = [f"F{number}_{place}" for place in range(len(addresses))]
        for id, address in zip(ids, addresses, strict=True):
            file = f'<file ID="{id}"><FLocat xlink:href={quoteattr(address)}/></file>'
            groups.setdefault(["", *address.split("/")][-2], []).append(file)
        pointers = "".join(f'<fptr FILEID="{id}"/>' for id in ids)
        attributes = f'ID="P{number}" TYPE="page" ORDER="{number}" ORDERLABEL="{number + 10}"'
        divisions.append(f"<div {attributes}>{pointers}</div>")
    files = "".join(f'<fileGrp USE="{use}">{"".join(own)}</fileGrp>' for use, own in groups.items())
    return f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
<dmdSec ID="D"><mdWrap><xmlData>{record or MODS.format(title=title, urn=urn)}</xmlData></mdWrap>
</dmdSec>
<fileSec>{files}</fileSec>
<structMap TYPE="LOGICAL"><div DMDID="D"><div ID="L" LABEL="Spring tides"/></div></structMap>
<structMap TYPE="PHYSICAL"><div>{"".join(reversed(divisions))}</div></structMap>
<structLink><smLink xlink:from="L" xlink:to="P2"/></structLink>{more}</mets>""".encode()


def book(count=3, *, shade=100, **described):
    """Its texts are not named as its images are."""
    pages = [[f"img/{n:04}.png", f"alto/t{n}.xml"] for n in range(1, count + 1)]
    files = {"mets.xml": mets(pages, **described)}
    for number, (picture, text) in enumerate(pages, 1):
        files |= {picture: image(shade + number), text: alto(f"Leaf{number} of the ledger")}
    return files


def checksum_list(files, algorithm="md5"):
    lines = (
        f"{hashlib.new(algorithm, data).hexdigest()}  {path}\n" for path, data in files.items()
    )
    return "".join(lines).encode()


def bag(files, algorithm="sha256"):
    payload = under("data", files)
    return payload | {
        "bagit.txt": b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
        f"manifest-{algorithm}.txt": checksum_list(payload, algorithm),
    }


def under(folder, files):
    return {f"{folder}/{path}": data for path, data in files.items()}


def without(files, *endings):
    return {path: data for path, data in files.items() if not path.endswith(endings)}


def written(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder
