"""OAI-PMH as a protocol: its verbs, formats and errors."""

from urllib.parse import urlencode

import pytest
import requests
from lxml import etree
from sickle import Sickle

from tests import schemas
from tests.webapp.public.harvester import SPACES, Harvester, one
from webapp.collections import bin
from webapp.collections.models import Collection
from webapp.genre.schemes import edit_own_genres
from webapp.public.harvesting import provider

FORM = "application/x-www-form-urlencoded"


def test_sickle_harvests_it_all_and_then_just_a_change_and_a_deletion(
    oai, add, review, monkeypatch, client_of, collection
):
    def send(adapter, request, **_):
        answer = oai.client.generic(request.method, request.url, request.body or "", FORM)
        response = requests.Response()
        response.status_code, response._content = answer.status_code, answer.content
        return response

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    monkeypatch.setattr(provider, "PAGE", 2)
    documents = [add(f"<{n}>\x0b&.pdf") for n in range(4)] + [add("unsure", needs_review=True)]
    ids = [document.uuid.urn for document in documents]
    add("another's", into=Collection.objects.create(name="Other"))
    sickle = Sickle(oai.address, http_method="POST")

    assert (sickle.Identify().deletedRecord, sickle.Identify().baseURL) == (
        "persistent",
        oai.address,
    )
    prefixes = [format.metadataPrefix for format in sickle.ListMetadataFormats()]
    assert prefixes == ["oai_dc", "mods", "marcxml"]
    assert ("thesis", "Thesis") in [(one.setSpec, one.setName) for one in sickle.ListSets()]
    for prefix in prefixes:
        records = list(harvest := sickle.ListRecords(metadataPrefix=prefix))
        assert sorted(record.header.identifier for record in records) == sorted(ids)
        assert all(record.header.identifier[9:] in str(record.metadata) for record in records)
        assert "private/" not in "".join(record.raw for record in records)
        last = harvest.oai_response
        assert one(last.xml, "resumptionToken") == ""
        assert last.raw.count("xmlns:xsi") == 2
    theses = sickle.ListIdentifiers(metadataPrefix="mods", set="thesis")
    assert sorted(header.identifier for header in theses) == sorted(ids[:4])

    review("records", documents[1], {"title": "Tides"})
    bin.delete(documents[2], by=None)
    news = sickle.ListRecords(metadataPrefix="oai_dc", **{"from": one(last.xml, "responseDate")})
    deleted, changed = sorted(news, key=lambda record: not record.deleted)
    assert (changed.header.identifier, changed.metadata["title"]) == (ids[1], ["Tides"])
    assert (deleted.header.identifier, deleted.deleted) == (ids[2], True)
    assert sickle.GetRecord(identifier=ids[2], metadataPrefix="mods").deleted
    api = f"/api/v1{collection.get_absolute_url()}documents/{documents[1].pk}/"
    assert client_of("viewer").get(api).json()["changed_at"][:19] == changed.header.datestamp[:19]


@pytest.fixture
def requests_and_errors(oai, clock, add, collection, monkeypatch):
    monkeypatch.setattr(provider, "PAGE", 1)
    urn, _ = add("a\x01<").uuid.urn, bin.delete(add("b"), by=None)
    foreign = add("c", into=Collection.objects.create(name="Other")).uuid.urn
    Collection.objects.update(name="Harbour\x01 <papers>")
    edit_own_genres(collection, {}, ["Ships’ logs: 1/2", "पत्र"], None)
    add("d")
    token = one(next(oai.pages()), "resumptionToken")
    others = one(next(Harvester(collection).pages()), "resumptionToken")
    stamp = one(next(oai.pages()), "datestamp")
    listing, record = "verb=ListRecords&metadataPrefix=oai_dc", "verb=GetRecord&metadataPrefix=mods"
    by_error = {
        None: [
            *("verb=Identify", "verb=ListSets", f"{record}&identifier={urn}", listing),
            f"verb=ListMetadataFormats&identifier={urn}",
            f"verb=ListIdentifiers&resumptionToken={token}",
            f"{listing}&from={stamp}&until={stamp}",
            f"{listing}&from={stamp[:10]}&until={stamp[:10]}",
            f"{listing}&from=0001-01-01&until=9999-12-31",
        ],
        "badVerb": [
            *("", "verb=", "verb=%00", "verb=identify", "verb=Identify&verb=Identify"),
            f"verb=GetMetadata&metadataPrefix=mods&identifier={urn}",
        ],
        "badArgument": [
            *("verb=ListRecords", record, "verb=Identify&set=a", "verb=Identify&%01%ff=a"),
            *(f"{record}&identifier={bad}" for bad in ("", "%00", "a%22b", "%25", "%EF%BF%BF")),
            *(f"{listing}&{bad}" for bad in ("metadataPrefix=mods", "set=", "set=a%20b", "set=a:")),
            *(f"{listing}&{bad}=2020-01-01" for bad in ("from_", "after", "resumptionToken")),
            *(f"{listing}&until={bad}" for bad in ("2020", "2020-1-1", "2021-02-29", "0000-01-01")),
            *(f"{listing}&from=2020-01-01T{bad}" for bad in ("", "00:00:00", "25:00:00Z")),
            f"{listing}&from=2020-01-01%0A",
            f"{listing}&from=2020-01-01T00:00:00.5Z",
            f"{listing}&from=2020-01-02&until=2020-01-01",
            f"{listing}&from=2020-01-01&until=2030-01-01T00:00:00Z",
        ],
        "badResumptionToken": [
            f"verb={verb}&{urlencode({'resumptionToken': bad})}"
            for verb, bad in [
                *(("ListIdentifiers", bad) for bad in ("junk", '<">', token[1:], others)),
                ("ListRecords", token),
                ("ListSets", token),
            ]
        ],
        "cannotDisseminateFormat": [
            "verb=ListIdentifiers&metadataPrefix=dc&set=map",
            f"verb=GetRecord&metadataPrefix=marc&identifier={urn}",
        ],
        "idDoesNotExist": [
            *(f"{record}&identifier={bad}" for bad in ("oai:x:1", foreign, urn[9:])),
            f"verb=ListMetadataFormats&identifier={foreign}",
        ],
        "noRecordsMatch": [f"{listing}&{none}" for none in ("until=2001-01-01", "set=a:b")],
    }
    return [(query, code) for code, queries in by_error.items() for query in queries]


def test_each_request_gets_its_answer_or_the_protocols_error(oai, requests_and_errors):
    for query, code in requests_and_errors:
        response = oai.client.post(oai.address, query, FORM)
        assert (response.status_code, response["Content-Type"][:8]) == (200, "text/xml"), query
        tree = etree.fromstring(response.content)
        assert tree.xpath("o:error/@code", namespaces=SPACES) == [code] * bool(code), query
        repeated = dict(tree[1].attrib)
        is_malformed = code in ("badVerb", "badArgument")
        assert urlencode(repeated, safe=":") == ("" if is_malformed else query), query
    assert one(oai.ask("Identify"), "adminEmail") == "nobody@example.invalid"


def test_every_answer_is_valid(oai, requests_and_errors):
    protocol = schemas.oai_pmh_schema()
    formats = {"dc": schemas.oai_dc_schema(), "mods": schemas.mods_schema()}
    for query, _ in requests_and_errors:
        tree = etree.fromstring(oai.client.get(f"{oai.address}?{query}").content)
        for metadata in tree.findall(".//o:metadata", SPACES):
            (record,) = metadata
            formats[etree.QName(record).localname].assertValid(record)
            metadata.getparent().remove(metadata)
        protocol.assertValid(tree)
