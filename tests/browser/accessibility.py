"""Runs axe on the page that a browser shows."""

from axe_playwright_python.base import AXE_SCRIPT

SERIOUS = ["serious", "critical"]
# Only violations leave the page: carrying all that passed would cost more than the checks do.
# To preload style sheets axe would fetch them, which the content security policy forbids.
RUN = """async () => {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const found = await axe.run({resultTypes: ["violations"], preload: false, selectors: false});
    return found.violations.flatMap(({id, nodes}) => nodes.map((node) => [
        node.impact, `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`,
    ]));
}"""


def load_axe_with(page):
    """For many screens in one page, this is quicker than sending axe to each."""
    page.add_init_script(AXE_SCRIPT)


def violations(page, impacts=SERIOUS):
    """One line for each element that breaks a rule."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {AXE_SCRIPT} }}")
    return [line for impact, line in page.evaluate(RUN) if impact in impacts]
