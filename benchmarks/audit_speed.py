"""Times the estimates of OCR errors, beside a plain look-up of each word in wordfreq.

    .venv/bin/python -m benchmarks.audit_speed ../shared/data/audit/pages.jsonl.gz

It exits with 1 if the target is missed.
"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

import click
import wordfreq
from threadpoolctl import threadpool_limits

from engine.audit.estimating.examples import groups_of, read_examples
from engine.audit.estimator import estimate_pages
from engine.text.languages import identify
from engine.text.layer import Layer

TARGET_MS = 5
LANGUAGES = ("de", "en", "fr", "pl")
# Longer ones are newspapers' pages, which are timed apart.
BOOK_PAGE_CHARACTERS = 4000
RUNS = 3

Volumes = Sequence[Sequence[Layer]]


@click.command(help=__doc__)
@click.argument("pages", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(pages: Path) -> None:
    examples = [one for one in read_examples(pages) if one.language in LANGUAGES and not one.clean]
    volumes = [[one.layer for one in volume] for volume in groups_of(examples, "volume").values()]
    books: list[list[Layer]] = []
    papers: list[list[Layer]] = []
    for volume in volumes[::4]:
        is_book = mean(len(layer.text) for layer in volume) <= BOOK_PAGE_CHARACTERS
        (books if is_book else papers).append(volume)
    with threadpool_limits(1):
        taken_ms = report("Books", books)
        report("Books' pages, one by one", [[layer] for volume in books for layer in volume])
        report("Newspapers", papers)
    sys.exit(taken_ms > TARGET_MS)


def report(name: str, volumes: Volumes) -> float:
    ours, peer = (milliseconds_a_page(work, volumes) for work in (estimate_pages, look_up))
    length = mean(len(layer.text) for volume in volumes for layer in volume)
    click.echo(
        f"{name}, {length:.0f} characters: {ours:.1f} ms, {ours / peer:.1f} times the look-up."
    )
    return ours


def look_up(layers: Sequence[Layer]) -> None:
    """The simplest estimate in use: name the language, and count the words that it lacks."""
    for layer in layers:
        guess = identify(layer.text)
        language = guess.code if guess and guess.code in LANGUAGES else "en"
        for word in layer.text.split():
            wordfreq.zipf_frequency(word, language)


def milliseconds_a_page(work: Callable[[Sequence[Layer]], object], volumes: Volumes) -> float:
    """The best of some runs, of which the first loads the lexicons."""
    times = []
    for _ in range(RUNS):
        # Or else wordfreq would remember the last run's answers.
        wordfreq._wf_cache.clear()
        start = time.process_time()
        for volume in volumes:
            work(volume)
        times.append(time.process_time() - start)
    return 1000 * min(times) / sum(map(len, volumes))


if __name__ == "__main__":
    main()
