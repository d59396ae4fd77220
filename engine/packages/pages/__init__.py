"""The checks of a delivery that look at its pages. `checks` is the way in."""
