"""A page of hits in Content Search 2.0, and in 1.0, which is all that Mirador 4 reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from webapp.public.iiif.resources import Json, as_body, without_markup
from webapp.public.iiif.searching import Hit, Piece


@dataclass(frozen=True)
class Results:
    service: str
    typed: str
    ignored: Sequence[str]
    hits: Sequence[Hit]
    # Of this page of results and of the last, from 1.
    number: int
    last: int

    def address(self, number: int | None = None) -> str:
        paged = {"page": number} if number else {}
        return f"{self.service}?{urlencode({'q': self.typed, **paged})}"

    @property
    def neighbours(self) -> dict[str, str]:
        numbers = {"prev": self.number - 1, "next": self.number + 1}
        return {name: self.address(n) for name, n in numbers.items() if 1 <= n <= self.last}

    @property
    def ends(self) -> dict[str, str]:
        return {"first": self.address(1), "last": self.address(self.last)}

    @property
    def pieces(self) -> list[tuple[Piece, Json | None]]:
        return [(piece, hit.manifest) for hit in self.hits for piece in hit.pieces]

    def total(self, count: int) -> Json:
        """Only if all is here: counting the rest would mean reading every page that matches."""
        return {"total": count} if self.last == 1 else {}


def services(address_1: str, address_2: str) -> list[Json]:
    profile = "http://iiif.io/api/search/1/search"
    return [
        {"id": address_2, "type": "SearchService2"},
        {"@id": address_1, "@type": "SearchService1", "profile": profile},
    ]


def version_2(results: Results) -> Json:
    def pages(addresses: dict[str, str]) -> Json:
        return {name: {"id": one, "type": "AnnotationPage"} for name, one in addresses.items()}

    pieces = results.pieces
    whole = {"id": results.address(), "type": "AnnotationCollection"}
    contexts = [_context(piece) for piece, _ in pieces]
    return {
        "@context": "http://iiif.io/api/search/2/context.json",
        "id": results.address(results.number),
        "type": "AnnotationPage",
        **({"ignored": results.ignored} if results.ignored else {}),
        "partOf": whole | results.total(len(pieces)) | pages(results.ends),
        **pages(results.neighbours),
        "items": [_annotation_2(*one) for one in pieces],
        "annotations": [{"type": "AnnotationPage", "items": contexts}],
    }


def _annotation_2(piece: Piece, manifest: Json | None) -> Json:
    return {
        "id": piece.id,
        "type": "Annotation",
        "motivation": "supplementing",
        "body": as_body(piece.text),
        "target": {"id": piece.target, "partOf": manifest} if manifest else piece.target,
    }


def _context(piece: Piece) -> Json:
    quote = {"prefix": piece.before, "exact": piece.text, "suffix": piece.after}
    return {
        "id": f"{piece.id}/context",
        "type": "Annotation",
        "motivation": "contextualizing",
        "target": {
            "type": "SpecificResource",
            "source": piece.id,
            "selector": [{"type": "TextQuoteSelector", **quote}],
        },
    }


def version_1(results: Results) -> Json:
    ignored = {"ignored": results.ignored} if results.ignored else {}
    return {
        "@context": [
            "http://iiif.io/api/presentation/2/context.json",
            "http://iiif.io/api/search/1/context.json",
        ],
        "@id": results.address(results.number),
        "@type": "sc:AnnotationList",
        "within": {"@type": "sc:Layer"} | results.total(len(results.hits)) | results.ends | ignored,
        **results.neighbours,
        "resources": [_annotation_1(*one) for one in results.pieces],
        "hits": [
            {
                "@type": "search:Hit",
                "annotations": [piece.id for piece in hit.pieces],
                "before": without_markup(hit.pieces[0].before),
                "match": without_markup(" ".join(piece.text for piece in hit.pieces)),
                "after": without_markup(hit.pieces[-1].after),
            }
            for hit in results.hits
        ],
    }


def _annotation_1(piece: Piece, manifest: Json | None) -> Json:
    on: str | Json = piece.target
    if manifest:
        label = manifest["label"]["none"][0]
        on = {"@id": on, "within": {"@id": manifest["id"], "@type": "sc:Manifest", "label": label}}
    return {
        "@id": piece.id,
        "@type": "oa:Annotation",
        "motivation": "sc:painting",
        "resource": {"@type": "cnt:ContentAsText", "chars": without_markup(piece.text)},
        "on": on,
    }
