"""The line editor, in which a person corrects one line's text beside its picture.

It stores nothing, and knows no analysis's models. To use it:

1. Give a line's picture an address of your own, which checks access and returns
   `pictures.line_response(sha256, index, box, turn)`.
2. Render `{% include "transcribing/editor.html" %}` with an `editor.LineEditor` named `editor`,
   and put `{% include "transcribing/head.html" %}` in the page's `head` block.
3. In the view that `action` names, validate `editor.LineForm(request.POST)`, store its `outcome`
   and `text`, and redirect to the next line. An API takes `editor.LineSerializer` for the same.

`engine.text.line_pictures.line_pngs` cuts many lines from one page, for export.
"""
