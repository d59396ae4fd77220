"""What the site calls in its sandboxes. Importing this loads no parser of fonts or PDFs."""

from engine.demo.contents import CARDS, Files


def documents() -> Files:
    from engine.demo.documents import make_documents

    return make_documents()


def delivery() -> Files:
    from engine.demo.delivery import make_delivery

    return make_delivery()


def business_cards() -> Files:
    from engine.demo.cards import make_cards

    return {CARDS: make_cards()}


def ocr_test() -> Files:
    from engine.demo.ocr_test import make_ocr_test

    return make_ocr_test()
