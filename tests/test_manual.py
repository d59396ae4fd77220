"""The manual's links lead somewhere, and its commands exist. live/test_guides.py runs examples."""

import re
from itertools import pairwise
from urllib.parse import urlsplit

import click
import pytest

from benchmarks import readme_figures
from tests.manual import PAGES, blocks_of, fences_of
from tests.support import ROOT
from webapp.cli import DJANGO_COMMANDS, pressmark

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def spans_of(page):
    return [span for block in blocks_of(page) for span in block.children or ()]


def links_of(page):
    """The file and the anchor of each link or picture within the repository."""
    addresses = [span.attrGet("href") or span.attrGet("src") for span in spans_of(page)]
    addresses += re.findall(r'<img src="(.+?)"', page.read_text())
    return [
        ((page.parent / link.path).resolve() if link.path else page, link.fragment)
        for link in map(urlsplit, filter(None, addresses))
        if not link.scheme
    ]


def numbers_in(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


def anchors_of(page):
    return {
        re.sub(r"[^\w -]", "", text.content.lower()).replace(" ", "-")
        for block, text in pairwise(blocks_of(page))
        if block.type == "heading_open"
    }


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in links_of(page):
        assert file.exists()
        assert not anchor or anchor in anchors_of(file), file


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links_of(ROOT / "README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/**/*.md")} <= linked


def test_the_readme_has_the_figures_that_its_script_writes():
    readme = readme_figures.README.read_text()
    assert readme == readme_figures.with_figures(readme), "Run benchmarks.readme_figures."


def test_the_readmes_other_figures_are_those_of_the_manual():
    for entry in readme_figures.measured().values():
        assert (ROOT / entry["benchmark"]).exists()
        stated = numbers_in((ROOT / entry["page"]).read_text())
        assert numbers_in(" ".join(entry["figures"].values())) <= stated, entry


@every_page
def test_commands_and_their_options_exist(page):
    code = [text for language, text in fences_of(page) if language in ("sh", "")]
    code += [span.content for span in spans_of(page) if span.type == "code_inline"]
    for call in re.findall(r"(?:^|\$\()pressmark ([^|#)\n]+)", "\n".join(code), re.MULTILINE):
        words = call.split()
        if words[0] in DJANGO_COMMANDS:
            continue
        command = pressmark
        while words and isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        assert command, call
        options = {name for parameter in command.params for name in parameter.opts}
        assert set(re.findall(r"--[\w-]+", call)) <= options, call
