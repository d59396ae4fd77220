from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce, Greatest
from rest_framework import serializers

from webapp.documents.analyses import Column
from webapp.parts import Part
from webapp.public.harvesting import stamping
from webapp.public.models import Entry

_stamps = Entry.objects.filter(document_id=OuterRef("pk")).values("changed_at")[:1]

HARVESTING = Part(
    columns=[
        Column(
            "changed_at",
            "Last changed",
            Greatest(
                Coalesce(Subquery(_stamps), "created_at"), Coalesce("revised_at", "created_at")
            ),
            serializers.DateTimeField(
                read_only=True,
                help_text="Of anything that is handed on. It follows a record's change shortly.",
            ),
            is_on_pages=False,
        )
    ],
    checks=[stamping.stamp_what_is_touched],
    chores=[stamping.forget_stray_touches],
)
