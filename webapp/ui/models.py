from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

ANSWER_LIFE = timedelta(hours=1)


class Submission(models.Model):
    """A form that was sent and changed something. See `submissions.py`."""

    key = models.CharField(primary_key=True, max_length=64)
    sent_at = models.DateTimeField(default=timezone.now)
    # Of the answer. None if the request failed or died after it had changed something.
    status = models.PositiveSmallIntegerField(null=True)
    sealed_answer = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.key

    @classmethod
    def forget_old(cls) -> None:
        now = timezone.now()
        # As long as a login lasts: the next one makes the CSRF tokens of open pages void.
        cls.objects.filter(
            sent_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)
        ).delete()
        answered = cls.objects.filter(sealed_answer__isnull=False)
        answered.filter(sent_at__lt=now - ANSWER_LIFE).update(sealed_answer=None)
