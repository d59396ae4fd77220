"""What a document is called in what goes to a vendor."""

from django.db.models import TextField, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Coalesce


def given_title(record: str) -> Coalesce:
    """From a person or an import, never a guess. `record` is the lookup of a document's record."""
    said = (KeyTextTransform("title", f"{record}__{source}") for source in ("reviewed", "imported"))
    return Coalesce(*said, Value(""), output_field=TextField())
