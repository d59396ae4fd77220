"""One site on SQLite meets each fault in turn, and loses nothing."""

import json
import os
import signal
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import psutil
import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from engine.limits import FILE_BYTES, MIB
from tests import hazards
from tests.generated import image, named, zip_of
from tests.live.faulty_site import FaultySite, document, two_people_lose_no_correction
from tests.live_site import is_alive, wait_until

# Past what the server keeps in memory, and past what a socket's buffers hold.
LARGE = b"\n" * (16 * MIB)
ON_LINUX = pytest.mark.skipif(not hazards.FULL_DEVICE.exists(), reason="needs /dev/full and /proc")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with FaultySite(folder, folder / "signals") as site:
        site.add_people()
        site.start("--workers", "2")
        yield site


@contextmanager
def full(site, what):
    flag = site.signals / f"{what}-is-full"
    flag.touch()
    try:
        yield
    finally:
        flag.unlink()


def refusal(send, *arguments):
    with pytest.raises(urllib.error.HTTPError) as refused:
        send(*arguments)
    return refused.value.code, refused.value.read().decode()


def wait_for_clean_scratch(site):
    wait_until(lambda: not any((site.data / "scratch").iterdir()), "the scratch folder is empty")


def test_items_that_segfault_hang_or_hoard_memory_fail_alone_with_their_reasons(site):
    workers = site.worker_pids(2)
    reasons = {
        "segfault.pdf": "crashed (Segmentation fault",
        "hang.pdf": "time limit of 1 seconds",
        "hoard.pdf": "memory limit of 100 MB",
    }
    batch = site.upload(*reasons, "a.pdf", "b.pdf")
    batch.ends_whole(failed=reasons)
    shown = {file["path"]: file["reason"] for file in batch.listed("files")}
    assert all(reason in shown[name] for name, reason in reasons.items()), shown
    assert batch.attempts() == dict.fromkeys(reasons, 3) | {"a.pdf": 1, "b.pdf": 1}
    assert site.worker_pids(2) == workers


def test_a_worker_killed_in_mid_item_costs_that_item_an_attempt_and_no_other(site):
    batch = site.upload("held-1.pdf", "held-2.pdf", "a.pdf")
    victim, _ = site.holder_of("held-1"), site.holder_of("held-2")
    sandboxes = psutil.Process(victim).children()
    os.kill(victim, signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, sandboxes)), "its sandbox has ended")
    site.let_go("held-1", "held-2")
    batch.ends_whole()
    assert batch.attempts() == {"held-1.pdf": 2, "held-2.pdf": 1, "a.pdf": 1}
    wait_for_clean_scratch(site)


def test_a_worker_killed_while_it_stores_a_result_leaves_none_of_it(site):
    batch = site.open_batch()
    batch.send(document("storing.pdf"))
    victim = psutil.Process(site.holder_of("storing"))
    victim.kill()
    wait_until(lambda: not is_alive(victim), "it has died")
    site.let_go("storing")
    batch.close()
    batch.ends_whole()
    assert batch.attempts() == {"storing.pdf": 2}


def test_a_worker_killed_while_idle_is_replaced(site):
    before = site.worker_pids(2)
    os.kill(min(before), signal.SIGKILL)
    wait_until(lambda: not before & site.worker_pids(2), "there are new workers")
    batch = site.upload("a.pdf")
    batch.ends_whole()
    assert batch.attempts() == {"a.pdf": 1}


def test_a_worker_that_hangs_outside_its_sandbox_is_ended(site):
    batch = site.upload("stuck.pdf")
    batch.ends_whole()
    assert batch.attempts() == {"stuck.pdf": 2}


@pytest.mark.parametrize("what", ["storage", pytest.param("scratch", marks=ON_LINUX)])
def test_an_upload_to_a_full_disk_is_refused_whole_and_can_be_sent_again(site, what):
    batch, stored = site.open_batch(), site.stored_files()
    file = document(f"{what}.pdf", LARGE + hazards.TOO_MUCH)
    with full(site, what):
        status, answer = refusal(batch.send, file)
    assert (status, "disk is full" in json.loads(answer)["detail"]) == (507, True)
    assert (batch.listed("files"), site.stored_files()) == ([], stored)
    wait_for_clean_scratch(site)
    file.seek(0)
    batch.send(file)
    batch.close()
    assert len(batch.ends_whole()) == 1


@ON_LINUX
def test_a_form_sent_to_a_full_disk_gets_a_page_that_says_so(site):
    with full(site, "scratch"):
        status, page = refusal(site.get, "/login/", LARGE)
    assert (status, "disk is full</h1>" in page) == (507, True)


def test_a_disk_that_fills_while_a_zip_is_unpacked_fails_it_until_it_is_retried(site):
    files = {"a.pdf": document("a.pdf").read(), "b.pdf": document("b", hazards.TOO_MUCH).read()}
    batch = site.open_batch()
    with full(site, "storage"):
        batch.send(named("box.zip", zip_of(files)))
        batch.close()
        assert batch.ends_whole(failed=["box.zip"]) == []
    (file,) = batch.listed("files")
    assert (file["outcome"], "No space left" in file["reason"]) == ("failed", True)
    site.api(f"{batch.home}/runs/{batch.run}/retry/", retry=True)
    assert len(batch.ends_whole()) == 2


def is_spooling(site):
    links = [f"/proc/{site.process.pid}/fd/{n}" for n in range(256)]
    return any(os.path.realpath(link).startswith(f"{site.data}/scratch/") for link in links)


def begin_post(batch, **headers):
    connection = HTTPConnection("127.0.0.1", batch.site.port, timeout=60)
    connection.putrequest("POST", f"/api/v1/{batch.home}/files/")
    for name, value in ({"Content-Type": MULTIPART_CONTENT} | headers).items():
        connection.putheader(name.replace("_", "-"), value)
    connection.endheaders()
    return closing(connection)


def break_off(batch, file):
    site, body = batch.site, encode_multipart(BOUNDARY, {"upload": batch.id, "file": file})
    with begin_post(batch, Authorization=f"Token {site.token}", Content_Length=len(body)) as post:
        post.send(body[: 2 * MIB])
        wait_until(lambda: is_spooling(site), "the server holds a part")
    wait_until(lambda: not is_spooling(site), "the server has dropped the part")


@ON_LINUX
def test_an_upload_that_breaks_off_leaves_nothing_and_its_batch_goes_on(site):
    batch = site.open_batch()
    batch.send(document("a.pdf"))
    break_off(batch, document("b.pdf", LARGE))
    assert [file["path"] for file in batch.listed("files")] == ["a.pdf"]
    assert site.api(f"{batch.home}/uploads/", name="box")["id"] == batch.id
    batch.send(document("b.pdf"))
    batch.close()
    assert len(batch.ends_whole()) == 2


@ON_LINUX
def test_an_abandoned_upload_keeps_and_analyses_what_came_and_leaves_nothing_else(site):
    batch, before = site.open_batch(analysed=True), set(site.stored_files())
    came = {"kept.pdf": document("kept.pdf").read(), "plate.png": image(13)}
    for name, content in came.items():
        batch.send(named(name, content))
    break_off(batch, document("lost.pdf", LARGE))
    (site.signals / f"abandon.{batch.id}").touch()

    documents = batch.ends_whole()
    address = f"/api/v1/{batch.home}/documents/{{id}}/original/"
    assert {one["name"]: site.get(address.format(**one)) for one in documents} == came
    assert all(one["genre"] for one in documents if one["has_text"])
    assert site.api(f"{batch.home}/uploads/{batch.id}/")["is_open"] is False
    assert {path.read_bytes() for path in set(site.stored_files()) - before} == {*came.values()}
    assert not any(site.files.glob(".partial-*"))
    wait_for_clean_scratch(site)


@pytest.mark.parametrize(
    "credentials",
    [{}, {"Authorization": "Token unknown"}, {"Cookie": "pressmark_session=" + "a" * 32}],
)
def test_a_strangers_large_request_is_refused_before_any_of_it_is_sent(site, credentials):
    with begin_post(site.open_batch(), Content_Length=FILE_BYTES, **credentials) as post:
        answer = post.getresponse()
        assert (answer.status, "not logged in" in json.load(answer)["detail"]) == (401, True)


def test_a_strangers_request_in_chunks_is_refused_although_it_never_ends(site):
    with begin_post(site.open_batch(), Transfer_Encoding="chunked") as post:
        post.send(b"%x\r\n%s\r\n" % (len(LARGE), LARGE))
        assert post.getresponse().status == 401


@pytest.mark.parametrize("headers", [{}, {"Expect": "100-continue"}])
def test_an_upload_past_the_limit_is_told_the_limit(site, headers):
    with begin_post(
        site.open_batch(),
        Authorization=f"Token {site.token}",
        Content_Length=2 * FILE_BYTES,
        **headers,
    ) as post:
        post.send(LARGE)
        answer = post.getresponse()
        assert (answer.status, "larger than 4 GB" in json.load(answer)["detail"]) == (413, True)


def test_a_browsers_login_lets_a_large_request_in(site):
    cookie = f"pressmark_session={site.command('login', 'librarian').stdout.strip()}"
    with begin_post(site.open_batch(), Cookie=cookie, Content_Length=len(LARGE)) as post:
        post.send(LARGE)
        assert "CSRF" in json.load(post.getresponse())["detail"]


def test_workers_start_by_spawn_as_on_macos(tmp_path):
    with FaultySite(tmp_path, tmp_path / "signals", START_METHOD="spawn") as site:
        site.add_people()
        site.start("--workers", "1")
        (worker,) = site.worker_pids(1)
        assert "--multiprocessing-fork" in psutil.Process(worker).cmdline()
        assert len(site.upload("a.pdf").ends_whole()) == 1


def test_workers_that_are_copies_of_their_command_end_with_it_and_cost_no_attempt(tmp_path):
    site, annexe = (FaultySite(tmp_path, tmp_path / "signals") for _ in range(2))
    with site, annexe:
        site.add_people()
        site.start("--workers", "0")
        annexe.launch("worker", "--workers", "1")
        batch = site.upload("held-9.pdf")
        assert "worker" in psutil.Process(site.holder_of("held-9")).cmdline()
        processes = annexe.processes()
        annexe.process.kill()
        wait_until(lambda: not any(map(is_alive, processes)), "every process has ended")
        assert batch.attempts() == {"held-9.pdf": 0}


def test_a_second_server_on_the_data_folder_is_refused_and_disturbs_nothing(site):
    batch = site.upload("held-3.pdf")
    site.holder_of("held-3")
    second = site.command("serve", "--no-browser", "--port", site.port)
    assert (second.returncode, "already serving" in second.stderr) == (1, True)
    site.let_go("held-3")
    batch.ends_whole()
    assert batch.attempts() == {"held-3.pdf": 1}


def test_killing_the_server_ends_its_workers_and_costs_no_attempt(site):
    batch = site.upload("held-4.pdf", "held-5.pdf", "a.pdf")
    assert site.holder_of("held-4") != site.holder_of("held-5")
    processes = site.processes()
    site.process.kill()
    wait_until(lambda: not any(map(is_alive, processes)), "every process has ended")
    site.let_go("held-4", "held-5")
    site.start("--workers", "2")
    batch.ends_whole()
    assert set(batch.attempts().values()) == {1}


def test_a_power_cut_in_the_middle_of_a_run_and_an_upload_loses_nothing(site):
    names = ["a.pdf", "held-6.pdf", "held-7.pdf", "b.pdf"]
    batch, interrupted = site.upload(*names, analysed=True), site.open_batch()
    assert site.holder_of("held-6") != site.holder_of("held-7")
    file = document("c.pdf", hazards.STALLING)
    with ThreadPoolExecutor() as thread:
        sending = thread.submit(interrupted.send, file)
        site.holder_of("writing")
        site.kill()
        assert isinstance(sending.exception(), OSError)
    (partial,) = site.files.glob(".partial-*")
    for path in [partial, *partial.iterdir()]:
        os.utime(path, (0, 0))
    site.let_go("held-6", "held-7", "writing")

    site.start("--workers", "2")
    assert interrupted.listed("files") == []
    file.seek(0)
    interrupted.send(file)
    interrupted.close()
    wait_until(lambda: not partial.exists(), "the half-written file is swept away")
    assert len(interrupted.ends_whole()) == 1
    assert all(one["genre"] for one in batch.ends_whole())
    assert batch.attempts() == dict(zip(names, [1, 2, 2, 1], strict=True))
    wait_for_clean_scratch(site)


def test_two_people_who_correct_the_same_result_lose_nothing(site):
    batch = site.upload("a.pdf", "b.pdf", "c.pdf", analysed=True)
    batch.ends_whole()
    two_people_lose_no_correction(batch)


def test_after_all_that_the_files_and_the_database_agree(site):
    verified = site.command("verify")
    assert verified.returncode == 0, verified.stdout + verified.stderr
