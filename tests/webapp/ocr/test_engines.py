import io
import json
import zipfile
from importlib import import_module

import pytest
from django.apps import apps
from lxml import html
from PIL import Image

from engine.errors import InputError
from engine.ocr.checklist import Answer, Check
from engine.sandbox import SandboxError
from tests.bin import delete_for_good
from tests.forms import form_in, open_form
from tests.stand_in_engine import declare, page
from webapp.documents.models import original_path
from webapp.documents.originals import store_original
from webapp.ocr import filing
from webapp.ocr.checklists import checklist_of, record_checks
from webapp.ocr.corrections import correct_page
from webapp.ocr.engines import start_engine_run, tasks
from webapp.ocr.full_reports import compare_runs, full_report
from webapp.ocr.models import ChecklistAnswer, EngineOutput
from webapp.ocr.rescoring import rescore
from webapp.ocr.standings import boards_of, histories_of
from webapp.runs.lifecycle import retry_run, stage_to_retry
from webapp.runs.models import Item


@pytest.fixture(autouse=True)
def configuration(tmp_path, monkeypatch):
    monkeypatch.setenv("PRESSMARK_ENGINES", str(file := declare(tmp_path)))
    return file


@pytest.fixture
def set_of(collection, people, zipped, work):
    """Every truth is "tide". A page whose line is None has no image."""

    def make(lines, others=None):
        files = {f"{name}.gt.txt": "tide" for name in lines} | (others or {})
        files |= {f"{name}.png": page(line) for name, line in lines.items() if line}
        made = filing.make_test_set(
            collection, name="Logs", truth=zipped(files), by=people["editor"]
        )
        work()
        return made

    return make


@pytest.fixture
def run(people, work):
    def to_the_end(test_set, language="hin"):
        started = start_engine_run(
            test_set, engine="stand-in", language=language, by=people["editor"]
        )
        work()
        return test_set.test_runs.get(pk=started.pk)

    return to_the_end


def test_the_api_runs_an_engine_and_a_crash_counts_as_unread(set_of, client_of, work):
    test_set = set_of({"a/1": "tide", "a/2": "crash", "b/1": "tile", "b/2": None})
    client = client_of("editor")
    listed = client.get(f"/api/v1/collections/{test_set.collection_id}/engines/").json()["results"]
    assert listed[-1] == {
        "key": "stand-in",
        "name": "Stand-in",
        "version": "",
        "languages": ["hin", "eng"],
    }
    address = f"/api/v1/test-sets/{test_set.pk}/engine-runs/"
    made = client.post(address, {"engine": "stand-in", "language": "hin"}, "application/json")
    work()
    report = client.get(f"/api/v1/test-runs/{made.json()['id']}/").json()
    assert (report["state"], report["engine"], report["version"]) == ("finished", "Stand-in", "1.2")
    assert (report["truth_chars"], report["char_errors"]) == (16, 9)

    pages = {result.name: result for result in test_set.test_runs.get().pages.all()}
    assert "crashed" in pages["a/2"].reason
    assert "no image" in pages["b/2"].reason
    assert [name for name, result in pages.items() if result.seconds] == ["a/1", "a/2", "b/1"]
    download = client.get(f"/api/v1/text-uploads/{report['output_upload']}/files/original/")
    with zipfile.ZipFile(io.BytesIO(b"".join(download))) as files:
        assert files.namelist() == ["a/1.txt", "b/1.txt", "timings.csv"]


def test_the_form_runs_each_page_in_its_own_language(set_of, client_of, work):
    conditions = {"conditions.csv": "page,language\n1,Hindi\n2,hin+eng\n"}
    test_set = set_of({"1": "language", "2": "language"}, conditions)
    address = f"{test_set.get_absolute_url()}runs/engine/"
    client_of("editor").post(address, {"engine": "stand-in", "language": ""})
    work()
    assert [each.output_text for each in test_set.test_runs.get().pages.all()] == ["hi", "hi+en"]


@pytest.mark.parametrize(
    ("line", "given", "refusal"),
    [
        ("tide", {"engine": "sh -c id", "language": "hin"}, "There is no engine"),
        ("tide", {"engine": "stand-in", "language": "hin --help"}, "has no language"),
        ("tide", {"engine": "stand-in"}, "Page “1” has no language"),
        (None, {"engine": "stand-in", "language": "hin"}, "no page images"),
    ],
)
def test_what_cannot_run_is_refused_at_once(set_of, client_of, line, given, refusal):
    test_set = set_of({"1": line})
    answer = client_of("editor").post(f"/api/v1/test-sets/{test_set.pk}/engine-runs/", given)
    assert answer.status_code == 400
    assert refusal in str(answer.json())
    assert not test_set.test_runs.exists()


def test_a_missing_program_fails_the_run_before_any_page(
    set_of, run, configuration, client_of, work
):
    configuration.write_text(configuration.read_text().replace('"sh"', '"absent-ocr"'))
    test_run = run(set_of({"1": "tide"}))
    assert test_run.run.state == "failed"
    assert "is not installed" in client_of("viewer").get(test_run.get_absolute_url()).text
    configuration.write_text(configuration.read_text().replace('"absent-ocr"', '"sh"'))
    retry_run(test_run.run)
    work()
    assert test_run.pages.get().char_errors == 0


def test_a_refusal_and_a_crash_are_findings_and_are_not_tried_again(set_of, run):
    test_run = run(set_of({"1": "tide", "2": "fail", "3": "crash"}))
    assert list(test_run.pages.values_list("char_errors", "reason")) == [
        (0, ""),
        (4, "Stand-in failed (status 3). It said: out of ink at page.png"),
        (4, "Stand-in crashed (Segmentation fault)."),
    ]
    assert full_report(test_run).is_complete
    assert stage_to_retry(test_run.run) is None


def test_a_page_that_hangs_once_is_read_at_the_next_attempt(set_of, run, tmp_path):
    declare(tmp_path, timeout_s=0.3)
    test_run = run(set_of({"1": "once"}))
    assert test_run.pages.get().char_errors == 0
    assert Item.objects.get(stage__task_name=tasks.RunEngine.name).attempts == 2


def test_a_page_that_always_hangs_is_never_scored(set_of, run, tmp_path, people, work, client_of):
    declare(tmp_path, timeout_s=0.2)
    test_set = set_of({"1": "tide", "2": "hang"})
    first = run(test_set)
    (refolded,) = rescore(test_set, by=people["editor"], foldings=["case"])
    work()
    for test_run in first, refolded:
        assert list(test_run.pages.values_list("char_errors", flat=True)) == [0, None]
    assert full_report(first).verdict == "incomplete"
    assert [each.rank for board in boards_of(test_set) for each in board.standings()] == [None] * 2
    assert stage_to_retry(first.run).task_name == tasks.RunEngine.name
    assert "It hung, or" in client_of("viewer").get(f"{first.get_absolute_url()}pages/").text


def test_a_scan_that_we_have_lost_is_not_held_against_the_engine(set_of, run, work):
    test_set = set_of({"1": "tide", "2": "tile"})
    original_path(test_set.pages.last().image_id).unlink()
    test_run = run(test_set)
    assert list(test_run.pages.values_list("char_errors", flat=True)) == [0, None]
    store_original(io.BytesIO(page("tile")))
    retry_run(test_run.run)
    work()
    assert list(test_run.pages.values_list("char_errors", flat=True)) == [0, 1]


def test_languages_are_shown_by_name(set_of, run, client_of):
    conditions = {"conditions.csv": "page,language\n1,deu\n2,hin+eng\n"}
    test_set = set_of({"1": "tide", "2": "tile"}, conditions)
    report, pages = run(test_set).get_absolute_url(), f"{test_set.get_absolute_url()}pages/"
    for address in (
        report,
        f"{report}pages/?condition=language&value=deu",
        f"{pages}?having=german",
        test_set.pages.first().get_absolute_url(),
    ):
        shown = html.fromstring(client_of("viewer").get(address).text).text_content()
        assert ("German" in shown, "deu" in shown) == (True, False), address


def test_it_is_rescored_compared_and_deleted_like_a_filed_run(set_of, run, people, work):
    test_set, editor = set_of({"1": "tile", "2": "fail"}), people["editor"]
    first = run(test_set)
    unfinished = start_engine_run(test_set, engine="stand-in", language="hin", by=editor)
    correct_page(test_set.pages.first(), text="tile", based_on=1, by=editor)
    (second,) = rescore(test_set, by=editor)
    delete_for_good(unfinished)
    work()
    second = test_set.test_runs.get(pk=second.pk)
    assert [page.char_errors for page in second.pages.all()] == [0, 4]
    assert [page.seconds for page in second.pages.all()] == [p.seconds for p in first.pages.all()]
    assert compare_runs(first, second)
    delete_for_good(test_set)
    assert not EngineOutput.objects.exists()


def test_a_retry_reads_only_the_lost_page_and_replaces_the_report(set_of, run, work, monkeypatch):
    test_set, compute = set_of({"1": "tide", "2": "tide"}), tasks.RunEngine.compute

    def losing_one(task, item, workbench):
        if item.label == "2":
            raise SandboxError("The process working on this crashed.")
        return compute(task, item, workbench)

    with monkeypatch.context() as patch:
        patch.setattr(tasks.RunEngine, "compute", losing_one)
        test_run = run(test_set)
    before = list(test_run.pages.values_list("char_errors", "seconds"))
    assert before[1] == (None, None)
    retry_run(test_run.run)
    work()
    assert [page.char_errors for page in test_run.pages.all()] == [0, 0]
    assert test_run.pages.first().seconds == before[0][1]
    assert test_set.uploads.filter(kind="output").count() == 1


def answered(test_run):
    return {c.key: (c.answer, c.is_automatic) for c in checklist_of(test_run) if c.source}


def test_a_run_tries_the_checklist_and_keeps_it_when_renamed(set_of, run, configuration):
    configuration.write_text(
        """
        [stand-in]
        command = ["sh", "-c", "echo “The café by the harbour opens at dawn”", "{image}"]
        version = "1"
        """,
        "utf-8",
    )
    test_run = run(set_of({"1": "tide"}), language="")
    test_run.version = "renamed"
    assert answered(test_run)["unicode"] == answered(test_run)["bmp"] == (Answer.YES, True)
    assert "input_scanner" not in answered(test_run)


def test_the_testers_answer_outranks_a_trial_until_taken_back(scored, client_of):
    first, second, client = scored(), scored(), client_of("editor")
    record_checks(first, [Check("rtf", Answer.NO, is_automatic=True)])
    address = f"{first.get_absolute_url()}checklist/"
    posted = {check.key: "unknown" for check in checklist_of(first)}
    client.post(address, posted | {"rtf": "yes", "rtf_note": "With a plug-in"})
    assert answered(second) == {"rtf": (Answer.YES, False)}
    assert Check("rtf", Answer.YES, note="With a plug-in") in full_report(second).checklist

    changes = [{"key": "rtf", "answer": "unknown"}, {"key": "web", "answer": "no"}]
    api = f"/api/v1/test-runs/{first.pk}/checklist/"
    assert client.post(api, {"checks": changes}, "application/json").status_code == 200
    assert answered(second) == {"rtf": (Answer.NO, True), "web": (Answer.NO, False)}
    second.version = "3"
    assert answered(second) == {}


def test_a_note_without_an_answer_is_refused_and_nothing_is_saved(scored):
    test_run = scored()
    with pytest.raises(InputError, match="Scanner: answer yes or no"):
        record_checks(test_run, [Check("web", Answer.YES), Check("input_scanner", note="TWAIN")])
    assert answered(test_run) == {}


def test_each_language_has_its_own_name_history_and_checklist(set_of, run):
    test_set = set_of({"1": "tide"}, {"conditions.csv": "page,language\n1,Hindi"})
    hindi, english, again = run(test_set), run(test_set, "eng"), run(test_set, "")
    assert [str(each) for each in (hindi, english)] == [
        "Stand-in 1.2 (Hindi)",
        "Stand-in 1.2 (English)",
    ]
    [history] = histories_of(boards_of(test_set)[0].standings())
    assert [step.standing.test_run for step in history.steps] == [hindi, again]
    record_checks(hindi, [Check("bmp", Answer.YES, is_automatic=True)])
    record_checks(english, [Check("bmp", Answer.NO, is_automatic=True)])
    assert (answered(again)["bmp"][0], answered(english)["bmp"][0]) == (Answer.YES, Answer.NO)


def test_other_options_in_the_declaration_are_another_set_up(set_of, run, configuration):
    test_set, declared = set_of({"1": "tide"}), configuration.read_text()
    options = []
    for ending in "", ', "--psm", "6"', "":
        configuration.write_text(declared.replace('"{language}"', '"{language}"' + ending))
        options.append(run(test_set).options)
    assert options == ["Hindi", "Hindi, set-up 2", "Hindi"]


@pytest.mark.parametrize("by_form", [True, False])
def test_renaming_reaches_every_report_and_keeps_the_checklist(scored, people, client_of, by_form):
    first, namesake, client = scored(), scored(), client_of("editor")
    record_checks(first, [Check("web", Answer.YES)])
    (second,) = rescore(first.test_set, by=people["editor"], foldings=["case"])
    for version in "3", "4":
        names = {"engine": "Scribe", "version": version}
        if by_form:
            client.post(f"{second.get_absolute_url()}rename/", names)
        else:
            client.patch(f"/api/v1/test-runs/{second.pk}/", names, "application/json")
    assert [(str(each), each.run.title, answered(each)) for each in first.reports] == [
        ("Scribe 4", "OCR test of Scribe 4 on Logs", {"web": (Answer.YES, False)})
    ] * 2
    assert answered(namesake) == {"web": (Answer.YES, False)}
    assert set(ChecklistAnswer.objects.values_list("version", flat=True)) == {"2", "4"}


def test_a_stale_checklist_neither_undoes_nor_overwrites_a_newer_answer(scored, client_of):
    test_run, client = scored(), client_of("editor")
    address = f"{test_run.get_absolute_url()}checklist/"
    stale, other = (open_form(client, address, "Save the checklist") for _ in range(2))
    record_checks(test_run, [Check("rtf", Answer.YES, note="Plug-in")])
    stale.send(client, web="no")
    assert answered(test_run) == {"rtf": (Answer.YES, False), "web": (Answer.NO, False)}
    refused = other.send(client, rtf="no")
    assert "changed this to “yes”" in refused.text
    assert answered(test_run)["rtf"] == (Answer.YES, False)
    form_in(refused.text, address, "Save the checklist").send(client)
    assert answered(test_run) == {"rtf": (Answer.NO, False), "web": (Answer.NO, False)}


def test_stored_runs_and_checklists_are_told_apart_by_language(set_of, run):
    test_set = set_of({"1": "tide"}, {"conditions.csv": "page,language\n1,eng"})
    run(test_set, "hin"), run(test_set, "")
    ChecklistAnswer.objects.all().delete()
    for each in test_set.test_runs.all():
        each.ran = {name: each.ran[name] for name in ("key", "engine", "version", "language")}
        each.options = ""
        each.save()
    record_checks(each, [Check("bmp", Answer.YES, is_automatic=True), Check("web", Answer.NO)])
    import_module("webapp.ocr.migrations.0006_stored_runs").add_options(apps, None)
    assert [(each.options, answered(each)) for each in test_set.test_runs.all()] == [
        ("English", {"bmp": (Answer.YES, True), "web": (Answer.NO, False)}),
        ("Hindi", {"web": (Answer.NO, False)}),
    ]
    assert run(test_set, "hin").options == "Hindi"


@pytest.mark.parametrize("is_stored_earlier", [False, True])
def test_the_engine_gets_a_tiffs_own_pixels(set_of, run, configuration, is_stored_earlier):
    scans = [Image.effect_noise((4100, 12), sigma) for sigma in (40, 80)]
    scans[0].save(
        tiff := io.BytesIO(), "TIFF", save_all=True, append_images=scans[1:], dpi=(400, 400)
    )
    test_set = set_of({"1": None, "2": None}, {"scans.tif": tiff.getvalue()})
    if is_stored_earlier:
        test_set.pages.update(image=store_original(io.BytesIO(page("a reduced copy"))))
        test_set.uploads.update(reading=1)
    command = json.dumps(["cp", "{image}", "{output}"])
    configuration.write_text(f'[stand-in]\ncommand = {command}\nversion = "1"')
    with Image.open(io.BytesIO(run(test_set, language="").engine_outputs.last().data)) as seen:
        assert (seen.tobytes(), round(seen.info["dpi"][0])) == (scans[1].tobytes(), 400)
