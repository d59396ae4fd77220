"""Tells a document's genre from its image, style and language, after Kim and Ross.

`sampling` picks the pages, `features` measures them, each of the `views` scores every genre, and
`blend` joins the scores. Cues start from the weights in knowledge/cues.toml, so a genre is known
even where few files show it. Words and style are learned only in a language that a fifth of the
training texts are in, which for the shipped model is English.

A confident answer still needs review if its cues are weak, since a genre that we lack often looks
so. A scan with no text is held to 50%, and so is a language with no phrases unless the other
evidence reaches 90%.
"""
