"""What an app writes in order to have work done: one Task for each kind of stage."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from django.conf import settings
from django.db.models import Model

from engine.errors import InputError
from engine.sandbox import Limits, Result, Sandbox, SandboxError
from webapp.parts import parts
from webapp.runs.models import Item, Run, Worker
from webapp.runs.soundness import check_stored_files
from webapp.runs.waves import Waves

Computed = TypeVar("Computed")

# How long a batch may be computed for. Its results, and a cancelling or a pause, wait that long.
BATCH_S = 0.5
UNKNOWN_TASK = "This step belongs to another version of Pressmark. Start the work again."


@dataclass(frozen=True)
class NewItem:
    label: str
    data: dict[str, Any] = field(default_factory=dict)
    # Items that take more than a few seconds are never given all the workers.
    is_long: bool = False


class Workbench:
    """What a task computes with: a subprocess under the task's limits, and a scratch folder."""

    def __init__(
        self,
        sandbox: Sandbox,
        limits: Limits,
        watch: Callable[[], None],
        worker_id: int | None = None,
    ) -> None:
        self._sandbox = sandbox
        self.limits = limits
        self._worker_id = worker_id
        self._watch = watch
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call an engine function, which must not need Django, in the subprocess."""
        check_stored_files(arguments)
        try:
            return self._sandbox.call(function, *arguments, limits=self.limits, watch=self._watch)
        except (InputError, SandboxError):
            check_stored_files(arguments, whole_volumes=True)
            raise

    @cached_property
    def folder(self) -> Path:
        """An empty folder that lasts until the item's result has been stored."""
        prefix = f"worker-{self._worker_id}-"
        scratch = tempfile.TemporaryDirectory(dir=settings.SCRATCH_FOLDER, prefix=prefix)
        return Path(self._cleanup.enter_context(scratch))


def clear_abandoned_workbenches() -> None:
    """Remove the folders of workers that were killed, which may hold a whole unpacked ZIP."""
    # Listed first, so that a worker that starts meanwhile is not taken for a dead one.
    folders = list(settings.SCRATCH_FOLDER.glob("worker-*-*"))
    known = {str(pk) for pk in Worker.objects.values_list("pk", flat=True)}
    for folder in folders:
        if folder.name.split("-")[1] not in known:
            shutil.rmtree(folder, ignore_errors=True)


class Task(ABC, Generic[Computed]):
    # Stored with each stage, so it must never change.
    name: ClassVar[str]
    label: ClassVar[str]
    limits: ClassVar[Limits] = Limits()
    # Whether every item is long; see NewItem.
    is_long: ClassVar[bool] = False
    # Whether one unsuccessful item fails the run, since later stages cannot do without it.
    is_essential: ClassVar[bool] = False
    # For things that can be erased while the run stays: by the key of an item's data, the model
    # and field of the value, or list of values, there.
    subjects: ClassVar[Mapping[str, tuple[type[Model], str]]] = {}

    @abstractmethod
    def plan(self, run: Run) -> Iterable[NewItem]:
        """The stage's items. Called in a transaction when it begins, and again after a retry.

        Very many are best given as a query of each one's label and data.
        """

    @abstractmethod
    def compute(self, item: Item, workbench: Workbench) -> Computed:
        """Do the work, outside any transaction. An InputError refuses the item."""

    @abstractmethod
    def store(self, item: Item, computed: Computed) -> None:
        """Save the result, in the transaction that finishes the item."""

    def give_up(self, item: Item) -> None:
        """Called when the item is refused or has failed for good, with `item.error` set."""

    def finished(self, run: Run) -> None:
        """Called when a run with a stage of this task has come to its end."""

    def cancelled(self, run: Run) -> None:
        """Called when a run with a stage of this task is cancelled."""

    def retried(self, run: Run) -> None:
        """Called when such a run is taken up again."""


class SmallItemTask(Task[Computed]):
    """For items so quick that a worker claims, computes and stores many in one go.

    A batch that fails in any way costs no attempt: its items are then done one at a time.
    """

    # Larger batches save little more, and one bad item has all the others done singly.
    most_in_batch: ClassVar[int] = 200

    @abstractmethod
    def compute_batch(self, items: Sequence[Item], workbench: Workbench) -> list[Computed]:
        """The results of the first item, and of those that follow within BATCH_S."""

    @abstractmethod
    def store_batch(self, items: Sequence[Item], computed: Sequence[Computed]) -> None:
        """Save a result for each, in the transaction that finishes them all."""

    def compute(self, item: Item, workbench: Workbench) -> Computed:
        return self.compute_batch([item], workbench)[0]

    def store(self, item: Item, computed: Computed) -> None:
        self.store_batch([item], [computed])


class WaveTask(Task[Computed]):
    """A run's stages of such tasks can go in waves. None of them may be essential.

    `plan` is then called for each wave, and must keep to the subjects in `run.wave`.
    """

    @abstractmethod
    def waves(self, run: Run) -> Waves | None:
        """Asked of the first of them whose stage is about to begin."""


class UnknownTask(Task[None]):
    """Stands for a task that this version lacks, so that its items fail and nothing else does."""

    def plan(self, run: Run) -> Iterable[NewItem]:
        raise InputError(UNKNOWN_TASK)

    def compute(self, item: Item, workbench: Workbench) -> None:
        raise InputError(UNKNOWN_TASK)

    def store(self, item: Item, computed: None) -> None:
        """Nothing is ever computed."""


def task_named(name: str) -> Task:
    return all_tasks().get(name) or UnknownTask()


@cache
def all_tasks() -> dict[str, Task]:
    return {task.name: task() for part in parts() for task in part.tasks}
