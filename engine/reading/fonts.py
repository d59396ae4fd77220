"""The fonts that come with PyMuPDF: one for each script, from Noto and Droid."""


def font_for(script: str) -> bytes:
    """An OpenType file, for a script by its name in Unicode."""
    # The web process imports this module only to name the function.
    import pymupdf

    return pymupdf.Font(script=getattr(pymupdf.mupdf, f"UCDN_SCRIPT_{script.upper()}")).buffer
