"""Peak memory of a streamed ZIP, by its bytes and by its members.

.venv/bin/python -m benchmarks.zip_memory
"""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from uuid import uuid4

from engine.limits import DOWNLOAD_MEMBERS, GIB, MIB
from engine.packing import zip_chunks

CASES = [(1, 50 * MIB), (1, 5 * GIB), (DOWNLOAD_MEMBERS // 10, 1000), (DOWNLOAD_MEMBERS, 1000)]


def peak_mib(count: int, size_bytes: int) -> float:
    with tempfile.NamedTemporaryFile() as file:
        file.truncate(size_bytes)
        folder = f"collection-1-bagit/data/{uuid4()}/originals"
        members = ((f"{folder}/{number:08}.tif", Path(file.name)) for number in range(count))
        sum(map(len, zip_chunks(members)))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for count, size_bytes in CASES:
            peak = pool.submit(peak_mib, count, size_bytes).result()
            print(f"{count:,} files of {size_bytes:,} bytes: {peak:.0f} MB")
