"""The kinds of cue: how each is found and worded, and where it is looked for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from engine.fields.cues import context, text


@dataclass(frozen=True)
class Family:
    # For each fragment of a document, the values that it has.
    find: Callable[[context.Document], context.Phrases]
    # Keys of SCOPES.
    scopes: tuple[str, ...] = ("0",)
    wording: str = "{}"
    # A bag's values share their weight, so that a long fragment does not outvote its context.
    is_bag: bool = False
    # Finds a value in the text, where a regex can.
    as_regex: Callable[[str], str] = lambda value: ""


def _each(find: Callable[[str], Iterable[str]]) -> Callable[[context.Document], context.Phrases]:
    return lambda document: [list(find(fragment.text)) for fragment in document]


NEAR = ("0", "-1", "1")
FAMILIES = {
    "words": Family(
        _each(text.words),
        (*NEAR, "level", "mentions"),
        "has the word “{}”",
        is_bag=True,
        as_regex=text.word_regex,
    ),
    "pieces": Family(
        _each(text.pieces), ("0", "amount"), "has spellings such as “{}”", is_bag=True
    ),
    "first word": Family(_each(text.first_word), (*NEAR, "above"), "has “{}” as its first word"),
    "last word": Family(_each(text.last_word), ("0", "-1"), "has “{}” as its last word"),
    "kinds": Family(
        _each(text.kinds),
        (*NEAR, "level"),
        "has {}",
        as_regex=lambda kind: text.KINDS[kind].pattern,
    ),
    "form": Family(_each(text.form), NEAR),
    "outline": Family(_each(text.outline), wording="has the outline “{}”"),
    "places": Family(context.places),
    "boxes": Family(context.boxes, ("0", "1")),
    "repeats": Family(context.repeats),
    "amounts": Family(context.amounts),
}
# What a programmer would write by hand, which the paper compares mined patterns with.
HANDWRITTEN = ("kinds", "form")
