"""Scripts other than Latin, on a computer that has no font for them."""

import os

import pytest

from tests.support import PASSWORD


@pytest.fixture
def bare_page(browser, chromium, site, tmp_path):
    """Logged in, in a browser whose only font is for Latin."""
    with browser.new_context() as context:
        font = context.request.get(f"{site.url}/static/fonts/latin.otf").body()
    (tmp_path / "latin.otf").write_bytes(font)
    settings = tmp_path / "fonts.conf"
    settings.write_text(
        f"<fontconfig><dir>{tmp_path}</dir><cachedir>{tmp_path}/cache</cachedir></fontconfig>"
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(settings)}
    with browser.browser_type.launch(executable_path=chromium, env=environment) as bare:
        page = bare.new_page()
        page.goto(site.url)
        page.get_by_label("User name").fill("librarian")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.get_by_role("button", name="Log out").wait_for()
        yield page


def fonts_of(page, selector):
    session = page.context.new_cdp_session(page)
    session.send("DOM.enable")
    session.send("CSS.enable")
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    node = session.send("DOM.querySelector", {"nodeId": root, "selector": selector})
    return [one["familyName"] for one in session.send("CSS.getPlatformFontsForNode", node)["fonts"]]


def test_a_short_text_is_drawn_again_once_its_font_has_come(site, bare_page):
    made = site.api("collections/", name="क्षत्रिय")
    bare_page.goto(f"{site.url}/collections/{made['id']}/")
    bare_page.evaluate("document.fonts.ready.then(() => document.body.offsetWidth)")
    (font,) = fonts_of(bare_page, ".collection-name > a")
    assert "Devanagari" in font
