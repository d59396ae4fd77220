"""OAI-PMH 2.0 on oaipmh's server, made as strict as the protocol and given tokens of our own."""

import re
from typing import Any

from django.core.signing import BadSignature, Signer
from django.http import QueryDict
from lxml import etree
from oaipmh import error
from oaipmh.common import getMethodForVerb
from oaipmh.datestamp import datestamp_to_datetime, datetime_to_datestamp
from oaipmh.metadata import MetadataRegistry
from oaipmh.server import ServerBase, nsoai

from engine.catalogue.description import Description
from engine.catalogue.markup import Element
from webapp.links.access import Holder
from webapp.public.harvesting.provider import FORMATS, Provider

LISTS = ("ListIdentifiers", "ListRecords")
VERBS = ("Identify", "ListMetadataFormats", "ListSets", "GetRecord", *LISTS)
TOKEN = "resumptionToken"
DATES = ("from_", "until")

# As the protocol's schema has them. A response repeats its arguments, and must still be valid.
_NAME = r"[A-Za-z0-9_.!~*'()-]+"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?"
SYNTAX = {
    "verb": _NAME,
    "identifier": r"([A-Za-z0-9_.!~*'();/?:@&=+$,-]|%[0-9A-Fa-f]{2})+",
    "metadataPrefix": _NAME,
    "set": rf"{_NAME}(:{_NAME})*",
    "from": _DATE,
    "until": _DATE,
    TOKEN: r"[ -~]+",
}


class Server(ServerBase):
    """For one request."""

    def __init__(self, holder: Holder, arguments: QueryDict) -> None:
        self._arguments = arguments
        self._provider = Provider(holder)
        verb = arguments.get("verb")
        self._signer = Signer(salt=f"oai {holder.link.pk} {verb!a}", sep=".")
        self._date = self._provider.catch_up(begins_list=verb in LISTS and TOKEN not in arguments)
        self._metadata: list[tuple[Element, Description]] = []
        writers = MetadataRegistry()
        for prefix in FORMATS:
            writers.registerWriter(prefix, lambda *place: self._metadata.append(place))
        super().__init__(self._provider, writers)

    def answer(self) -> bytes:
        try:
            _check_syntax(self._arguments)
        except error.ErrorBase as refusal:
            return self.handleException({}, (None, refusal, None))
        return self.handleRequest(self._arguments.dict())

    def handleVerb(self, verb: str, kw: dict[str, Any]) -> bytes:
        asked = self._resumed(kw[TOKEN]) if TOKEN in kw else kw
        if all(name in asked for name in DATES) and asked["from_"] > asked["until"]:
            raise error.BadArgumentError("“from” is later than “until”.")
        if asked.get("metadataPrefix") not in (None, *FORMATS):
            raise error.CannotDisseminateFormatError(f"The formats are {', '.join(FORMATS)}.")
        root = getMethodForVerb(self._tree_server, verb)(**asked).getroot()
        token = root.find(f"*/{nsoai(TOKEN)}")
        if token is not None and token.text:
            token.text = self._token(asked | {"after": token.text})
        if self._metadata:
            self._write_metadata(root, asked["metadataPrefix"])
        return self._finished(root, self._arguments.dict())

    def handleException(self, kw: dict[str, Any], exc_info: tuple) -> bytes:
        root = self._tree_server.handleException(refusal := exc_info[1]).getroot()
        is_malformed = isinstance(refusal, error.BadVerbError | error.BadArgumentError)
        return self._finished(root, {} if is_malformed else self._arguments.dict())

    def _token(self, asked: dict[str, Any]) -> str:
        dates = {name: datetime_to_datestamp(asked[name]) for name in DATES if name in asked}
        return self._signer.sign_object(asked | dates)

    def _resumed(self, token: str) -> dict[str, Any]:
        try:
            asked = self._signer.unsign_object(token)
        except BadSignature:
            raise error.BadResumptionTokenError(
                "This token was not given out for this verb at this address."
            ) from None
        return asked | {name: datestamp_to_datetime(asked[name]) for name in DATES if name in asked}

    def _write_metadata(self, root: Element, prefix: str) -> None:
        places, descriptions = zip(*self._metadata, strict=True)
        _, standard = FORMATS[prefix]
        written = standard.chunks(descriptions)
        # Each record must declare `xsi` itself, which lxml leaves out below a root that does.
        attributes = dict(root.attrib)
        root.attrib.clear()
        etree.cleanup_namespaces(root)
        for place, record in zip(places, list(etree.fromstring(b"".join(written))), strict=True):
            place.append(record)
        root.attrib.update(attributes)

    def _finished(self, root: Element, arguments: dict[str, Any]) -> bytes:
        """oaipmh gives this machine's time, and the arguments as it has rewritten them."""
        date, request = root[:2]
        date.text = datetime_to_datestamp(self._date)
        request.attrib.clear()
        request.attrib.update(arguments)
        return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _check_syntax(arguments: QueryDict) -> None:
    """oaipmh checks which arguments go with which verb."""
    verbs = arguments.getlist("verb")
    if len(verbs) != 1 or verbs[0] not in VERBS:
        raise error.BadVerbError(f"Give one verb of {', '.join(VERBS)}.")
    for name, values in arguments.lists():
        if name not in SYNTAX:
            raise error.BadArgumentError(f"There is no argument {name[:50]!a}.")
        if len(values) > 1:
            raise error.BadArgumentError(f"“{name}” is repeated.")
        if not re.fullmatch(SYNTAX[name], values[0]):
            raise error.BadArgumentError(f"The value of “{name}” has an illegal syntax.")
