import csv
import io

import pytest
from lxml import html

from engine.fields.experiments.scaling import STEPS
from tests.engine.fields.cards import as_csv, cards
from webapp.experiments.models import Experiment
from webapp.fields.experiments.base import fix_lines, lines_of
from webapp.fields.experiments.chart import draw_chart
from webapp.fields.experiments.comparison import ComparisonForm
from webapp.fields.models import FragmentSet


@pytest.fixture
def lines(unscored, add_set, work):
    add_set(as_csv(cards(12)))
    work()
    return FragmentSet.objects.get()


@pytest.fixture
def run(collection, client_of, work):
    """Starts an experiment from its form as shown, and gives its page and exported rows."""

    def run(kind, **changes):
        editor = client_of("editor")
        url = f"/collections/{collection.pk}/experiments/fields/new/{kind}/"
        started = editor.post(url, editor.get(url).context["form"].defaults() | changes)
        work()
        experiment = Experiment.objects.get(kind=kind)
        export = f"/api/v1/collections/{collection.pk}/experiments/{experiment.pk}/export/csv/"
        data = b"".join(editor.get(export).streaming_content).decode("utf-8-sig")
        page = html.fromstring(client_of("viewer").get(started.url).text)
        return page, list(csv.DictReader(io.StringIO(data)))

    return run


def test_own_regexes_are_compared_with_mined_patterns_by_neighbours(lines, run):
    options = {"feature_sets": ["fixed", "mined"], "widths": [0, 1], "rounds": 1}
    page, rows = run("comparison", own_regexes="@\r\n<b>", **options)
    assert page.xpath("//th[@scope='row']/text()") == ["Your regexes", "Mined patterns"] * 2
    assert "<b>" in page.xpath("//code/text()")
    own, alone, _, with_neighbours = (float(row["accuracy_mean"]) for row in rows)
    # Only the line before tells a phone number from a fax number.
    assert own < alone < with_neighbours


def test_scaling_and_sampling_show_charts_and_export_their_points(lines, run):
    page, rows = run("scaling", min_support=1)
    assert (len(page.xpath("//svg[@role='img']")), len(rows)) == (2, STEPS)
    assert int(rows[1]["patterns"]) < int(rows[-1]["patterns"])
    page, rows = run("sampling", supports="2, 10, 50")
    assert len(page.xpath("//svg[@role='img']")) == 2
    assert page.xpath("//svg/text[@y='0']/text()") == ["100", "100"]
    assert {row["min_support"] for row in rows} == {"2", "10"}


def test_form_refuses_a_broken_regex_a_letter_as_separator_and_an_unknown_set(lines, collection):
    given = {"own_regexes": "(a", "separators": "x", "fragment_set": lines.pk + 1}
    defaults = ComparisonForm(collection=collection).defaults()
    assert (
        ComparisonForm(collection=collection, data=defaults | given).errors.keys() == given.keys()
    )


def test_later_labels_do_not_reach_a_planned_experiment(lines, collection):
    experiment = Experiment(collection=collection, options={"fragment_set": lines.pk})
    planned = fix_lines(experiment)
    lines.fragments.update(label="changed")
    assert lines_of(experiment) == planned


def test_chart_runs_from_zero_to_a_round_number():
    chart = draw_chart("Patterns", "Documents", [5, 10], {"All": [1000, 3700]})
    assert (chart.lines[0].points, chart.down[-1]) == ("230,165 460,16", (0, "4,000"))
