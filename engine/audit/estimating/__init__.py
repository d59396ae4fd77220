"""The model behind `estimator`: from words to evidence, to their errors, to a page's rate.

`words` cuts the page, `pages` finds its languages, `evidence` measures each word, `network` and
`rules` give it its errors, `model` corrects the total and adds a conformal range, and `judging` may
decline. A training page never sees the tallies of its own book. Truths are shown as outputs too, so
that old spelling is not learned as a sign of poor OCR.

A volume's pages miss in the same direction, so its error does not shrink as a mean of independent
pages' would. The first page in a language loads a lexicon of about 40 MB.
"""
