"""Pools the signs of what is set like a table but is none. Each alone is too rare to be learned."""

from collections.abc import Mapping

import numpy as np

NAME = "lookalike"
# A running footer starts within this share of the page from its foot.
FOOTER_DEPTH = 0.13


def measure_lookalike(measures: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each region, from 0 to 1: the strongest sign, unless a table's caption is near."""
    is_unruled = (measures["inner_level_edges"] == 0) & (measures["edged_grid"] == 0)
    contents = measures["rising_numbers"] * np.minimum(
        1, 2 * (measures["leaders"] + measures["sections"] + measures["list_heading"])
    )
    code_or_formulae = np.maximum(measures["fixed_width"], measures["maths"])
    has_amounts = np.minimum(1, 4 * measures["amounts"])
    unruled = np.maximum(code_or_formulae, measures["set_by_column"]) * (1 - has_amounts)
    is_footer = measures["from_foot"] < FOOTER_DEPTH
    strongest = np.max([contents, is_unruled * unruled, is_footer], axis=0)
    return strongest * (1 - measures["table_caption"]) * measures["has_text"]
