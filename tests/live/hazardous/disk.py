"""A disk that fills up, or stalls, in the middle of a file."""

import errno
import os
import tempfile
from pathlib import Path

from django.core.files import File

from tests import hazards
from webapp.documents.storage import AtomicStorage

SIGNALS = Path(os.environ["HAZARDS"])


class FailingFile(File):
    def chunks(self, chunk_size=None):
        self.seek(0)
        yield self.read(self.size // 2)
        rest = self.read()
        if rest.endswith(hazards.TOO_MUCH) and (SIGNALS / "storage-is-full").exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if rest.endswith(hazards.STALLING):
            hazards.hold(SIGNALS, "writing", os.getpid())
        yield rest


class FailingStorage(AtomicStorage):
    def _save(self, name, content):
        return super()._save(name, FailingFile(content))


def let_scratch_fill_up():
    temporary_file = tempfile.TemporaryFile

    def new_file(*arguments, **options):
        if (SIGNALS / "scratch-is-full").exists():
            return hazards.FULL_DEVICE.open("w+b")
        return temporary_file(*arguments, **options)

    tempfile.TemporaryFile = new_file
