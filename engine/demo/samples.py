"""What the site calls in its sandboxes. Importing this loads no parser of fonts or PDFs."""

# Contents by name.
Files = dict[str, bytes]

SEED = 1868
OLD_VOLUME = "history-of-the-harbour-1868.pdf"
CARDS = "Business cards.csv"
TRUTH = "truth.zip"
# The name of each version's output, the older first.
OUTPUTS = {"1.0": "output-1.0.zip", "2.0": "output-2.0.zip"}


def documents() -> Files:
    from engine.demo.documents import make_documents

    return make_documents()


def business_cards() -> Files:
    from engine.demo.cards import make_cards

    return {CARDS: make_cards()}


def ocr_test() -> Files:
    from engine.demo.ocr_test import make_ocr_test

    return make_ocr_test()
