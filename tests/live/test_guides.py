"""The README's `scripts/serve` starts a site, and the guides' examples run on it as they stand."""

import json
import os
import re
import shutil
import subprocess
import sys
from http.cookiejar import CookieJar
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pymarc
import pytest

from tests.generated import pdf, title_page
from tests.live_site import LiveSite, wait_until
from tests.manual import fences_of
from tests.support import PASSWORD, ROOT, require

LIBRARIANS = ROOT / "docs" / "librarians.md"
OCR_TEAMS = ROOT / "docs" / "ocr-teams.md"


def has_pinned_packages():
    """Without them, `scripts/serve` would install into .venv under the running tests."""
    check = 'root=$0; . "$root/scripts/environment.sh"; is_installed requirements-test.txt'
    return subprocess.run(["sh", "-c", check, ROOT]).returncode == 0


def first_token(setup_link, site):
    """Follow the one-time link as a browser would, and ask for an API token."""
    cookies = CookieJar()
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies))

    def post(url, **fields):
        (csrf,) = (cookie.value for cookie in cookies if "csrf" in cookie.name)
        with browser.open(url, urlencode(fields | {"csrfmiddlewaretoken": csrf}).encode()) as page:
            return page.read()

    browser.open(setup_link).close()
    post(setup_link, username="librarian", password1=PASSWORD, password2=PASSWORD)
    return json.loads(post(f"{site.url}/api/v1/tokens/", name="Guides"))["token"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    for program in ("bash", "curl", "jq", "zip"):
        require(shutil.which(program), program)
    require(has_pinned_packages(), "what scripts/test installs")
    (_, commands), *_ = fences_of(ROOT / "README.md")
    serve, test = (line.split()[0] for line in commands.splitlines())
    assert f" {test} " in (ROOT / ".ci" / "run").read_text()

    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {"PATH": path, "BROWSER": "echo opened %s", "no_proxy": "127.0.0.1"}
    with LiveSite(tmp_path_factory.mktemp("guides"), program=(), **environment) as site:
        site.launch(ROOT / serve, "--port", str(site.port), "--workers", "1")
        opened = wait_until(lambda: re.search(r"opened (\S+)", site.output), "a browser opens")
        site.environment |= {"SITE": site.url, "TOKEN": first_token(opened[1], site)}
        yield site
        assert site.interrupt() == 0


def follow(guide, site):
    """Run its `sh` blocks in one shell. A `text` block is what the one before it must print."""
    examples = [
        (script, printed if following == "text" else None)
        for (language, script), (following, printed) in pairwise([*fences_of(guide), ("", "")])
        if language == "sh"
    ]
    whole = "printf '\\0'\n".join(script for script, _ in examples)
    shell = site.command("bash", "-euo", "pipefail", "-c", whole)
    assert shell.returncode == 0, shell.stdout + shell.stderr
    for (script, expected), printed in zip(examples, shell.stdout.split("\0"), strict=True):
        assert expected in (None, printed), script


def test_a_librarian_gets_from_a_folder_to_the_catalogue(site):
    (box := site.folder / "box-4").mkdir()
    (box / "minutes.pdf").write_bytes(pdf("Minutes of the harbour board. Apologies: none."))
    (box / "tides.pdf").write_bytes(title_page("Tides of the Outer Harbor", "Ann Example"))
    (site.folder / "shelfmarks.csv").write_text(dict(fences_of(LIBRARIANS))["csv"])

    follow(LIBRARIANS, site)

    (record,) = pymarc.parse_xml_to_array(site.folder / "theses.xml")
    assert (record.title, record["852"]["j"]) == ("Tides of the Outer Harbour", "HB 4/2")


def test_an_ocr_team_gets_from_ground_truth_to_a_verdict(site):
    for number in range(1, 9):
        text = f"The morning boat of day {number} came in on the turn of the tide."
        texts = {"truth/{}.gt.txt": text, "old/{}.txt": text.replace("rn", "m"), "new/{}.txt": text}
        for name, content in texts.items():
            file = site.folder / name.format(f"{number:04}")
            file.parent.mkdir(exist_ok=True)
            file.write_text(content)

    follow(OCR_TEAMS, site)

    for name in ("report.html", "comparison.html"):
        assert "Character accuracy" in (site.folder / name).read_text()
