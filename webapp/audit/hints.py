"""What an estimate can tell whoever reads its page, or makes ground truth of it."""

from engine.text.hints import Hints
from webapp.audit.models import PageQuality


def hints_for(layer_id: int) -> Hints | None:
    if not (quality := PageQuality.objects.filter(layer=layer_id).first()):
        return None
    estimate = quality.estimate
    # A page that could not be judged has no doubts, but its engine may have had some.
    doubts = [] if estimate.cer is None else [line.doubts for line in estimate.lines]
    return Hints(doubts, [line.box for line in estimate.lost], estimate.language)
