"""Make test data: the form, the preview, the progress, and scans of the printed sheets."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from engine.errors import InputError
from engine.ocr.conditions import condition_label, value_label
from engine.ocr.synthesis.presets import PRESETS
from engine.ocr.synthesis.recipe import RANGES, Recipe
from engine.sandbox import SandboxError
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.engines import available_engines
from webapp.ocr.models import Synthesis
from webapp.ocr.synthesis import drafting, ordering
from webapp.ocr.synthesis.forms import LABELS, RecipeForm, ScansForm
from webapp.ui.forms import bound, refusal_as_message, refusal_on


def find_synthesis(collection: Collection, synthesis_id: int) -> Synthesis:
    return get_object_or_404(collection.syntheses, pk=synthesis_id)


@collection_view(Role.EDITOR)
def new(
    request: HttpRequest, collection: Collection, synthesis_id: int | None = None
) -> HttpResponse:
    """Given an earlier synthesis, the form starts from its recipe. A draft is replaced."""
    earlier = None if synthesis_id is None else find_synthesis(collection, synthesis_id)
    preset = "clean" if request.GET.get("preset") == "clean" else "standard"
    initial = Recipe(**PRESETS[preset]).as_record()
    form = bound(RecipeForm, request, earlier=earlier, initial=initial)
    if form.is_valid():
        try:
            drafted = drafting.draft(collection, **form.arguments())
        except (InputError, SandboxError) as refusal:
            form.add_error(None, str(refusal))
        else:
            collection.syntheses.filter(pk=synthesis_id or 0, run=None).delete()
            return redirect(drafted)
    context = {"form": form, "earlier": earlier, "preset": preset}
    return render(request, "ocr/synthesis/new.html", context)


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, synthesis_id: int) -> HttpResponse:
    synthesis = find_synthesis(collection, synthesis_id)
    pages = dict(synthesis.pages.values_list("number", "conditions"))
    batches = list(synthesis.scan_batches.filter(run__collection=collection))
    engines = {engine.key: engine.name for engine in available_engines()}
    context = {
        "synthesis": synthesis,
        "page_count": len(pages),
        "engine": engines.get(synthesis.engine, synthesis.engine),
        "facts": _facts(synthesis.recipe),
        "batches": batches,
        "is_live": any(order.is_active for order in [synthesis, *batches]),
        "choices": [(number, _difference(pages[1], each)) for number, each in pages.items()],
        "shown": next((n for n in pages if str(n) == request.GET.get("page")), 1),
    }
    return render(request, "ocr/synthesis/detail.html", context)


def _facts(recipe: Recipe) -> dict[str, Any]:
    lists = {label: _listed(recipe, name) for name, label in LABELS.items()}
    return {
        "Languages": drafting.language_names(recipe),
        **{label: values for label, values in lists.items() if values},
        "Page size": recipe.page_size.capitalize(),
        "Conditions": "changed one at a time" if recipe.sweep else "in every combination",
        "Seed": recipe.seed,
    }


def _listed(recipe: Recipe, name: str) -> str:
    values = ", ".join(map(str, getattr(recipe, name)))
    unit = RANGES[name].unit if name in RANGES and values != "0" else ""
    return f"{values} {unit}".strip()


def _difference(first: dict[str, str], conditions: dict[str, str]) -> str:
    changed = [
        f"{condition_label(name)}: {value_label(value, name)}"
        for name, value in conditions.items()
        if value != first[name]
    ]
    return ", ".join(changed) or "The first value of every condition"


@collection_view(Role.EDITOR)
@require_POST
def start(request: HttpRequest, collection: Collection, synthesis_id: int) -> HttpResponse:
    synthesis = find_synthesis(collection, synthesis_id)
    with refusal_as_message(request):
        ordering.start(synthesis, by=user_of(request))
    return redirect(synthesis)


@collection_view(Role.EDITOR)
@require_POST
def discard(request: HttpRequest, collection: Collection, synthesis_id: int) -> HttpResponse:
    with refusal_as_message(request):
        ordering.discard(find_synthesis(collection, synthesis_id))
    return redirect("ocr:index", collection.pk)


@collection_view(Role.EDITOR)
def scans(request: HttpRequest, collection: Collection, synthesis_id: int) -> HttpResponse:
    synthesis = find_synthesis(collection, synthesis_id)
    form = bound(ScansForm, request, initial={"engine": synthesis.engine})
    if form.is_valid():
        with refusal_on(form):
            ordering.file_scans(synthesis, by=user_of(request), **form.cleaned_data)
            return redirect(synthesis)
    return render(request, "ocr/synthesis/scans.html", {"synthesis": synthesis, "form": form})
