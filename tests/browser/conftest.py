"""The system's Chromium, on a real site. A test fails if its pages report any error."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live_site import LiveSite
from tests.support import PASSWORD, require

# Pages wait for real work, on what may be a small and busy machine.
PATIENCE_MS = 90_000
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def chromium():
    return require(next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None), "Chromium")


# Not for the whole session: Django refuses database calls while Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("site")) as site:
        site.add_administrator()
        site.start("--workers", "2")
        yield site


@pytest.fixture
def visitor(browser):
    """A page in a browser that is not logged in."""
    errors = []
    context = browser.new_context(viewport={"width": 1360, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda problem: errors.append(str(problem.error)))
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page = context.new_page()
    page.errors = errors
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def page(site, visitor, request):
    """Logged in, on the overview of a new collection."""
    visitor.goto(site.url)
    visitor.get_by_label("User name").fill("librarian")
    visitor.get_by_label("Password").fill(PASSWORD)
    visitor.get_by_role("button", name="Log in").click()
    visitor.get_by_label("Name").fill(request.node.name[:40])
    visitor.get_by_role("button", name="Make the collection").click()
    visitor.get_by_role("link", name="Overview", exact=True).wait_for()
    return visitor
