"""The methods of the Olex-GA footnote paper, and their comparison with our own detector.

They say whether a page has footnotes, and outline nothing; a page of under three lines gets a no.
The paper names tables too, but gives no method for them. docs/methods.md lists our departures.
"""
