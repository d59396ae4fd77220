"""The checks of a delivery that look at its pages. `checks` is the way in.

Each page is decoded once, as a `sight` that analyses may share, and reduced with its delivered text
to a look. A volume is judged from its looks alone, so one that is sent again costs only its changed
pages. Our own OCR never counts as delivered text. A lone image is held only to the requirements,
and a PDF document to nothing. Each check has its blind spots:

- No text: it applies once a tenth of the printed pages have text, and misses pages of a few words.
- Another page's text: without words' boxes it needs prose, in the lines of the print. Letters'
  shapes are known only for Latin and a little Cyrillic.
- Gaps: it misses a page lost before the first number, after the last, or in place of a plate, and
  reports blanks that were left out on purpose.
- Repeats: blank pages never count, and two tables with the same rows can pass for one page.
- Upside down: it misses plates and a volume that is wholly turned, and seeks no sideways page.
- Resolution, colour and format are what the file states, so grey that is stored as RGB is colour.
"""
