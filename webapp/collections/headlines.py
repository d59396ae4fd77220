"""The counts at the head of a collection's overview, each of which leads to its list."""

from dataclasses import dataclass

from django.db.models import TextChoices
from django.urls import reverse

from webapp.collections.models import Collection, Role
from webapp.ui.templatetags.ui import counted


class Topic(TextChoices):
    HOLDS = "holds", "Holds"
    RUNNING = "running", "Running"
    FAILED = "failed", "Failed"
    REVIEW = "review", "To review"


@dataclass(frozen=True)
class Headline:
    topic: Topic
    # Names it in the API.
    key: str
    count: int
    # What is counted, as `counted` takes it.
    noun: str
    url: str
    # For what awaits review: what there is to do, where to work through it, and who may.
    advice: str = ""
    queue_url: str = ""
    queue_role: Role = Role.REVIEWER

    @property
    def text(self) -> str:
        return counted(self.count, self.noun)


def to_review(
    collection: Collection, key: str, count: int, noun: str, advice: str, **query: str
) -> Headline:
    """For the section `key`, whose list shows them when it is given the `query`."""
    url = reverse(f"{key}:index", args=[collection.pk], query=query)
    queue_url = reverse("labels:queue", args=[collection.pk, key])
    return Headline(Topic.REVIEW, key, count, noun, url, advice, queue_url)
