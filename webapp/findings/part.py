from webapp.parts import Part

FINDINGS = Part()
