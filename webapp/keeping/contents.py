"""What a backup's members are called, and what it says of itself."""

import re
from dataclasses import dataclass

from webapp.documents.models import storage_name

SECRET_KEY = "secret-key.gz"
ENGINES = "engines.toml.gz"
# A name is only ever matched against these. It is never used as a path.
ROWS = re.compile(r"rows/(?P<label>\w+\.\w+)/\d+\.jsonl\.gz")
FILE = re.compile(r"files/\w\w/\w\w/(?P<sha256>[0-9a-f]{64})")


def rows_member(label: str, part: int) -> str:
    return f"rows/{label}/{part:06}.jsonl.gz"


def file_member(sha256: str) -> str:
    return f"files/{storage_name(sha256)}"


@dataclass
class Summary:
    rows: int = 0
    files: int = 0
    file_bytes: int = 0
    # Files that were already missing or damaged when the backup was made.
    faulty_files: int = 0
