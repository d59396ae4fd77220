"""Takes a run's subjects through several stages a few at a time, so that results come early.

Each of those stages plans a wave once the stages that it waits for have done that wave, and ends
when it has done the last. So an ended stage still means that it has been done for the whole run.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Self

from webapp.runs.models import Run

KEY = "waves"
# Each wave may be this share of all before it. A million pages then make some forty waves, which
# matters because planning one may look through the whole run.
GROWTH = 0.25


@dataclass
class Waves:
    # For each wave, the id of its last subject, and how many subjects there are up to that one.
    last_ids: list[int]
    counts: list[int]
    # By the task's name, how many waves its stage has planned.
    planned: dict[str, int]

    @classmethod
    def cut(cls, sizes: Iterable[tuple[int, int]], least_size: int) -> Self:
        """From each subject's id and size, in the order of the ids."""
        waves, total, full_at = cls([], [], {}), 0, 0.0
        for count, (pk, size) in enumerate(sizes, start=1):
            if total >= full_at:
                full_at = total + max(least_size, GROWTH * total)
                waves.last_ids.append(pk)
                waves.counts.append(count)
            waves.last_ids[-1], waves.counts[-1] = pk, count
            total += size
        return waves

    @classmethod
    def of(cls, run: Run) -> Self | None:
        return cls(**run.options[KEY]) if KEY in run.options else None

    def __len__(self) -> int:
        return len(self.last_ids)

    def save(self, run: Run) -> None:
        run.options[KEY] = asdict(self)
        run.save(update_fields=["options"])

    def planned_to(self, task_name: str) -> int:
        """The last id that has been planned, or 0."""
        return [0, *self.last_ids][self.planned[task_name]]

    def next_for(self, task_name: str) -> range:
        """The ids of the wave that its stage is to plan next."""
        return range(self.planned_to(task_name) + 1, self.last_ids[self.planned[task_name]] + 1)

    def restart_after(self, task_name: str) -> None:
        """Any wave that this stage has planned may have items again, so those become one."""
        merged = max(self.planned[task_name] - 1, 0)
        del self.last_ids[:merged], self.counts[:merged]
        self.planned = dict.fromkeys(self.planned, 0) | {
            task_name: self.planned[task_name] - merged
        }
