"""The second layout model's measures by name, and a rule over them in plain words."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from engine.learning.terms import Condition, Term


@dataclass(frozen=True)
class Wording:
    # "{}" stands for a comparison, such as "under 0.85".
    sentence: str
    # Gives a stored value, which may be a logarithm or a root, as a reader would measure it.
    amount: Callable[[float], str]

    def __call__(self, condition: Condition) -> str:
        side = "over" if condition.is_over else "under"
        return self.sentence.format(f"{side} {self.amount(condition.threshold)}")


def _ratio(sentence: str) -> Wording:
    return Wording(sentence, lambda logarithm: f"{math.exp(logarithm):.2f}")


def _share(sentence: str) -> Wording:
    return Wording(sentence, lambda share: f"{share:.0%}")


def _root_of_share(sentence: str) -> Wording:
    return Wording(sentence, lambda root: f"{root**2:.1%}")


def _count(one: str, many: str, restore: Callable[[float], float]) -> Callable[[Condition], str]:
    def say(condition: Condition) -> str:
        count = math.floor(restore(condition.threshold)) + condition.is_over
        bound = "at least" if condition.is_over else "at most"
        return (one if count == 1 else many).format(f"{bound} {count}")

    return say


def _ruled(condition: Condition) -> str:
    return "there is a printed rule" if condition.is_over else "there is no printed rule"


# These three give the order of the 72 features.
GAPS = ("at the likeliest gap", "at the widest gap", "at the gap above the last line")
GAP_MEASURES: dict[str, Callable[[Condition], str]] = {
    "x_height": _ratio("the x-height below is {} times that above"),
    "short_glyph_height": _ratio("short letters below are {} times as tall as those above"),
    "tall_glyph_height": _ratio("tall letters below are {} times as tall as those above"),
    "stem_spacing": _ratio("strokes below are {} times as far apart as those above"),
    "type_size": _ratio("the type below is {} times the size of that above"),
    "stem_width": _ratio("strokes below are {} times as thick as those above"),
    "type_step": _ratio("the type just below is {} times the size of that just above"),
    "first_line_size": _ratio("the next line's type is {} times the size of that above"),
    "unevenness_above": _share("the size of the type above varies by {}"),
    "space": _ratio("the step to the next line is {} times the usual one"),
    "pitch": _ratio("lines below are {} times as far apart as those above"),
    "rule": _ruled,
    "rule_length": _share("printed rules cross {} of the text's width"),
    "depth": _share("the next line is {} of the way down the text"),
    "lines_below": _count("{} line follows", "{} lines follow", math.exp),
    "first_indent": _root_of_share("the next line is indented by {} of the text's width"),
    "indent_below": _root_of_share("lines below are indented by {} of the text's width"),
    "first_length": _share("the next line spans {} of the text's width"),
    "length_below": _share("lines below span {} of the text's width"),
    "length_above": _share("the lines just above span {} of the text's width"),
    "first_fill": _share("letters cover {} of the next line"),
    "fill": _share("the share of a line that letters cover changes by {}"),
}
PAGE_MEASURES: dict[str, Callable[[Condition], str]] = {
    "lines": _count("there is {} line", "there are {} lines", math.exp),
    "text_end": _share("the text ends {} of the way down"),
    "full_lines": _share("{} of the lines are of full length"),
    "fill": _share("letters cover {} of the average line"),
    "even_lines": _share("{} of the lines are evenly spaced"),
    "rules": _count("there is {} printed rule", "there are {} printed rules", math.expm1),
}
MEASURES = [
    *((gap, wording) for gap in GAPS for wording in GAP_MEASURES.values()),
    *(("on the whole page", wording) for wording in PAGE_MEASURES.values()),
]


def describe_term(term: Term) -> str:
    by_place: dict[str, list[str]] = {}
    for condition in term:
        place, wording = MEASURES[condition.measure]
        by_place.setdefault(place, []).append(wording(condition))
    clauses = (f"{place}, {' and '.join(facts)}" for place, facts in by_place.items())
    return "; and ".join(clauses).capitalize() + "."
