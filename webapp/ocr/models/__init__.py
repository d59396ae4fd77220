from webapp.ocr.models.checklists import ChecklistAnswer
from webapp.ocr.models.drafts import Draft, DraftLine
from webapp.ocr.models.runs import COUNT_COLUMNS, UNSCORED, EngineOutput, PageResult, TestRun
from webapp.ocr.models.sets import (
    AWAITING,
    OF_PRESENT_SCAN,
    PROBLEMS,
    READ_EARLIER,
    UNREADABLE,
    WITHOUT_TEXT,
    PageText,
    Sample,
    TestSet,
    TextFile,
    TextUpload,
    TruthPage,
    TruthVersion,
)
from webapp.ocr.models.synthesis import ScanBatch, Synthesis, SynthesisFile, SyntheticPage

__all__ = [
    "AWAITING",
    "COUNT_COLUMNS",
    "OF_PRESENT_SCAN",
    "PROBLEMS",
    "READ_EARLIER",
    "UNREADABLE",
    "UNSCORED",
    "WITHOUT_TEXT",
    "ChecklistAnswer",
    "Draft",
    "DraftLine",
    "EngineOutput",
    "PageResult",
    "PageText",
    "Sample",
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
