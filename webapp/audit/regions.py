"""Divides pages' estimated errors among their body text, footnotes and tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from engine.audit.estimates import Estimate
from engine.text.layer import Layer
from webapp.audit.models import PageQuality
from webapp.pages.models import PageResult, Region

BODY = "body"
REGIONS = {BODY: "Body text", "footnote": "Footnotes", "table": "Tables"}
REGION_FIELDS = [f"{key}_{count}" for key in REGIONS for count in ("characters", "errors")]


def divide(qualities: Sequence[PageQuality], layers: Mapping[int, Layer]) -> None:
    """Sets their fields, by the regions that the pages now have. `layers` are by page."""
    results = PageResult.objects.in_bulk([one.pk for one in qualities])
    for quality in qualities:
        counts: Mapping[str, float] = {}
        # Where nobody has looked for footnotes, nothing is known to be body text.
        if quality.cer is not None and (result := results.get(quality.pk)):
            regions = [one for one in result.regions if one.kind in REGIONS]
            counts = _counts(quality.estimate, layers[quality.pk], regions)
        for name in REGION_FIELDS:
            setattr(quality, name, counts.get(name, 0))
        quality.is_divided = True


def _counts(estimate: Estimate, layer: Layer, regions: Sequence[Region]) -> dict[str, float]:
    lines = [
        *((line.box, *one[:2]) for line, one in zip(layer.lines, estimate.lines, strict=True)),
        *((one.box, one.characters, one.characters) for one in estimate.lost),
    ]
    counts: dict[str, float] = defaultdict(int)
    for box, characters, errors in lines:
        if box is None and regions:
            continue
        key = next((one.kind for one in regions if box and one.box.holds(box)), BODY)
        counts[f"{key}_characters"] += characters
        counts[f"{key}_errors"] += errors
    return counts
