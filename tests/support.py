"""Places and helpers that tests of every kind use."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
AWKWARD = CASES / "awkward"
CORPUS = ROOT.parent / "shared" / "data"
# The awkward files that are other forms of clean.png.
SAME_PAGE = [
    "transparent.png",
    "sixteen-bit.tif",
    "camera-rotated.jpg",
    "fax.tif",
    "page.jp2",
    "page.bmp",
    "rotated.pdf",
    "scan-without-text.pdf",
    "huge-page.pdf",
    "UPPER-CASE.PDF",
]
PASSWORD = "tide-tables-1902"


def require(found, what):
    """Skip a test whose program or data is missing. CI has them all, so there it is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def pressmark(*arguments, **options):
    """Run the program as a user would."""
    command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def json_lines(completed):
    return [json.loads(line) for line in completed.stdout.splitlines()]
