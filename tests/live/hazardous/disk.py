"""A disk that fills up, or stalls, in the middle of a file."""

import errno
import os
from pathlib import Path

from django.core.files import File
from waitress.buffers import TempfileBasedBuffer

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
    temporary_file = TempfileBasedBuffer.newfile

    def newfile(buffer):
        is_full = (SIGNALS / "scratch-is-full").exists()
        return hazards.FULL_DEVICE.open("w+b") if is_full else temporary_file(buffer)

    TempfileBasedBuffer.newfile = newfile
