"""Other people's IIIF software, which scripts/fetch-viewers unpacks."""

import json
import shutil
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.support import ROOT, require

VIEWERS = ROOT / ".venv" / "viewers"
MIRADOR_PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<div id="viewer"></div><script src="mirador.min.js"></script>
<script>window.mirador = Mirador.viewer({settings})</script>"""


def validate(resource):
    """With iiif-prezi3, which would pass over a property that it does not know."""
    require((VIEWERS / "iiif_prezi3").exists(), "iiif-prezi3 (scripts/fetch-viewers)")
    if str(VIEWERS) not in sys.path:
        sys.path.append(str(VIEWERS))
    import iiif_prezi3

    read = getattr(iiif_prezi3, resource["type"])(**resource)
    assert resource.keys() <= json.loads(read.json()).keys()


@contextmanager
def mirador_site(folder, manifest):
    """Gives the address of a page, on an origin of its own, that opens the manifest."""
    script = VIEWERS / "mirador.min.js"
    require(script.exists(), "Mirador (scripts/fetch-viewers)")
    shutil.copy(script, folder)
    window = {"manifestId": manifest, "sideBarOpen": True, "sideBarPanel": "info"}
    settings = json.dumps({"id": "viewer", "windows": [window]})
    (folder / "index.html").write_text(MIRADOR_PAGE.format(settings=settings))
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
