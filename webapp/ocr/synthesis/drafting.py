"""Plans and previews test data while its maker waits. Fonts are parsed only in a sandbox."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models.functions import Now

from engine.errors import InputError
from engine.ocr.scripts import LANGUAGES
from engine.ocr.synthesis.plans import PagePlan
from engine.ocr.synthesis.presets import PRESETS
from engine.ocr.synthesis.recipe import NamedFile, Recipe
from engine.ocr.synthesis.sandboxed import fonts_by_script, preview_page, propose
from engine.reading.names import clean_path
from engine.sandbox import Limits
from engine.sandbox_pool import SandboxPool
from webapp.batching import BATCH
from webapp.collections.models import Collection
from webapp.documents.models import original_path
from webapp.documents.originals import store_original
from webapp.ocr.engines.catalogue import catalogue
from webapp.ocr.models import Synthesis, SynthesisFile, SyntheticPage
from webapp.runs.soundness import check_stored_files

MAX_FONT_FILES = 20
DRAFTS_KEPT = timedelta(days=7)
FONTS_CACHE_S = 300

typesetters = SandboxPool(size=2, limits=Limits(time_s=120))


def known_fonts() -> dict[str, list[str]]:
    """Names by script."""
    fonts = cache.get_or_set("fonts", lambda: typesetters.call(fonts_by_script), FONTS_CACHE_S)
    return fonts or {}


def draft(
    collection: Collection,
    *,
    recipe: Mapping[str, Any],
    preset: str = "standard",
    name: str = "",
    engine: str = "",
    text: UploadedFile | None = None,
    font_files: Sequence[UploadedFile] = (),
    kept_files: Iterable[SynthesisFile] = (),
) -> Synthesis:
    """`recipe` holds changes to the preset. `kept_files` are those of an earlier synthesis."""
    if "own_text" in recipe:
        raise InputError("Give your own text as a file, so that it is cleaned and checked.")
    asked = Recipe.from_record(PRESETS[preset] | dict(recipe))
    check_engine(engine, asked)
    files = _files(text, font_files, kept_files)
    named = [
        (file.is_font, NamedFile(file.name, original_path(file.original_id))) for file in files
    ]
    check_stored_files(named)
    own_text = next((file for is_font, file in named if not is_font), None)
    proposal = typesetters.call(
        propose, asked, own_text, [file for is_font, file in named if is_font]
    )
    with transaction.atomic():
        collection.syntheses.filter(run=None, created_at__lt=Now() - DRAFTS_KEPT).delete()
        synthesis = collection.syntheses.create(
            name=name or default_name(asked),
            engine=engine,
            recipe_record=proposal.recipe.as_record(),
            chosen_fonts=list(asked.fonts),
            notes=proposal.notes,
            sheet_count=len({plan.sheet.number for plan in proposal.pages}),
        )
        synthesis.files.add(*files, bulk=False)
        pages = (_page(synthesis, number, plan) for number, plan in enumerate(proposal.pages, 1))
        SyntheticPage.objects.bulk_create(pages, BATCH)
    return synthesis


def language_names(recipe: Recipe) -> str:
    return ", ".join(LANGUAGES[code].name for code in recipe.languages)


def default_name(recipe: Recipe) -> str:
    return f"{language_names(recipe)} test pages"


def check_engine(key: str, recipe: Recipe) -> None:
    """So that nobody waits for pages that the engine then cannot read."""
    if key:
        catalogue().engine(key).language_argument("+".join(recipe.languages))


def _files(
    text: UploadedFile | None, fonts: Sequence[UploadedFile], kept: Iterable[SynthesisFile]
) -> list[SynthesisFile]:
    """A new text takes the place of a kept one."""
    files = [
        SynthesisFile(name=file.name, original_id=file.original_id, is_font=file.is_font)
        for file in kept
        if file.is_font or not text
    ]
    if len(fonts) + sum(file.is_font for file in files) > MAX_FONT_FILES:
        raise InputError(f"Give at most {MAX_FONT_FILES} font files.")
    for file in [*fonts, *([text] if text else [])]:
        name, original = clean_path(file.name or ""), store_original(file)
        files.append(SynthesisFile(name=name, original=original, is_font=file is not text))
    return files


def _page(synthesis: Synthesis, number: int, plan: PagePlan) -> SyntheticPage:
    return SyntheticPage(
        synthesis=synthesis,
        number=number,
        sheet=plan.sheet.number,
        name=plan.name,
        plan=plan.as_record(),
        conditions=plan.conditions,
    )


def preview_png(page: SyntheticPage) -> bytes:
    synthesis, plan = page.synthesis, PagePlan.from_record(page.plan)
    check_stored_files(synthesis.font_files)
    return typesetters.call(preview_page, synthesis.recipe, plan, synthesis.font_files)
