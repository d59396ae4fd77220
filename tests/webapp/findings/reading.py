"""What a person sees of a page."""

from lxml import html


def part(client, address, id="content"):
    return html.fromstring(client.get(address).text).get_element_by_id(id)


def words(element):
    return " ".join(element.text_content().split())


def link(element, label):
    return next(one.get("href") for one in element.iter("a") if words(one).startswith(label))
