"""A page's text: its one type, its sources, the choice among them, and its language."""
