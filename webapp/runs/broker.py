"""The queue's messages: each says "advance this run", and losing one loses nothing."""

import time

from django import db
from django.db.models import Count
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.tasks import async_task

ADVANCE = "webapp.runs.worker.advance"


class RunBroker(ORM):
    """Delivers each message once, oldest first, whichever run's key it has.

    django-q2 would repeat a message whose worker died, for ever. Here the supervisor sends
    new messages for as long as the run has work, and the item counts its own attempts.
    """

    def dequeue(self) -> list[tuple[None, str]]:
        try:
            messages = self.get_connection()
            if oldest := messages.order_by("id").first():
                taken, _ = messages.filter(pk=oldest.pk).delete()
                return [(None, oldest.payload)] if taken else []
        except db.OperationalError:
            # Raising would end the cluster and the work under way. The supervisor reports it.
            db.connection.close()
        time.sleep(Conf.POLL)
        return []


def send_message(run_id: int) -> None:
    async_task(ADVANCE, run_id, broker=RunBroker(list_key=str(run_id)))


def waiting_messages() -> dict[int, int]:
    """For each run, how many of its messages no worker has taken yet."""
    counts = OrmQ.objects.values_list("key").annotate(Count("id")).order_by()
    return {int(key): count for key, count in counts}
