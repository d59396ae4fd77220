import os
from datetime import timedelta
from pathlib import PurePosixPath

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now

from engine.limits import MIB
from engine.sandbox import Limits
from tests import hazards
from tests.live.hazardous.disk import SIGNALS, let_scratch_fill_up
from webapp import analyses
from webapp.documents.models import Upload
from webapp.intake import uploads
from webapp.intake.ingest import ReadFiles
from webapp.parts import Part
from webapp.runs import supervisor
from webapp.runs.models import Item

# Only the hazards get tight limits, which a sound file on a busy machine might pass.
FAULTS = {
    "segfault": (Limits(), hazards.segfault),
    "hang": (Limits(time_s=1), hazards.spin),
    "hoard": (Limits(memory_bytes=100 * MIB), hazards.hoard, 150),
}

supervisor.HOUSEKEEPING_S = 2
let_scratch_fill_up()


class HazardousReading(ReadFiles):
    # A hazard is met by one item, which its worker holds alone.
    most_in_batch = 1

    def compute(self, item, workbench):
        name = PurePosixPath(item.label).stem
        if name in FAULTS:
            workbench.limits, *call = FAULTS[name]
            workbench.call(*call)
        elif name.startswith("held"):
            (workbench.folder / "unpacked").touch()
            workbench.call(hazards.hold, SIGNALS, name, os.getpid())
        elif name == "stuck" and item.attempts == 1:
            Item.objects.filter(pk=item.pk).update(claimed_at=Now() - timedelta(days=1))
            hazards.hang()
        return super().compute(item, workbench)

    def store(self, item, computed):
        super().store(item, computed)
        name = PurePosixPath(item.label).stem
        if name.startswith("storing"):
            hazards.hold(SIGNALS, name, os.getpid())
        transaction.on_commit(lambda: _note_stored(item))


def _let_time_pass():
    for signal in SIGNALS.glob("abandon.*"):
        Upload.objects.filter(pk=signal.suffix[1:]).update(
            last_file_at=Now() - uploads.ABANDONED_IDLE
        )
        signal.unlink()


def _note_stored(item):
    """Reading forgives being stored twice, so the results alone would not show it."""
    with (SIGNALS / "stored").open("a") as journal:
        journal.write(f"{item.pk} {settings.DATA_FOLDER.parent.name}\n")


# The later of two tasks with one name is the one that runs.
PARTS = [*analyses.PARTS, Part(tasks=[HazardousReading], checks=[_let_time_pass])]
