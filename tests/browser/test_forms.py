"""Double clicks, reloads and unsaved typing, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.generated import named
from tests.live_site import wait_until
from tests.support import PASSWORD


def centre_of(button):
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click_twice(page, label):
    """The first click reaches the server, and its answer is held back until after the second."""
    posts = []

    def hold_the_first(route):
        if route.request.method == "POST":
            posts.append(route.fetch(max_redirects=0) if not posts else route.continue_())
        else:
            route.continue_()

    centre = centre_of(page.get_by_role("button", name=label, exact=True))
    page.route("**", hold_the_first)
    # With the mouse itself, since a locator would wait for the next page between the clicks.
    page.mouse.click(*centre)
    # Playwright handles routes only while it is being called.
    wait_until(lambda: page.wait_for_timeout(1) or posts, "the first click is answered")
    with page.expect_event("load"):
        page.mouse.click(*centre)
    page.unroute("**")
    assert len(posts) == 2


@pytest.fixture
def without_scripts(browser):
    with browser.new_context(java_script_enabled=False) as context:
        yield context.new_page()


def test_a_second_click_and_a_reload_do_nothing_again_without_scripts(site, without_scripts):
    page = without_scripts
    page.goto(site.url)
    page.get_by_label("User name").fill("librarian")
    page.get_by_label("Password").fill(PASSWORD)
    click_twice(page, "Log in")
    page.get_by_label("Name").fill("Clicked twice")
    click_twice(page, "Make the collection")
    home = page.url
    assert [one["name"] for one in site.api("collections/")["results"]].count("Clicked twice") == 1

    page.goto(f"{home}delete/")
    click_twice(page, "Delete")
    click_twice(page, "Undo")
    expect(page.get_by_role("status")).to_have_text("“Clicked twice” has been restored.")

    page.goto(f"{home}members/")
    page.get_by_role("button", name="Make an invitation").click()
    link = page.get_by_label("The invitation link").input_value()
    page.reload()
    expect(page.get_by_label("The invitation link")).to_have_value(link)
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(1)


def test_the_second_half_of_a_double_click_does_nothing_on_the_next_page(site, page):
    home = page.url.removeprefix(f"{site.url}/")
    for _ in range(3):
        site.api(f"{home}invitations/", role="viewer")
    page.goto(f"{page.url}members/")
    withdraw = page.get_by_role("button", name="Withdraw")
    withdraw.first.click()
    expect(withdraw).to_have_count(2)
    page.mouse.move(*centre_of(withdraw.first))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("link", name="Settings").click()
    assert site.api(f"{home}invitations/")["count"] == 2


def test_a_form_that_was_refreshed_between_two_clicks_is_still_a_repeat(site, page):
    page.get_by_role("link", name="Collections").click()
    page.get_by_label("Name").fill("Refreshed")
    # As a part that refreshes itself does: the form comes back with a newly masked token.
    page.evaluate(
        """async () => {
          const form = document.querySelector("main form.card");
          const markup = await (await fetch("/")).text();
          const fresh = new DOMParser().parseFromString(markup, "text/html");
          const sent = [];
          addEventListener("submit", (event) => {
            event.preventDefault();
            sent.push(new URLSearchParams(new FormData(form)));
          });
          form.requestSubmit();
          form.elements.csrfmiddlewaretoken.replaceWith(fresh.querySelector("[type=hidden]"));
          form.requestSubmit();
          for (const body of sent) await fetch("/", { method: "POST", body });
        }"""
    )
    assert [one["name"] for one in site.api("collections/")["results"]].count("Refreshed") == 1


def test_leaving_unsaved_typing_asks_first_and_saving_does_not(site, page):
    home = page.url.removeprefix(f"{site.url}/")
    made = site.api(f"{home}test-sets/", name="Tides", truth=named("1.txt", b"The tide tables"))
    site.wait_for_runs(home.split("/")[1])
    (truth,) = site.api(f"test-sets/{made['id']}/pages/")["results"]
    page.goto(f"{page.url}ocr/sets/{made['id']}/pages/{truth['id']}/")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.locator("#id_text").fill("The tide tables of 1902")
    page.get_by_role("link", name="All pages").click()
    expect(page.locator("#id_text")).to_have_value("The tide tables of 1902")
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert asked == ["beforeunload"]


def test_a_refusal_is_in_sight_however_far_down_its_form_is(page):
    page.set_viewport_size({"width": 390, "height": 600})
    page.goto(f"{page.url}links/new/")
    page.get_by_role("button", name="Make the link").click()
    page.get_by_label("Its last day").fill("2001-01-01")
    page.get_by_role("button", name="Change the expiry").click()
    expect(page.get_by_text("That expiry has passed")).to_be_in_viewport()
