import pytest

from engine.audit.estimates import SPAN_PAGES, Doubt, Estimate, LineEstimate
from engine.audit.report import STRIP_BARS, Bar, strip_of
from engine.audit.sheets import doubted_stretches
from engine.audit.totals import Total, spans_of
from engine.text.layer import Layer


def page(characters, *rates):
    return Total.of_page(Estimate("eng", (LineEstimate(characters, 0),), *rates))


def test_pages_weigh_by_length_and_their_range_does_not_narrow_with_their_number():
    pages = [page(300, 0.01, 0.0, 0.02), page(100, 0.09, 0.04, 0.18), page(500)]
    for total in (Total.of(pages), Total.of(pages * 1000)):
        assert (total.cer, total.low, total.high) == pytest.approx((0.03, 0.01, 0.06))
        assert (total.poor * 2, total.unjudged * 3) == (total.judged, total.pages)
    assert (page(500).cer, page(500).is_poor) == (None, False)


@pytest.mark.parametrize("count", [1, SPAN_PAGES, SPAN_PAGES + 1, 1234])
def test_spans_cover_a_volume_and_leave_no_page_alone(count):
    spans = spans_of(count)
    assert [number for span in spans for number in span] == list(range(1, count + 1))
    assert all(min(count, SPAN_PAGES // 2) <= len(span) <= SPAN_PAGES for span in spans)


def test_a_long_volumes_strip_still_shows_its_one_bad_page():
    rates = [(n, 0.5 if n == 777 else None if n <= 50 else 0.0) for n in range(1, 5001)]
    strip = strip_of(rates, 5000)
    assert (len(strip), strip[0]) == (STRIP_BARS, Bar(1, 50, None, None, 1))
    assert [bar for bar in strip if bar.worst] == [Bar(751, 800, 0.01, 0.5, 777)]


def test_doubts_are_found_in_a_text_with_blank_and_repeated_lines():
    layer = Layer.of_text("tbe sea\n\n tbe sea")
    lines = (LineEstimate(7, 1), LineEstimate(8, 1, (Doubt(1, 4),)))
    assert doubted_stretches(layer, Estimate("eng", lines)) == [(10, 13)]
