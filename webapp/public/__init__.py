"""All that a link's holder can ask for.

Records are read only through `records`, which leaves out paths and doubtful values. A column that a
harvested record begins to use must join the triggers that leave a `Touch`, or its changes get no
new datestamp. IIIF is written as plain dicts, since iiif-prezi3 needs an older Pillow.
"""
