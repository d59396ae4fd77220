from django.urls import path

from webapp.ocr.views import (
    checking,
    checklists,
    coverage,
    engines,
    sampling,
    sets,
    test_runs,
    truth,
    versions,
)

PAGE = "sets/<int:test_set_id>/pages/<int:truth_page_id>"

urlpatterns = [
    path("", sets.index, name="index"),
    path("sets/new/", sets.new, name="new-test-set"),
    path("sets/draw/", sampling.new, name="new-sample"),
    path("sets/<int:test_set_id>/", sets.detail, name="test-set"),
    path("sets/<int:test_set_id>/pages/", truth.pages, name="truth-pages"),
    path(f"{PAGE}/", truth.page, name="truth-page"),
    path(f"{PAGE}/lines/", checking.lines, name="truth-lines"),
    path(f"{PAGE}/take-out/", checking.take_out, name="take-out"),
    path("sets/<int:test_set_id>/checking/", checking.index, name="checking"),
    path("sets/<int:test_set_id>/checking/next/", checking.check_next, name="check-next"),
    path("sets/<int:test_set_id>/boxes/", checking.find_boxes, name="find-boxes"),
    path("sets/<int:test_set_id>/runs/own/", checking.score, name="score-own"),
    path("sets/<int:test_set_id>/conditions/", truth.conditions, name="set-conditions"),
    path("sets/<int:test_set_id>/coverage/", coverage.index, name="coverage"),
    path("sets/<int:test_set_id>/versions/", versions.index, name="truth-versions"),
    path("sets/<int:test_set_id>/versions/<int:number>/verify/", versions.verify, name="verify"),
    path("sets/<int:test_set_id>/uploads/", sets.uploads, name="uploads"),
    path("sets/<int:test_set_id>/uploads/new/", sets.add, name="add-to-test-set"),
    path("sets/<int:test_set_id>/uploads/<int:upload_id>/", sets.files, name="upload-files"),
    path("sets/<int:test_set_id>/group/", sets.truth_group, name="name-truth-group"),
    path("sets/<int:test_set_id>/levels/", sets.levels, name="set-levels"),
    path("sets/<int:test_set_id>/rescore/", sets.rescore, name="rescore"),
    path("sets/<int:test_set_id>/foldings/", sets.foldings, name="try-foldings"),
    path("sets/<int:test_set_id>/rename/", sets.rename, name="rename-test-set"),
    path("sets/<int:test_set_id>/delete/", sets.delete, name="delete-test-set"),
    path("sets/<int:test_set_id>/runs/new/", test_runs.new, name="new-test-run"),
    path("sets/<int:test_set_id>/runs/engine/", engines.new_run, name="new-engine-run"),
    path("reports/<int:test_run_id>/checklist/", checklists.fill_in, name="set-checklist"),
    path("reports/<int:test_run_id>/files/", test_runs.files, name="output-files"),
    path("reports/<int:test_run_id>/rename/", test_runs.rename, name="rename-test-run"),
    path("reports/<int:test_run_id>/delete/", test_runs.delete, name="delete-test-run"),
]
