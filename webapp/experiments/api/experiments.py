from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.viewsets import BinMixin, CollectionViewSet
from webapp.experiments import actions
from webapp.experiments.kinds import Kind, all_kinds, kind_of, kinds_of
from webapp.experiments.models import Experiment
from webapp.runs.models import RunState
from webapp.ui.api import validated
from webapp.ui.exports import export_schema, table_response


class ExperimentSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(RunState.choices, source="run.state", read_only=True)
    error = serializers.CharField(source="run.error", read_only=True)

    class Meta:
        model = Experiment
        read_only_fields = ["analysis", "kind", "options", "run", "headline", "created_at"]
        fields = ["id", "name", "state", "error", *read_only_fields]


class ExperimentResultSerializer(ExperimentSerializer):
    result = serializers.JSONField(read_only=True, help_text="Empty until the run has finished.")

    class Meta(ExperimentSerializer.Meta):
        fields = [*ExperimentSerializer.Meta.fields, "result"]


class NewExperimentSerializer(serializers.Serializer):
    analysis = serializers.CharField()
    kind = serializers.CharField()
    options = serializers.DictField(default=dict, help_text="Those left out keep their defaults.")


class Experiments(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    BinMixin,
    CollectionViewSet,
):
    """A collection's experiments, newest first. The list leaves out their results."""

    queryset = Experiment.objects.select_related("run").defer("sample")
    filterset_fields = ["analysis", "kind"]

    def get_queryset(self) -> QuerySet[Experiment]:
        experiments = super().get_queryset()
        return experiments.defer("result") if self.action == "list" else experiments

    def get_serializer_class(self) -> type[ExperimentSerializer]:
        return ExperimentSerializer if self.action == "list" else ExperimentResultSerializer

    @extend_schema(request=NewExperimentSerializer, responses={202: ExperimentResultSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Start an experiment. Its `options` are named as the fields of its form on the site.

        The kinds for `genre` are `comparison`, `against-rest` (of a `target`), `subset` (of
        `genres`) and `clusters`. `pages` has `comparison`. `fields` has `comparison`, `scaling`
        and `sampling`, each of a `fragment_set`.
        """
        given = validated(NewExperimentSerializer, request)
        if not (kind := kinds_of(given["analysis"]).get(given["kind"])):
            known = ", ".join(f"{one.analysis} {one.key}" for one in all_kinds())
            raise InputError(f"There is no such analysis and kind. Choose from: {known}.")
        options = self._cleaned(kind, given["options"])
        experiment = actions.start_experiment(self.collection, kind, options, user_of(request))
        return Response(self.get_serializer(experiment).data, status.HTTP_202_ACCEPTED)

    def _cleaned(self, kind: Kind, options: dict[str, Any]) -> dict[str, Any]:
        blank = kind.form(collection=self.collection)
        if unknown := sorted(options.keys() - blank.fields.keys()):
            raise InputError(
                f"“{unknown[0]}” is no option. Choose from: {', '.join(blank.fields)}."
            )
        form = kind.form(collection=self.collection, data=blank.defaults() | options)
        if not form.is_valid():
            problems: Any = {name: list(errors) for name, errors in form.errors.items()}
            raise serializers.ValidationError({"options": problems})
        return form.cleaned_data

    def perform_update(self, serializer: Any) -> None:
        # Saving the whole row could undo the result that its run has just stored.
        self.get_queryset().filter(pk=serializer.instance.pk).update(**serializer.validated_data)
        serializer.instance.refresh_from_db()

    @export_schema
    @action(detail=True, url_path="export/<table_format:extension>", filter_backends=[])
    def export(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        """The result as a table."""
        experiment = self.get_object()
        if not experiment.result:
            raise InputError("This experiment has no result yet. Look at its run.")
        table = kind_of(experiment).table(experiment)
        return table_response(
            f"{table.title}-{experiment.pk}", extension, table.columns, table.rows
        )
