"""A team's own regexes: reads them, checks them, and runs them under a time limit."""

import time
from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse

from engine.errors import InputError
from engine.limits import MIB
from engine.sandbox import Limits, Sandbox, SandboxError

MAX_REGEXES = 300
MAX_REGEX_CHARS = 500
# All the regexes together get this long, and a little more for each search. A sound one takes a
# few microseconds a line.
TIME_LIMIT_S = 3.0
TIME_PER_SEARCH_S = 25e-6
# The `regex` module writes repeats out, so a short regex can take gigabytes to compile.
COMPILE_LIMITS = Limits(time_s=20, memory_bytes=300 * MIB)


def read_regexes(text: str) -> list[str]:
    """One regex a line. They are first compiled in a subprocess, where a huge one does no harm."""
    lines = (line.strip() for line in text.splitlines())
    sources = list(dict.fromkeys(filter(None, lines)))
    if len(sources) > MAX_REGEXES:
        raise InputError(f"There are {len(sources):,} regexes. Give at most {MAX_REGEXES}.")
    with Sandbox() as sandbox:
        for source in sources:
            if len(source) > MAX_REGEX_CHARS:
                raise InputError(
                    f"The regex that begins {source[:30]} is over {MAX_REGEX_CHARS} characters "
                    "long. Split it into several."
                )
            try:
                sandbox.call(_check, source, limits=COMPILE_LIMITS)
            except SandboxError:
                raise InputError(
                    f"The regex {source} is too large to compile. Lower its repeat counts."
                ) from None
    return sources


def _check(source: str) -> None:
    _compiled(source)


def _compiled(source: str) -> "regex.Pattern[str]":
    try:
        return regex.compile(source)
    # Clashing flags and deep nesting are not reported as `regex.error`.
    except (regex.error, ValueError, KeyError, RecursionError) as error:
        raise InputError(f"The regex {source} is not valid: {error}. Correct it.") from None


def search_all(sources: Sequence[str], texts: Sequence[str]) -> sparse.csc_array:
    """Boolean: texts by regexes. Time is the processor's, so a busy machine changes nothing."""
    allowed_s = TIME_LIMIT_S + TIME_PER_SEARCH_S * len(sources) * len(texts)
    found = np.zeros((len(sources), len(texts)), bool)
    spent_s: dict[str, float] = {}
    for row, source in enumerate(sources):
        compiled, started = _compiled(source), time.process_time()
        try:
            found[row] = _search(compiled, texts, started + allowed_s - sum(spent_s.values()))
        except (TimeoutError, MemoryError):
            spent_s[source] = time.process_time() - started
            raise _too_slow(max(spent_s, key=spent_s.__getitem__), allowed_s) from None
        spent_s[source] = time.process_time() - started
    return sparse.csc_array(found.T)


def _search(compiled: "regex.Pattern[str]", texts: Sequence[str], deadline: float) -> list[bool]:
    found = []
    for text in texts:
        if (left_s := deadline - time.process_time()) <= 0:
            raise TimeoutError
        found.append(compiled.search(text, timeout=left_s) is not None)
    return found


def first_span(source: str, text: str) -> tuple[int, int] | None:
    """Where any regex that we show, ours or a team's, first matches."""
    try:
        match = _compiled(source).search(text, timeout=TIME_LIMIT_S)
    except TimeoutError:
        raise _too_slow(source, TIME_LIMIT_S) from None
    return match.span() if match else None


def _too_slow(source: str, allowed_s: float) -> InputError:
    return InputError(
        f"The regex {source} passed the time limit of {allowed_s:.0f} seconds. Simplify or remove "
        "it: a repeat inside a repeat, such as (a+)+, is the usual cause."
    )
