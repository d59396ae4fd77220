from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from webapp.accounts.models import user_of
from webapp.demo.demos import State, demo_of, start_demo


class DemoSerializer(serializers.Serializer):
    collection = serializers.IntegerField(source="collection.pk", allow_null=True)
    state = serializers.ChoiceField(State.choices, allow_null=True)


class DemoView(APIView):
    @extend_schema(responses=DemoSerializer)
    def get(self, request: Request) -> Response:
        """Your demo's collection and state. Both are null if you have none."""
        return Response(DemoSerializer(demo_of(user_of(request)) or {}).data)

    @extend_schema(request=None, responses={status.HTTP_202_ACCEPTED: DemoSerializer})
    def post(self, request: Request) -> Response:
        """Make a collection of samples and analyse it, unless you have one."""
        demo = start_demo(user_of(request))
        return Response(DemoSerializer(demo).data, status.HTTP_202_ACCEPTED)


urlpatterns = [path("demo/", DemoView.as_view(), name="demo")]
