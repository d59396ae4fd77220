"""Links, as their holders have them."""

from webapp.links.access import Holder
from webapp.links.making import make_link


def holder_of(collection, shows="pages", *, kind=None, expires=None, **target):
    """A new link's holder. `target` is at most one of `document`, `test_run` and `upload`.

    `.path("index")` is its base path, `.url(route, ...)` is what answers name, and `.link` the row.
    """
    ids = {field: getattr(thing, "pk", thing) for field, thing in target.items()}
    link = make_link(collection, shows, by=None, kind=kind, expires=expires, **ids)
    return Holder(link, link.secret, "http://testserver")
