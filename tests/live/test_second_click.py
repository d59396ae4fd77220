"""Repeats of a form that arrive while the first is still at work, or after it has died."""

import sqlite3
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlencode

import pytest

from tests.forms import form_in
from tests.live_site import LiveSite, wait_until
from tests.postgresql import postgresql_url
from tests.support import PASSWORD


class Browser:
    """Cookies ignore the port, so it is logged in to every machine of a site."""

    def __init__(self, site):
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        login = self.form(site, "/login/", "Log in")
        self.send(site, login, username="librarian", password=PASSWORD)

    def form(self, site, path, label):
        with self._opener.open(site.url + path) as page:
            return form_in(page.read().decode(), path, label)

    def send(self, site, form, **changes):
        """The path that it ends on."""
        body = urlencode(form.values | changes, doseq=True).encode()
        with self._opener.open(site.url + form.action, body, timeout=120) as page:
            return page.url.removeprefix(site.url)


def only_collection(site):
    (collection,) = site.api("collections/")["results"]
    return f"/collections/{collection['id']}/"


def test_many_threads_act_once(site):
    site.add_administrator()
    site.start("--workers", "0")
    browser = Browser(site)
    form = browser.form(site, "/", "Make the collection")

    def waiting_count():
        return sum(file.path.startswith(f"{site.data}/scratch/") for file in server.open_files())

    server = site.processes()[0]
    with (
        ThreadPoolExecutor(6) as threads,
        closing(sqlite3.connect(site.database, timeout=60)) as database,
    ):
        database.execute("BEGIN IMMEDIATE")
        clicks = [threads.submit(browser.send, site, form, name="Maps") for _ in range(6)]
        wait_until(lambda: waiting_count() == 6, "all six are in the server")
    assert {click.result() for click in clicks} == {only_collection(site)}
    assert not list((site.data / "scratch").iterdir())


@pytest.fixture
def machines(tmp_path):
    with ExitStack() as stack:
        shared = {
            "DATABASE_URL": stack.enter_context(postgresql_url()),
            "PRESSMARK_SECRET_KEY": "the key that every machine has",
            "PRESSMARK_FILES": str(tmp_path / "storage"),
        }
        for name in ["storage", "first", "second"]:
            (tmp_path / name).mkdir()
        first = stack.enter_context(LiveSite(tmp_path / "first", **shared))
        second = stack.enter_context(LiveSite(tmp_path / "second", **shared))
        first.add_administrator()
        second.token = first.token
        for machine in (first, second):
            machine.start("--workers", "0")
        yield first, second


def test_two_machines_act_once_whether_the_first_finishes_or_dies(machines):
    import psycopg

    first, second = machines
    browser = Browser(first)

    def click_on_both(name, meanwhile):
        form = browser.form(first, "/", "Make the collection")

        def is_awaited(kind):
            query = "SELECT 1 FROM pg_locks WHERE locktype = %s AND NOT granted"
            return database.execute(query, [kind]).fetchall()

        with (
            ThreadPoolExecutor(2) as threads,
            psycopg.connect(first.environment["DATABASE_URL"]) as database,
        ):
            database.execute("LOCK collections_membership IN SHARE MODE")
            click = threads.submit(browser.send, first, form, name=name)
            wait_until(lambda: is_awaited("relation"), "the first is half done")
            repeat = threads.submit(browser.send, second, form, name=name)
            wait_until(lambda: is_awaited("advisory"), "the repeat waits for it")
            meanwhile()
        (made,) = (one for one in second.api("collections/")["results"] if one["name"] == name)
        assert repeat.result() == f"/collections/{made['id']}/"
        return click, repeat

    click, repeat = click_on_both("Maps", lambda: None)
    assert click.result() == repeat.result()
    click, _ = click_on_both("Charts", first.kill)
    assert isinstance(click.exception(), OSError)
