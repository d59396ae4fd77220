"""The manual's pages, as a Markdown renderer reads them."""

from markdown_it import MarkdownIt

from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "benchmarks" / "README.md"])


def blocks_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def fences_of(page):
    """The language and the text of each fenced block."""
    return [(block.info, block.content) for block in blocks_of(page) if block.type == "fence"]
