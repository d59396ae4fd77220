"""What the footnotes, tables and captions say: read, corrected, listed and searched.

`PageContents` is a page as it was read and corrected. It is deleted in the transaction that changes
the page's layer or regions, so a page with regions and no row is due. `Passage` rows serve lists
and searches; they are made anew with it, and their ids do not last.
"""
