"""A secret reaches no log, no referrer and no login page."""

import io
import logging

import pytest
from django.test import Client
from django.utils import timezone

from tests.links import holder_of
from webapp.accounts.people import password_path, setup_path
from webapp.collections import sharing


@pytest.fixture
def log(caplog, monkeypatch):
    """What the site's own handler writes, with the warnings that it usually leaves out."""
    (console,) = (one for one in logging.root.handlers if one.name == "console")
    monkeypatch.setattr(console, "stream", io.StringIO())
    caplog.set_level(logging.WARNING, "django.request")
    return console.stream


def test_no_log_has_a_secret(collection, people, log, monkeypatch):
    def fail(digest):
        raise RuntimeError(f"Cannot open {digest}")

    holder, lax = holder_of(collection), Client(raise_request_exception=False)
    paths = [holder.path("index"), sharing.invite(collection, "viewer", people["owner"])[1]]
    paths += [password_path(people["viewer"]), setup_path()]
    for path in paths:
        assert lax.get(f"{path}nothing/").status_code == 404
        assert Client(enforce_csrf_checks=True).post(path).status_code == 403
        logging.getLogger("aiohttp.server").error("Exception while serving %s", path[:-9])
    monkeypatch.setattr("webapp.links.access.digest_of", fail)
    assert lax.get(paths[0]).status_code == 500
    logging.root.error("/mnt/shared/files/%s is lost", "ab" * 32)

    written = log.getvalue()
    assert [path for path in paths if path[-25:-10] in written] == []
    assert written.count("[secret]") == 3 * len(paths) + 2
    assert "Internal Server Error: /shared/[secret]/\nTraceback" in written
    assert f"/mnt/shared/files/{'ab' * 32} is lost" in written


def test_every_answer_is_discreet_and_every_dead_link_alike(
    collection, client_of, settings, monkeypatch
):
    live, expired, revoked = (holder_of(collection) for _ in range(3))
    collection.links.filter(pk=expired.link.pk).update(expires_at=timezone.now())
    revoked.link.delete()
    member, base = client_of("owner"), live.path("index")
    dead = [
        member.get(path)
        for path in (expired.path("index"), revoked.path("index"), base[:-9] + "/", base + "no/")
    ]
    (page,) = {one.text for one in dead}
    assert "may have expired or been revoked" in page

    answers = [*dead, member.get(base), member.get(base[:-1])]
    assert "Log out" not in answers[-2].text
    answers.append(Client(enforce_csrf_checks=True).post(base))
    answers.append(Client().get(base, headers={"Host": "elsewhere"}))
    monkeypatch.setattr("webapp.links.access.digest_of", None)
    answers.append(Client(raise_request_exception=False).get(base))
    settings.SECURE_SSL_REDIRECT = True
    answers.append(Client().get(base))
    assert [one.status_code for one in answers] == [*[404] * 4, 200, 301, 403, 400, 500, 301]
    for one in answers:
        assert (one["Referrer-Policy"], one["X-Robots-Tag"]) == ("no-referrer", "noindex")
        assert not one.cookies
