"""What reports share: Jinja templates that serve the site, and a file that needs no other."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

# A file is styled by the site's own sheets, which a wheel keeps inside the package webapp.
_ROOT = Path(__file__).parents[2]
STYLE_FOLDERS = (_ROOT / "webapp/frontend/css", _ROOT / "frontend/css")
COMMON_STYLESHEETS = ("base.css", "layout.css", "components.css")


def environment_of(package: str) -> Environment:
    """For the folder `templates` of that package."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,.0f}".format)
    return environment


def html_file(kind: str, title: str, body: Markup, stylesheets: Sequence[str]) -> str:
    folder, names = next(filter(Path.is_dir, STYLE_FOLDERS)), (*COMMON_STYLESHEETS, *stylesheets)
    styles = Markup("\n".join((folder / name).read_text("utf-8") for name in names))
    template = environment_of(__name__).get_template("document.html")
    return template.render(kind=kind, title=title, body=body, styles=styles)
