"""Finds footnotes by scoring each line of each column as the top of the notes.

A footnote is a note at the foot of the page, even one carried over. Marginal notes, endnotes,
captions, catchwords and running footers are not. `spreads`, `columns` and `blocks` give the
candidates; `appearance`, `context` and `text_layer` measure them; `detector` takes the mean log
odds of boosted trees and a network; and `narrowing` and `fitting` trim the boxes. After any change
to the measures, rebuild typeset.npz with `python -m benchmarks.pages_typeset`.

A column needs two lines of text above its notes. Notes as large as the text, with no rule or raised
marker, can be missed, and so can very short ones. A table's own notes, a quotation or a digitiser's
credit at the foot can be taken for one. In a scan, the last of several spaced notes can be taken
for a running footer.

These measured no better, on one fold seed: copies of real notes without their rule or the text
above, learning only a page's true block, a logistic regression for the network, and a third network
of typeset pages alone.
"""

from engine.pages.footnotes.detector import Detector
from engine.pages.footnotes.features import Features, measure

__all__ = ["Detector", "Features", "measure"]
