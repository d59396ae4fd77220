"""Every OCRed page gets an estimate, which follows its text."""

import pytest

from engine.audit import estimator
from engine.errors import InputError
from engine.packages.findings import Kind
from engine.packages.pages.stored import see_pages
from engine.sandbox import SandboxError
from engine.text.layer import Layer
from engine.text.packing import Packed, unpack
from tests.audit_pages import as_alto, clean_lines, misread_lines
from tests.generated import image, pdf
from tests.webapp.audit.conftest import volume
from webapp.audit import tasks
from webapp.audit.models import PageQuality, VolumeQuality
from webapp.audit.tallies import count_unestimated
from webapp.collections import bin
from webapp.collections.options import change_settings
from webapp.documents import freshness
from webapp.documents.analyses import start_analysis
from webapp.documents.models import Recheck
from webapp.intake.arranging import arrange
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.runs.models import Item
from webapp.runs.tasks import Workbench
from webapp.text import layers


@pytest.fixture
def calls(monkeypatch):
    """Notes how many pages are judged together. `fails` says which calls are to."""
    call = Workbench.call

    class Calls(list):
        def fails(self, function, *arguments):
            return False

    def noting(workbench, function, *arguments):
        if noted.fails(function, *arguments):
            raise InputError("This cannot be read.")
        if function is tasks.estimate_packed:
            noted.append(len(arguments[0]))
        return call(workbench, function, *arguments)

    noted = Calls()
    monkeypatch.setattr(Workbench, "call", noting)
    return noted


def items(**conditions):
    return Item.objects.filter(stage__task_name="audit.estimate", **conditions).order_by("pk")


def give_text(page, lines):
    new = layers.NewLayer(page.pk, Packed.of(Layer.of_text("\n".join(lines))))
    layers.add_layers(layers.lock(page.document), [new], are_chosen=True)


def test_ocr_is_estimated_after_an_upload_and_born_digital_type_is_not(
    volumes, upload, audited, calls
):
    good, bad = volumes
    upload({"born.pdf": pdf("\n".join(clean_lines(1)[:3]))})
    assert [one.document for one in PageQuality.objects.current()] == sorted(
        [good, bad] * 3, key=lambda document: document.pk
    )
    assert bad.quality.cer > 0.05 > good.quality.cer
    assert bad.quality.total.low < bad.quality.cer < bad.quality.total.high
    assert audited.documents.get(name="born.pdf").quality.pages == 0
    assert (items().count(), calls) == (1, [])
    assert count_unestimated(audited.documents.all()) == 0
    # The only text of a page is withdrawn.
    page = bad.pages.first()
    page.layers.all().delete()
    layers.settle(bad, [page.pk])
    assert VolumeQuality.objects.values_list("poor", "unread").get(document=bad) == (2, 1)


def test_new_text_takes_the_old_estimate_at_once_and_is_judged_with_its_neighbours(
    audited, upload, settle, calls
):
    upload(volume("long", [clean_lines] * 12))
    settle()
    page = audited.documents.get().pages.get(number=9)
    give_text(page, misread_lines(9))
    assert not PageQuality.objects.filter(page=page).exists()
    assert count_unestimated(audited.documents.all()) == VolumeQuality.objects.get().waiting == 1
    settle()
    assert (calls, items().last().label) == ([12, 12], "long, page 9")
    assert (VolumeQuality.objects.get().poor, PageQuality.objects.get(page=page).is_poor) == (
        1,
        True,
    )


def test_an_estimate_of_text_that_changed_meanwhile_is_not_stored(volumes, settle, calls):
    page = volumes[0].pages.first()
    give_text(page, misread_lines(1))
    changes = iter([lambda: give_text(page, clean_lines(5))])
    calls.fails = lambda *_: next(changes, lambda: None)()
    settle()
    quality = PageQuality.objects.current().get(page=page)
    assert not quality.is_poor


def test_background_ocr_has_each_span_judged_once(audited, ocr, upload, settle, calls, work):
    change_settings(audited, {"ocr_pages": "all"})
    upload({f"scan/{n}.png": image(n, size=(60, 60)) for n in range(1, 15)})
    assert not items(stage__run__is_background=True)
    settle()
    assert (calls[1:], PageQuality.objects.count()) == ([14], 14)


def test_a_page_and_a_picture_fail_alone(audited, upload, calls):
    def fails(function, *arguments):
        if function is see_pages and len(arguments[0]) > 1:
            raise SandboxError("It crashed.")
        if function is tasks.estimate_packed:
            return any("Kraken" in unpack(layer).text for layer in arguments[0])
        return function is tasks.with_lost_lines and "Gull" in arguments[1].text

    calls.fails = fails
    readings = [lambda n, word=word: [word, *clean_lines(n)] for word in ("Kraken", "Gull", "Tern")]
    upload(volume("odd", readings))
    assert list(PageQuality.objects.values_list("number", "is_picture_read")) == [
        (2, False),
        (3, True),
    ]
    assert [one.label for one in items(state="refused")] == ["odd, page 1", "odd, page 2"]
    assert count_unestimated(audited.documents.all()) == 1
    Recheck.objects.all().delete()
    freshness.recheck_everything()
    assert not Recheck.objects.exists()


def test_older_collections_and_older_recipes_are_audited_in_the_background(
    audited, upload, settle, monkeypatch
):
    change_settings(audited, {"switched_off": ["genre", "pages", "records", "audit"]})
    upload(volume("old", [clean_lines] * 2), {"born.pdf": pdf("Tides")})
    freshness.recheck_everything()
    settle()
    assert count_unestimated(audited.documents.all()) == 2
    change_settings(audited, {"switched_off": ["genre", "pages", "records"]})
    for version in (901, 902):
        monkeypatch.setattr(estimator, "EXTRACTOR_VERSION", version)
        freshness.recheck_everything()
        settle()
        assert [one.recipe[:3] for one in PageQuality.objects.all()] == [str(version)] * 2
        assert audited.runs.first().is_background
    assert audited.runs.first().options["documents"] == [audited.documents.get(name="old").pk]


def test_estimates_follow_their_pages_to_another_volume_and_to_the_bin(volumes, audited, settle):
    good, bad = volumes
    first, *rest = bad.pages.all()
    arrange(good, [first, *good.pages.all()])
    arrange(bad, rest)
    settle()
    of_good = PageQuality.objects.filter(document=good)
    assert [(one.number, one.is_poor) for one in of_good][:2] == [(1, True), (2, False)]
    assert {one.pk: one.pages for one in VolumeQuality.objects.all()} == {good.pk: 4, bad.pk: 2}
    give_text(rest[0], clean_lines(2))
    deletion = bin.delete(bad, by=None)
    settle()
    assert PageQuality.objects.filter(collection=audited).count() == 4
    bin.restore(deletion)
    settle()
    assert PageQuality.objects.filter(collection=audited).count() == 6


def test_a_page_that_is_delivered_again_is_estimated_again(volumes, upload, settle):
    again = {"bad/0002.png": image(7, size=(100, 100)), "bad/0002.xml": as_alto(clean_lines(2))}
    delivery = upload(volume("bad", [misread_lines] * 3, 240) | again)
    settle()
    quality = VolumeQuality.objects.get(document=volumes[1])
    assert (quality.pages, quality.poor, quality.delivery) == (3, 2, delivery)


def test_footnotes_are_counted_apart_as_a_reviewer_draws_them(
    audited, upload, settle, people, calls
):
    upload(volume("notes", [lambda n: clean_lines(n)[:12] + misread_lines(n)[12:]] * 2))
    page = audited.documents.get().pages.first()
    answers = {page.pk: {"footnote": [[0, 0.64, 1, 1]]}}
    review(audited, labelling_for("pages"), answers, by=people["reviewer"])
    settle()
    sums = VolumeQuality.objects.get()
    notes, body = (
        sums.footnote_errors / sums.footnote_characters,
        sums.body_errors / sums.body_characters,
    )
    assert notes > 2 * body
    assert calls == [2]


def test_a_page_that_has_another_pages_text_is_not_rated_good(volumes, audited, people, work):
    page = volumes[0].pages.first()
    fault = {"found_by": "pages", "kind": Kind.WRONG_TEXT, "upload": audited.uploads.get()}
    audited.findings.create(document=page.document, page=page, **fault)
    start_analysis(audited, "audit", by=people["editor"], again=True)
    work()

    unjudged = PageQuality.objects.filter(cer=None).values_list("page", "reason")
    assert list(unjudged) == [(page.pk, tasks.WRONG_TEXT)]
