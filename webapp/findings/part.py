from webapp.findings.checking import CHECKING, follow_requirements
from webapp.findings.headlines import headlines
from webapp.parts import Part

FINDINGS = Part(
    headlines=headlines,
    tasks=CHECKING,
    after_upload=CHECKING,
    settings_changed=follow_requirements,
)
