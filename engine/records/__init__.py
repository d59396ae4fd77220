"""Suggests a catalogue record: a title, authors and what else a document states.

`front` reads the pages, `reading` gathers each field's candidates, `choosing` picks among them by
the `SIGNS` that stand beside the code that measures them, and `calibration` gives the confidence.
Values that rules find get 0.9 in their plain forms and otherwise 0.7, under the 0.8 that spares
review. Nothing learned uses the genre, though a few rules do, and the file's name and metadata are
ignored.

Every file of languages/ is tried on every document, so a bilingual one needs no setting. After
changing a phrase, raise `EXTRACTOR_VERSION` and rebuild the model.
"""
