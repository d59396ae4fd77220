"""Recipes to start from, as changes to the default, which is one clean page."""

from typing import Any

# Each list starts with the clean value. The others reach from what any engine should manage
# to what few do, so that a curve shows where this one gives way.
STANDARD_SWEEP: dict[str, Any] = {
    "sweep": True,
    "kinds": ("paragraphs", "characters", "syllables"),
    # Book type comes first. At 12 points even 75 dpi is enough, and the curve says little.
    "sizes": (10, 4, 6, 8, 12, 16),
    "columns": (1, 2),
    "dpis": (300, 75, 100, 150, 200, 400),
    "colour_modes": ("grey", "black-and-white"),
    "skews": (0, 2, 5, 10),
    "noises": (0, 5, 10, 20),
    "blurs": (0, 0.15, 0.3),
    "papers": ("white", "newsprint"),
    "faxes": ("none", "standard"),
    "angles": (0, 20, 40),
    "lightings": ("even", "uneven"),
    "skip_unprintable": True,
}
PRESETS: dict[str, dict[str, Any]] = {"standard": STANDARD_SWEEP, "clean": {}}
