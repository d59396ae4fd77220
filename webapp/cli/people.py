"""The commands that manage people. Django is imported once a command runs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from engine.errors import InputError

password_stdin_option = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


@contextmanager
def _site() -> Iterator[None]:
    from django.core.exceptions import ValidationError

    from webapp.cli.site import open_site

    open_site()
    try:
        yield
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None


def _new_password(from_stdin: bool) -> str:
    from django.contrib.auth.password_validation import validate_password

    if from_stdin or not sys.stdin.isatty():
        password = sys.stdin.readline().rstrip("\r\n")
    else:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    validate_password(password)
    return password


@click.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Make this person an administrator.")
@password_stdin_option
def adduser(name: str, admin: bool, password_stdin: bool) -> None:
    """Add a person."""
    with _site():
        from webapp.accounts.people import add_person

        add_person(name, is_admin=admin, password=_new_password(password_stdin))
    click.echo(f"Added {name}.")


@click.command()
@click.argument("name")
@password_stdin_option
def passwd(name: str, password_stdin: bool) -> None:
    """Set a person's password, and lift any lock on their login."""
    with _site():
        from webapp.accounts.people import person_named, set_password

        set_password(person_named(name), _new_password(password_stdin))
    click.echo(f"Changed the password of {name}.")


@click.command()
@click.argument("name")
def token(name: str) -> None:
    """Print a new API token for a person."""
    with _site():
        from webapp.accounts.models import ApiToken
        from webapp.accounts.people import person_named

        _, secret = ApiToken.issue(person_named(name), "Made on the command line")
    click.echo(secret)
