"""The paper's contextual classifier: a label carries to its folder, series and template.

A tie joins an unlabelled document to a labelled one, and multiplies the odds of that one's genre;
for each genre only the strongest counts. Ties grow with the likeness of templates and the purity of
a series, which is a group, a folder, or a file name without its numbers. A document follows a label
that doubles the odds and takes them past 50%. A stray in a pure folder can be misled, and ties by
name are unmeasured.

Fit weights.json anew, with `benchmarks/genre_context.py --fit`, whenever the shipped model changes.
"""
