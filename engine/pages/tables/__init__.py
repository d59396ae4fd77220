"""Finds tables: proposes regions from rules and gutters, measures them and scores them.

A table is data in rows and columns, ruled or not. Contents pages, indexes, reference lists,
formulae and figures are not. `rules`, `cells` and `gutters` lead to `proposals`, and `features`
gathers their measures, which are taken of all the `proposed` regions at once. One network scores
each region, and a second picks, of those on one place, the one that outlines a whole table.

It can miss a short account in the text's own type, and a page of names and small numbers. Pale
rules and shading count only where there is a text layer. Close tables may share a box, and one with
wide blanks may get several. Priced catalogues, lists in columns, formulae, listings and letterheads
cause most false alarms. Captions are known in English, and some in German, French, Italian and
Spanish.

These measured no better: boosted or extremely randomised trees, leaving out the made-up pages or
doubling their weight, a forest to pick the outline, and choosing the best set of boxes rather than
the best box first.
"""
