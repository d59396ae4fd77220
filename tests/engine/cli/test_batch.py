import ctypes
import operator
import os
from functools import partial

import pytest

from engine.cli.batch import Workers, find_documents, run_each
from engine.errors import InputError


def test_folders_are_searched_in_depth_and_in_natural_order(tmp_path):
    for name in ["10.png", "2.PNG", "notes.txt", "._2.png", "box/a.pdf", "__MACOSX/b.pdf"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "box" / "loop").symlink_to(tmp_path)
    (tmp_path / "shelf").symlink_to(tmp_path / "box")
    found = [path.relative_to(tmp_path).as_posix() for path in find_documents([tmp_path])]
    assert found == ["2.PNG", "10.png", "box/a.pdf", "shelf/a.pdf"]


def test_a_folder_with_no_documents_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no PDFs"):
        find_documents([tmp_path])


def test_an_input_that_crashes_its_process_fails_alone():
    first, crash, last = (r for _, r in run_each(ctypes.string_at, [b"a", 0, b"b"], 2, "Reading"))
    assert (first, last) == (b"a", b"b")
    assert "crashed" in str(crash)


def test_small_inputs_keep_their_order_and_fail_alone_in_a_batch(tmp_path):
    calls = [partial(abs, number) for number in range(24)]
    calls[5], calls[13] = partial(ctypes.string_at, 0), partial(find_documents, [tmp_path])
    with Workers(1) as workers:
        results = [r for _, r in workers.run_each(operator.call, calls, "Asking", lambda _: True)]
    refusal, crash = results.pop(13), results.pop(5)
    assert results == [number for number in range(24) if number not in (5, 13)]
    assert "crashed" in str(crash)
    assert isinstance(refusal, InputError)


def test_workers_keep_their_process_from_one_run_to_the_next():
    with Workers(1) as workers:
        runs = [dict(workers.run_each(operator.call, [os.getpid], "Asking")) for _ in range(2)]
    assert runs[0] == runs[1] != {os.getpid: os.getpid()}
