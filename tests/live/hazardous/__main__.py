import os

import click

from tests.support import PASSWORD
from webapp.cli import pressmark
from webapp.cli.site import open_site


@click.command()
@click.argument("names", nargs=-1)
def cast(names):
    """Add people and print their tokens, in one process where `adduser` would take several."""
    open_site()
    from webapp.accounts.models import ApiToken
    from webapp.accounts.people import add_person

    for name in names:
        click.echo(ApiToken.issue(add_person(name, is_admin=True, password=PASSWORD), "Test")[1])


@click.command()
@click.argument("name")
def login(name):
    """Print the key of a browser's session."""
    open_site()
    from django.test import Client

    from webapp.accounts.people import person_named

    browser = Client()
    browser.force_login(person_named(name), "django.contrib.auth.backends.ModelBackend")
    click.echo(browser.session.session_key)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.live.hazardous.settings"
    click.CommandCollection(sources=[click.Group(commands=[cast, login]), pressmark])()
