from webapp.acceptance import scopes
from webapp.acceptance.drawing import DrawLines
from webapp.acceptance.traces import clear_lines
from webapp.parts import Analysis

ACCEPTANCE = Analysis(
    key="acceptance",
    needs=["audit"],
    tasks=[DrawLines],
    trace_clearers=[clear_lines],
    upload_links=scopes.links_from,
    renumbered=scopes.follow,
    text_changed=scopes.follow,
)
