"""The ways in which printers and engines write one and the same letter or hyphen."""

HISTORICAL_FORMS = {
    **{"ſ": "s", "ꝛ": "r", "⸗": "-", "ĳ": "ij", "Ĳ": "IJ"},
    **{"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"},
    **{"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"},
    # The small e above a vowel, which became the umlaut.
    "\u0364": "\u0308",
    # The private-use code points that MUFI and IMPACT give to ligatures and to those vowels.
    **{"\ueada": "st", "\ueba2": "si", "\ueba3": "sl", "\ueba6": "ss", "\ueba7": "ssi"},
    **{"\ueec4": "ck", "\ueec5": "ct", "\ueedc": "tz", "\uf4f9": "ll", "\uf502": "ch"},
    **{"\ue42c": "ä", "\ue644": "ö", "\ue72b": "ü"},
}
TO_MODERN_FORMS = str.maketrans(HISTORICAL_FORMS)
# Patterns are compiled when first used, since most runs fold nothing.
HYPHEN = r"[-\u2010\u2011\u00ad¬⸗=]"
LINE_END_HYPHEN = r"(?<=[\p{L}\p{M}\p{Co}])" + HYPHEN + r"\n(?=[\p{L}\p{Co}])|\u00ad"
