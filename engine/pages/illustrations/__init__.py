"""Finds pictures, plates, maps, charts and diagrams.

Photographs, engravings and drawings count too. Printers' ornaments and devices, initials, logos,
stamps, formulae, music and tables do not. A box holds the labels and leaves out the caption.
`sketch` leads to `proposals`, which `looks`, `setting` and `wording` measure and `detector` scores.

Large headpieces and devices cause most false alarms in scans, and logos and mastheads in PDFs.
Diagrams that are mostly words or straight lines can be missed, and nothing under 0.5% of the page
is sought. A figure in parts is often divided otherwise than in its label, so F1 box by box is only
about 70%.
"""
