from webapp.findings.headlines import headlines
from webapp.parts import Part

FINDINGS = Part(headlines=headlines)
