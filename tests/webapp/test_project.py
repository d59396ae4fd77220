"""Promises about the project as a whole."""

import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter

import grimp
import pytest
from django.core.management import call_command
from openapi_spec_validator import validate
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import AWKWARD, ROOT


def test_the_openapi_schema_is_valid_and_complete(client_of, tmp_path):
    call_command("spectacular", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    schema = client_of("viewer").get("/api/v1/schema/").json()
    validate(schema)
    assert "post" in schema["paths"]["/api/v1/collections/{collection_id}/files/"]


def test_the_migrations_match_the_models(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out


def pins(name):
    lines = (ROOT / name).read_text().splitlines()
    return {Requirement(line) for line in lines if not line.startswith("#")}


@pytest.mark.parametrize(
    ("name", "extra"), [("requirements.txt", ""), ("requirements-test.txt", "test")]
)
def test_the_pins_agree_with_pyproject(name, extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(
        Requirement, project["dependencies"] + project["optional-dependencies"].get(extra, [])
    ):
        found = [pin for pin in pins(name) if pin.name == canonicalize_name(wanted.name)]
        assert found, wanted
        for (exact,) in (pin.specifier for pin in found):
            assert (exact.operator, exact.version in wanted.specifier) == ("==", True), wanted


def test_the_tests_run_on_the_versions_that_users_get():
    def versions(name):
        return {(pin.name, pin.specifier) for pin in pins(name)}

    assert versions("requirements.txt") <= versions("requirements-test.txt")


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    trace = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in trace.splitlines()}


def test_analysis_commands_do_not_load_django():
    loaded = imported_by("manage.py", "genre", "predict", AWKWARD / "clean.pdf")
    assert ("engine" in loaded, "django" in loaded) == (True, False)


def test_the_web_process_loads_no_parser_of_pdfs_and_no_learner():
    loaded = imported_by("manage.py", "check")
    assert loaded & {"django", "pymupdf", "sklearn"} == {"django"}


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph(
        "engine", "webapp", cache_dir=None, exclude_type_checking_imports=True
    )
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # A CycleError names the modules of the circle.
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
