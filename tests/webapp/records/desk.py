from collections import defaultdict

from lxml import html

from tests.generated import named
from webapp.records.labelling import settle
from webapp.records.models import DocumentRecord

JSON = "application/json"
SUGGESTED = {"title": "Tidcs", "authors": "Jane Doe", "language": "en"}


class Desk:
    """One analysed document, and the ways in which people see and change it."""

    def __init__(self, collection, client_of):
        self.client_of, self.home = client_of, collection.get_absolute_url()
        self.api, self.collection = f"/api/v1{self.home}", collection
        self.document = collection.documents.create(
            name="a.pdf", path="a.pdf", sha256="a", size_bytes=1, page_count=2
        )
        self.suggest(**SUGGESTED)

    def suggest(self, confidence=0.9, **texts):
        record, _ = DocumentRecord.objects.get_or_create(
            document=self.document, collection=self.collection, model="titles-1"
        )
        for name, text in texts.items():
            record.suggested[name] = {
                "text": text,
                "confidence": confidence,
                "page": 1,
                "boxes": [],
            }
        record.save()
        settle([record])

    def record(self):
        return self.client_of("viewer").get(f"{self.api}records/{self.document.pk}/").json()

    def open(self, name="reviewer", *, in_queue=False):
        """Gives the function that sends the record's form, with this typed into it."""
        client, page = self.client_of(name), f"{self.home}records/{self.document.pk}/"
        shown = [client.get(f"{self.home}review/records/" if in_queue else page)]

        def send(**typed):
            form = html.fromstring(shown[-1].text).xpath("//main//form")[-1]
            sent = defaultdict(list)
            for field, text in form.form_values():
                sent[field].append(text)
            shown.append(client.post(page, sent | typed))
            return shown[-1]

        send.page = html.fromstring(shown[0].text)
        return send

    def import_table(self, text):
        file = named("details.csv", text.encode())
        return self.client_of("editor").post(f"{self.api}documents/details/", {"file": file}).json()

    def import_records(self, content, name="records.csv", **options):
        file = named(name, content.encode() if isinstance(content, str) else content)
        address = f"{self.api}records/import/"
        return self.client_of("editor").post(address, {"file": file, **options}).json()

    def patch(self, **values):
        address = f"{self.api}records/{self.document.pk}/"
        return self.client_of("reviewer").patch(address, values, JSON).json()

    def export(self, path):
        return self.client_of("viewer").get(f"{self.api}records/{path}").getvalue().decode()

    def values(self, *names):
        return tuple(map(self.record().get, names))

    def undo(self, change):
        self.client_of("editor").post(f"{self.api}label-changes/{change.pk}/undo/")

    def years(self):
        """As the record, the document and a search have it."""
        viewer, year = self.client_of("viewer"), self.record()["year"]
        listed = viewer.get(f"{self.api}documents/", {"q": year}).json()["results"]
        return year, *(one["year"] for one in listed)
