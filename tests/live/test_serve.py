"""`pressmark serve` and its fellow commands, as an operator meets them."""

import re
import stat
import urllib.error
import urllib.request

import psutil
import pytest

from tests.generated import image, named, pdf
from tests.live_site import NO_PROXY, is_alive, wait_until
from tests.support import AWKWARD, PASSWORD


def status_for_host(site, host):
    try:
        request = urllib.request.Request(f"{site.url}/login/", headers={"Host": host})
        return NO_PROXY.open(request).status
    except urllib.error.HTTPError as error:
        return error.code


def test_a_first_start_is_safe_does_its_work_and_stops_whole(site):
    site.migrates_itself = True
    site.start()
    link = wait_until(lambda: re.search(r"/setup/\w+/", site.output), "the link is printed")[0]
    assert b"Welcome" in site.get(link)
    listening = [c for c in psutil.Process(site.process.pid).net_connections() if not c.raddr]
    assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]
    assert status_for_host(site, "library.example.org") == 400
    assert stat.S_IMODE((site.data / "secret-key").stat().st_mode) == 0o600

    site.add_administrator()
    with pytest.raises(urllib.error.HTTPError, match="404"):
        site.get(link)
    collection = site.api("collections/", name="Harbour")["id"]
    site.api(f"collections/{collection}/files/", file=named("a.pdf", pdf("The minutes")))
    assert site.api(f"collections/{collection}/runs/")["results"][0]["state"] != "finished"
    site.wait_for_runs(collection)
    (document,) = site.api(f"collections/{collection}/documents/")["results"]
    assert document["genre"]
    site.get(f"/api/v1/collections/{collection}/documents/{document['id']}/pages/1/image/")

    processes = site.processes()
    assert site.interrupt() == 0
    wait_until(lambda: not any(map(is_alive, processes)), "every process has ended", timeout_s=5)
    assert "Traceback" not in site.output


def test_naming_a_host_is_all_it_takes_to_be_reached_by_any_name(site):
    site.start("--host", "0.0.0.0", "--workers", "0")
    assert status_for_host(site, "library.example.org") == 200


def test_people_are_managed_from_the_command_line(site):
    assert "too short" in site.command("adduser", "clerk", "--password-stdin", input="x").stderr
    assert site.command("adduser", "clerk", "--password-stdin", input=PASSWORD).returncode == 0
    assert "already has" in site.command("adduser", "Clerk", input=PASSWORD).stderr
    assert site.command("passwd", "clerk", input="another-tide-table\n").returncode == 0
    assert "Nobody has" in site.command("token", "nobody").stderr


def test_import_works_on_a_new_data_folder_and_reports_what_it_refused(site):
    box = site.folder / "box 4"
    (box / "atlas").mkdir(parents=True)
    for name in ["clean.pdf", "needs-password.pdf"]:
        (box / name).write_bytes((AWKWARD / name).read_bytes())
    for number in (1, 2):
        (box / "atlas" / f"{number}.png").write_bytes(image(number))
    (box / "gone.pdf").symlink_to(box / "nowhere")

    imported = site.command("import", box)
    assert imported.returncode == 1
    assert re.search(r"Added +3\s+Refused +2", imported.stdout)
    assert "needs a password" in imported.stdout

    site.add_administrator()
    site.start("--workers", "1")
    assert re.search(r"Duplicate +3", site.command("import", box).stdout)
    (collection,) = site.api("collections/")["results"]
    documents = site.api(f"collections/{collection['id']}/documents/")["results"]
    assert {document["path"] for document in documents} == {"box 4/clean.pdf", "box 4/atlas"}


def test_the_site_does_not_start_until_its_files_are_back(site):
    (site.folder / "box").mkdir()
    (site.folder / "box" / "a.pdf").write_bytes(pdf("The minutes"))
    assert site.command("import", "box", "--no-wait").returncode == 0
    away = site.files.rename(site.folder / "away")
    for command in [["serve", "--no-browser", "--port", site.port], ["worker"], ["import", "box"]]:
        refused = site.command(*command)
        assert (refused.returncode, "not the site's storage" in refused.stderr) == (1, True)
    assert not site.files.exists()

    away.rename(site.files)
    site.add_administrator()
    site.start("--workers", "1")
    site.wait_for_runs(1)
    assert [file["outcome"] for file in site.api("collections/1/files/")["results"]] == ["added"]
