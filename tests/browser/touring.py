"""Shows many screens in one page of a browser, without paying for a full load of each."""

from lxml import html

SWAP_BODY = """(source) => {
    document.body = new DOMParser().parseFromString(source, "text/html").body;
    document.dispatchEvent(new Event("htmx:afterSwap"));
}"""


def tour(page, urls):
    """Yields each url while its screen is shown, except those that only repeat others' markup.

    Of screens with the same scripts and styles, the first is loaded and the rest replace its body.
    """
    groups, seen = {}, set()
    for url in urls:
        answer = page.request.get(url)
        assert answer.ok, url
        tree = html.fromstring(source := answer.text())
        if not (markup := _markup_of(tree)) <= seen:
            seen |= markup
            has_own = tree.xpath("//body//script | //body//link")
            assets = url if has_own else tuple(tree.xpath("//script/@src | //link/@href"))
            groups.setdefault(assets, []).append((url, source))
    for (first, _), *others in groups.values():
        page.goto(first)
        yield first
        for url, source in others:
            page.evaluate(SWAP_BODY, source)
            yield url


def _markup_of(tree):
    """The kinds of element in a page, whatever their words."""
    return {
        (one.getparent().tag, one.tag, one.get("class"), one.get("type"), *sorted(one.attrib))
        for one in tree.iterfind(".//*")
    }


def drop(page, *paths):
    """A real drop from the desktop, folders included."""
    zone = page.locator("[data-dropzone]").bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        where = {"x": zone["x"] + 20, "y": zone["y"] + 20}
        session.send("Input.dispatchDragEvent", {"type": step, "data": data, **where})
