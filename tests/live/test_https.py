"""The site with PRESSMARK_URL set. These tests speak to it as its reverse proxy would."""

import re
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from engine.errors import InputError
from tests.live_site import LiveSite, wait_until
from tests.support import PASSWORD
from webapp.https import origin_and_host

HOST = "pressmark.example.org"
ORIGIN = f"https://{HOST}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("https"), PRESSMARK_URL=ORIGIN) as site:
        site.start("--workers", "0")
        yield site


def send(site, path, form=None, client="192.0.2.1", **headers):
    proxy = {"Host": HOST, "X-Forwarded-Proto": "https", "X-Forwarded-For": client}
    headers = {"Content-Type": "application/x-www-form-urlencoded"} | proxy | headers
    connection = HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def submit(site, path, origin=ORIGIN, client="192.0.2.1", **form):
    page = send(site, path)
    form["csrfmiddlewaretoken"] = re.search(r'csrfmiddlewaretoken" value="(\w+)', page.text)[1]
    cookie = page.headers["Set-Cookie"].partition(";")[0]
    return send(site, path, form, client, Cookie=cookie, Origin=origin)


def test_djangos_deployment_check_is_clean(site):
    checked = site.command("check", "--deploy", "--fail-level", "DEBUG")
    assert (checked.returncode, checked.stderr) == (0, "")
    # Those two ask for HSTS on subdomains, and for preloading.
    assert "no issues (2 silenced)" in checked.stdout


def test_only_https_and_its_own_host_are_served(site):
    assert send(site, "/login/").headers["Strict-Transport-Security"] == "max-age=31536000"
    plain = send(site, "/login/", **{"X-Forwarded-Proto": "http"})
    assert (plain.status, plain.headers["Location"]) == (301, f"{ORIGIN}/login/")
    assert send(site, "/login/", Host="other.example.org").status == 400


def test_logins_are_secure_and_throttled_by_the_clients_own_address(site):
    setup = wait_until(lambda: re.search(rf"{ORIGIN}(/setup/\w+/)", site.output), "it is shown")[1]
    account = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    assert submit(site, setup, "https://other.example.org", **account).status == 403
    cookies = submit(site, setup, **account).headers.get_all("Set-Cookie")
    assert ["Secure" in cookie and "HttpOnly" in cookie for cookie in cookies] == [True] * 3

    def log_in(client, password):
        return submit(site, "/login/", client=client, username="ada", password=password).status

    # A client may send the header too, but the proxy's entry comes last.
    guesses = [log_in(f"198.51.100.{number}, 192.0.2.7", "wrong") for number in range(5)]
    assert guesses == [200, 200, 200, 200, 429]
    assert (log_in("192.0.2.7", PASSWORD), log_in("192.0.2.8", PASSWORD)) == (429, 302)


@pytest.mark.parametrize(
    ("url", "origin"), [("https://A.example:443/", "https://a.example"), ("https://a:8443",) * 2]
)
def test_the_address_is_read_as_browsers_write_it(url, origin):
    assert origin_and_host(url)[0] == origin


@pytest.mark.parametrize("url", ["a.example", "http://a.example", "https://a.example/pressmark"])
def test_any_other_address_is_refused(url):
    with pytest.raises(InputError, match="PRESSMARK_URL"):
        origin_and_host(url)
