from webapp.ocr.models.runs import COUNT_COLUMNS, UNSCORED, PageResult, TestRun
from webapp.ocr.models.sets import (
    PROBLEMS,
    PageText,
    TestSet,
    TextFile,
    TextUpload,
    TruthPage,
    TruthVersion,
)

__all__ = [
    "COUNT_COLUMNS",
    "PROBLEMS",
    "UNSCORED",
    "PageResult",
    "PageText",
    "TestRun",
    "TestSet",
    "TextFile",
    "TextUpload",
    "TruthPage",
    "TruthVersion",
]
