"""Finds footnotes, tables and illustrations on printed pages, and reads what they say.

Every detector sees the same `view`: grey, at most 1,400 pixels long, levelled, upright and dark on
light. Its boxes are turned back to the page as it is shown. A page with only a few words, or mostly
a picture, is not turned, and mirror images are not corrected. Tone, resolution and file format are
never measured.

Each detector proposes candidates, measures them and scores them. It is the mean of one scorer for
each fold by book, and its sigmoid and threshold come from the books that each scorer has not seen.
A PDF page is learned with its type and without, so that having type is no cue in itself. Typeset
pages add to training, and never calibrate or test.
"""
