"""The rules of a blind labelling study, for pages and the API alike."""

from collections import defaultdict
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from engine.errors import InputError
from engine.learning.agreement import Agreement, measure_agreement
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.experiments.kinds import Scheme
from webapp.experiments.models import BlindAnswer, Participant, Specimen, Study

USUAL_SIZE = 50
MAX_SIZE = 1000
# Without it, a document that fits no choice would force a guess.
NONE_OF_THESE = "None of these"


@dataclass(frozen=True)
class Standing:
    """Where one person is in a study."""

    answered: int
    total: int
    has_finished: bool
    may_answer: bool


@transaction.atomic
def start_study(collection: Collection, scheme: Scheme, name: str, size: int) -> Study:
    """Draw the sample at random. It keeps the order of the draw, which tells nothing."""
    drawn = list(collection.documents.order_by("?").values_list("pk", flat=True)[:size])
    if not drawn:
        raise InputError("This collection has no documents to label. Upload some first.")
    choices = [*scheme.choices(collection).items(), (NONE_OF_THESE, NONE_OF_THESE)]
    study = collection.studies.create(analysis=scheme.analysis, name=name, choices=choices)
    Specimen.objects.bulk_create(
        Specimen(study=study, position=position, document_id=document_id)
        for position, document_id in enumerate(drawn, start=1)
    )
    return study


def specimens_for(study: Study, person: User) -> QuerySet[Specimen]:
    """The sample, each with this person's own `answer` or None."""
    own = BlindAnswer.objects.filter(specimen=OuterRef("pk"), participant__person=person)
    return study.sample.annotate(answer=Subquery(own.values("value")))


def unanswered(study: Study, person: User) -> QuerySet[Specimen]:
    own = BlindAnswer.objects.filter(participant__study=study, participant__person=person)
    return study.sample.exclude(pk__in=own.values("specimen"))


def standing_of(study: Study, person: User) -> Standing:
    total = study.sample.count()
    has_finished = study.participants.filter(person=person, has_finished=True).exists()
    answered = total - unanswered(study, person).count()
    return Standing(answered, total, has_finished, not (has_finished or study.is_closed))


def participants_of(study: Study) -> QuerySet[Participant]:
    people = study.participants.select_related("person").order_by("pk")
    return people.annotate(answered=Count("answers", filter=Q(answers__specimen__in=study.sample)))


@transaction.atomic
def give_answer(specimen: Specimen, person: User, value: str) -> None:
    participant = _still_answering(specimen.study, person)
    if value not in specimen.study.choice_names():
        raise InputError("That is not one of this study's choices. Pick one of them.")
    participant.answers.update_or_create(specimen=specimen, defaults={"value": value})


@transaction.atomic
def finish(study: Study, person: User) -> None:
    participant = _still_answering(study, person)
    if left := unanswered(study, person).count():
        raise InputError(f"Label every document before you finish: {left:,} still to go.")
    participant.has_finished = True
    participant.save(update_fields=["has_finished"])


def close(study: Study) -> None:
    """Take no more answers, so that everybody may see them. There is no way back."""
    study.is_closed = True
    study.save(update_fields=["is_closed"])


def _still_answering(study: Study, person: User) -> Participant:
    # The lock keeps an answer from slipping in after its giver has been shown the others'.
    if Study.objects.select_for_update().get(pk=study.pk).is_closed:
        raise InputError("This study is closed and takes no more answers.")
    participant, _ = study.participants.get_or_create(person=person)
    if participant.has_finished:
        raise InputError("You have finished this study, so your answers are final.")
    return participant


def revealed_answers(study: Study, person: User) -> QuerySet[BlindAnswer]:
    """The answers that are final, for someone who can no longer be swayed by them."""
    if standing_of(study, person).may_answer:
        raise PermissionDenied(
            "The answers are hidden until you have finished labelling or the study is closed."
        )
    answers = BlindAnswer.objects.filter(specimen__in=study.sample)
    final = answers if study.is_closed else answers.filter(participant__has_finished=True)
    return final.select_related("participant__person", "specimen__document")


def agreement_in(study: Study, person: User) -> Agreement:
    """Documents are named by their ids."""
    labellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for answer in revealed_answers(study, person):
        labellings[str(answer.specimen.document_id)][answer.participant.person.username] = (
            answer.value
        )
    return measure_agreement(labellings)
