"""What erasing leaves outside the rows that it deletes, and who clears that away.

An app gives a function for each place where it copies a name or a text. That function is
not told what was erased: it removes whatever speaks of something that no longer exists. So it
can be interrupted and repeated, and also clears what a late worker or an earlier release left.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from webapp.parts import parts


@dataclass(frozen=True)
class Scope:
    # The collections that something was erased from, and the holders of their bins.
    collection_ids: list[int]
    # When the last of those things was given up.
    given_up_at: datetime


Clearer = Callable[[Scope], None]


def clear_traces(scope: Scope) -> None:
    # The last goes first: what an app removes leaves traces in those that it builds on.
    for part in reversed(parts()):
        for clearer in part.trace_clearers:
            clearer(scope)
