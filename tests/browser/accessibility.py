"""Runs axe on the page that a browser shows."""

from axe_playwright_python.sync_playwright import Axe

SERIOUS = ("serious", "critical")
# To preload them, axe would fetch the style sheets, which the content security policy forbids.
OPTIONS = {"resultTypes": ["violations"], "preload": False}


def violations(page, impacts=SERIOUS):
    """One line for each element that breaks a rule."""
    found = Axe().run(page, options=OPTIONS).response["violations"]
    return [
        f"{rule['id']} ({node['impact']}): {node['html'][:160]} {node['failureSummary']}"
        for rule in found
        for node in rule["nodes"]
        if node["impact"] in impacts
    ]
