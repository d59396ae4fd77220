"""What users stored with any release opens whole today. freeze.py keeps each release's site."""

import json
import lzma
import re
import tarfile
import urllib.request
from urllib.parse import urlencode

import pytest
from lxml import html

from tests.live_site import LiveSite, wait_until
from tests.releases.freeze import RELEASES
from tests.support import PASSWORD

FOLDERS = sorted(path.parent for path in RELEASES.glob("*/backup.tar"))
# Our own login, what describes the shipped models, and what `gets_its_layers` waits for.
NOT_STORED = ("last_login", "shipped", "texts")
# No release's site has chosen any, so these are the shipped model's.
THRESHOLDS = "/page-results/thresholds/"


def as_far_as(stored, now):
    """`now` without the keys that later releases have added."""
    if isinstance(stored, dict) and isinstance(now, dict):
        now = now | {key: stored.get(key) for key in NOT_STORED}
        return {key: as_far_as(stored[key], now[key]) for key in stored if key in now}
    if isinstance(stored, list) and isinstance(now, list) and len(stored) == len(now):
        return list(map(as_far_as, stored, now))
    # Processors differ in their last digits.
    return pytest.approx(now, abs=1e-4) if isinstance(now, float) else now


def logged_in(site):
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    form = html.fromstring(browser.open(f"{site.url}/login/").read()).forms[0]
    fields = dict(form.form_values()) | {"username": "owner", "password": PASSWORD}
    browser.open(f"{site.url}/login/", urlencode(fields).encode())
    return browser


def test_every_release_is_kept():
    changelog = (RELEASES.parents[1] / "CHANGELOG.md").read_text()
    releases = re.findall(r"^## ([\d.]+)$", changelog, re.MULTILINE)
    assert sorted(releases) == [folder.name for folder in FOLDERS] != []


@pytest.mark.parametrize("kept", ["data folder", "backup"])
@pytest.mark.parametrize("release", FOLDERS, ids=lambda folder: folder.name)
def test_a_release_opens_whole(release, kept, tmp_path):
    answers = json.loads(lzma.decompress((release / "answers.json.xz").read_bytes()))
    with LiveSite(tmp_path) as site:
        if kept == "backup":
            site.migrates_itself = True
            restored = site.command("restore", release / "backup.tar")
            assert restored.returncode == 0, restored.stderr
        else:
            with tarfile.open(release / "data-folder.tar.xz") as archive:
                archive.extractall(site.data, filter="data")
        site.start("--workers", "0")
        assert "are sound" in site.command("verify").stdout
        browser = logged_in(site)
        changed = []
        for address, stored in answers.items():
            with browser.open(site.url + address) as answer:
                assert answer.url == site.url + address
                body = answer.read()
            if stored is not None and not address.endswith(THRESHOLDS):
                now = json.loads(body.decode().replace(site.url, ""))
                if (kept_now := as_far_as(stored, now)) != stored:
                    changed.append((address, stored, kept_now))
        assert not changed, "\n".join(str(part) for one in changed for part in one)
        if (release.name, kept) == ("0.1.0", "data folder"):
            gets_its_layers(site, browser, answers)


def gets_its_layers(site, browser, answers):
    """Given workers, and with no correction touched."""

    def get(path):
        return json.load(browser.open(f"{site.url}/api/v1/collections/1/{path}"))

    def corrections():
        genres = [
            (one["document"], one["genre"]) for one in get("genres/?state=confirmed")["results"]
        ]
        return genres, get("label-changes/")

    def is_done():
        runs = [run for run in get("runs/")["results"] if run["is_background"]]
        assert not any(run["failed_items"] or run["error"] for run in runs), runs
        return len(runs) > 1 and all(run["state"] == "finished" for run in runs)

    before = corrections()
    site.interrupt()
    site.start("--workers", "1")
    wait_until(is_done, "the background runs have ended")
    (document, *_) = (one for one in get("documents/")["results"] if one["has_text"])
    (layer,) = get(f"documents/{document['id']}/pages/1/layers/")
    word = max(re.findall(r"\w+", layer["text"]), key=len)
    assert get(f"hits/?q={word}&document={document['id']}")["results"][0]["boxes"]
    assert corrections() == before
    for address, stored in answers.items():
        if isinstance(stored, dict) and "texts" in stored:
            assert json.load(browser.open(site.url + address))["texts"] == stored["texts"]
