"""A page's forms, read and sent as a browser would."""

from dataclasses import dataclass
from urllib.parse import urljoin

from lxml import html


@dataclass(frozen=True)
class Form:
    action: str
    # By name, the list of values that the untouched form sends.
    values: dict

    def send(self, client, follow=False, **changes):
        return client.post(self.action, self.values | changes, follow=follow)


def form_of(element, address, button=None):
    values = {}
    for name, value in element.form_values():
        # A browser drops the line break that opens a text area.
        values.setdefault(name, []).append(value.removeprefix("\n"))
    if button is not None and button.get("name"):
        values.setdefault(button.get("name"), []).append(button.get("value", ""))
    return Form(urljoin(address, element.get("action", "")), values)


def form_in(text, address, label):
    """The first form with a button of this label."""
    for element in html.fromstring(text).xpath("//form[@method='post']"):
        for button in element.xpath(".//button[normalize-space() = $label]", label=label):
            return form_of(element, address, button)
    raise AssertionError(f"{address} has no button “{label}”")


def open_form(client, address, label):
    page = client.get(address, follow=True)
    return form_in(page.text, page.wsgi_request.get_full_path(), label)
