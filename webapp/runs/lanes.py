"""Which stages of a run go side by side, so that one slow item leaves no worker idle.

A stage waits for the earlier stages with which it shares a lane. One whose task is in no lane waits
for all before it, and holds up all after it.
"""

from functools import cache

from webapp.parts import parts
from webapp.runs.models import Stage


@cache
def all_lanes() -> list[set[str]]:
    return [{task.name for task in lane} for part in parts() for lane in part.lanes]


def waits_for(stage: Stage, earlier: Stage) -> bool:
    own, other = _lanes_of(stage), _lanes_of(earlier)
    return not (own and other) or bool(own & other)


def first_lane(stage: Stage) -> int:
    return min(_lanes_of(stage), default=0)


def _lanes_of(stage: Stage) -> set[int]:
    return {place for place, lane in enumerate(all_lanes()) if stage.task_name in lane}
