"""A harvester that remembers when it last came, and what it reads in an answer."""

from django.test import Client
from lxml import etree

from webapp.links.access import Holder
from webapp.links.models import Link

SPACES = {"o": "http://www.openarchives.org/OAI/2.0/"}


class Harvester:
    def __init__(self, collection):
        link = Link.objects.create(collection=collection, shows="records")
        self.holder = Holder(link, link.secret, "http://testserver")
        self.address, self.client = self.holder.url("oai"), Client(enforce_csrf_checks=True)
        self.since = {}

    def ask(self, verb, **arguments):
        return etree.fromstring(self.client.get(self.address, {"verb": verb} | arguments).content)

    def pages(self, verb="ListIdentifiers", **arguments):
        yield (page := self.ask(verb, metadataPrefix="oai_dc", **arguments))
        while token := one(page, "resumptionToken"):
            yield (page := self.ask(verb, resumptionToken=token))

    def news(self, **selection):
        """The headers since this selection was last harvested."""
        since = self.since.get(key := str(selection), {})
        pages = list(self.pages(**selection, **since))
        self.since[key] = {"from": one(pages[0], "responseDate")}
        return headers(*pages)


def one(tree, name):
    return tree.findtext(f".//o:{name}", namespaces=SPACES)


def headers(*pages):
    """By identifier: its sets, and “deleted” if it is."""
    return {
        one(header, "identifier"): header.xpath("o:setSpec/text() | @status", namespaces=SPACES)
        for page in pages
        for header in page.iterfind(".//o:header", SPACES)
    }
