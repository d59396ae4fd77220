from webapp.ocr.models.checklists import ChecklistAnswer
from webapp.ocr.models.runs import COUNT_COLUMNS, UNSCORED, EngineOutput, PageResult, TestRun
from webapp.ocr.models.sets import (
    PROBLEMS,
    READ_EARLIER,
    PageText,
    TestSet,
    TextFile,
    TextUpload,
    TruthPage,
    TruthVersion,
)
from webapp.ocr.models.synthesis import ScanBatch, Synthesis, SynthesisFile, SyntheticPage

__all__ = [
    "COUNT_COLUMNS",
    "PROBLEMS",
    "READ_EARLIER",
    "UNSCORED",
    "ChecklistAnswer",
    "EngineOutput",
    "PageResult",
    "PageText",
    "ScanBatch",
    "Synthesis",
    "SynthesisFile",
    "SyntheticPage",
    "TestRun",
    "TestSet",
    "TextFile",
    "TextUpload",
    "TruthPage",
    "TruthVersion",
]
