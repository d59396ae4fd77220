import os
import time

import psutil
import pytest

from engine.errors import InputError, ServerError
from engine.limits import MIB
from engine.reading.text import read_bytes
from engine.sandbox import Limits, Sandbox, SandboxError
from engine.sandbox_pool import SandboxPool
from tests import hazards
from tests.live_site import is_alive, wait_until


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def no_clock(monkeypatch):
    """So that a busy machine cannot fail the test."""
    monkeypatch.setattr(Limits, "clock_s", 600)


def test_calls_share_one_other_process(sandbox):
    assert sandbox.call(os.getpid) == sandbox.call(os.getpid) != os.getpid()


@pytest.mark.parametrize(
    ("call", "limits", "reason"),
    [
        ([hazards.segfault], Limits(), r"crashed \(Segmentation fault"),
        ([hazards.spin], Limits(time_s=0.3), "time limit of 0.3 seconds"),
        ([hazards.spin_in_another_program], Limits(time_s=0.3), "time limit of 0.3 seconds"),
        ([hazards.hoard, 300], Limits(memory_bytes=200 * MIB), "memory limit of 200 MB"),
        ([hazards.divide_by_zero], Limits(), "ZeroDivisionError"),
    ],
)
@pytest.mark.usefixtures("no_clock")
def test_a_fault_is_named_and_the_next_call_works(sandbox, call, limits, reason):
    with pytest.raises(SandboxError, match=reason):
        sandbox.call(*call, limits=limits)
    assert sandbox.call(abs, -2) == 2


@pytest.mark.usefixtures("no_clock")
def test_waiting_for_the_processor_does_not_count_against_the_limit(sandbox):
    sandbox.call(time.sleep, 0)
    assert sandbox.call(time.sleep, 0.6, limits=Limits(time_s=0.2)) is None


@pytest.mark.parametrize(
    ("call", "limits", "reason"),
    [
        ([time.sleep, 600], Limits(time_s=0.1), "not done after 1 seconds"),
        ([hazards.be_killed], Limits(), "short of memory"),
        ([os.stat, "/no/such/file"], Limits(), "server could not read"),
    ],
)
def test_the_machines_faults_are_told_from_the_inputs(sandbox, call, limits, reason):
    sandbox.call(time.sleep, 0)
    with pytest.raises(ServerError, match=reason):
        sandbox.call(*call, limits=limits)


def test_a_refusal_stays_a_refusal(sandbox, tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        sandbox.call(read_bytes, tmp_path / "missing")


def test_the_watcher_can_stop_a_call(sandbox):
    def give_up():
        raise TimeoutError

    pid = sandbox.call(os.getpid)
    with pytest.raises(TimeoutError):
        sandbox.call(hazards.hang, watch=give_up)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_stopped_call_takes_the_programs_that_it_started_with_it(sandbox, tmp_path):
    pid_file, programs = tmp_path / "pid", []

    def give_up_once_started():
        if pid_file.exists() and (pid := pid_file.read_text()):
            programs.append(psutil.Process(int(pid)))
            raise TimeoutError

    with pytest.raises(TimeoutError):
        sandbox.call(hazards.hang_in_another_program, pid_file, watch=give_up_once_started)
    wait_until(lambda: not is_alive(programs[0]), "the program has ended", timeout_s=30)


def test_a_closed_pool_leaves_no_process_and_starts_none():
    with SandboxPool(2, Limits()) as pool:
        pid = pool.call(os.getpid)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    with pytest.raises(SandboxError, match="stopping"):
        pool.call(os.getpid)
