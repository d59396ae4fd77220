"""The option `--encoding`, for the commands that read texts or tables."""

import click

from engine.errors import InputError


def named_encoding() -> str:
    """What the running command was given, if anything."""
    context = click.get_current_context(silent=True)
    return context.meta.get(__name__, "") if context else ""


def _keep(context: click.Context, _option: click.Parameter, name: str) -> None:
    from engine.reading.text import known_encoding  # Late: `--help` needs no chardet.

    try:
        context.meta[__name__] = name and known_encoding(name)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


encoding_option = click.option(
    "--encoding",
    default="",
    metavar="NAME",
    callback=_keep,
    expose_value=False,
    help="That of the texts and tables which are not Unicode, such as windows-1250.  "
    "[default: detected]",
)
