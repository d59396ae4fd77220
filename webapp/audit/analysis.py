from webapp.parts import Analysis

AUDIT = Analysis(
    key="audit",
    needs=["text"],
)
