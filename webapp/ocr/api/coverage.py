"""What a test set lacks."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.ocr.rendering.records import coverage_record
from webapp.ocr.api.sets import InTestSet
from webapp.ocr.coverage import coverage_of_set
from webapp.ocr.models import TruthPage
from webapp.ui.api import Router


class TestSetCoverage(InTestSet):
    queryset = TruthPage.objects.all()

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def coverage(self, request: Request, **_: Any) -> Response:
        """The strategy's conditions and the script's characters that the set has and lacks."""
        return Response(coverage_record(coverage_of_set(self.test_set)))


router = Router()
router.register("test-sets/<int:test_set_id>", TestSetCoverage, "truth")
