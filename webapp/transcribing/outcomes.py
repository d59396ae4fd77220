"""What a person can say of a line."""

from django.db import models


class Outcome(models.TextChoices):
    TEXT = "text", "Text"
    NOT_TEXT = "not_text", "Not text"
    UNREADABLE = "unreadable", "Cannot be read"
