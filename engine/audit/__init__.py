"""Estimates how well pages were read where there is no ground truth, and proves it by sample.

`estimator` rates a page by its text, and `lost_lines` adds the print that the text does not cover.
That needs boxes that fit the rows; without them the rate rises only if the text is under 60% of the
print. Large headings, page numbers and lone words are never found lost, and Devanagari is counted
about 40% short. `readings` compares two readings. `sampling` draws the lines that people check, and
`verdicts` measures by them. Print that neither the text nor `lost_lines` has is not measured, nor
is the order of lines.
"""
