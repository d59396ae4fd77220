"""The package installs from a git URL, by way of a wheel, and serves from any folder."""

import shutil
import site as python_site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.generated import named
from tests.live_site import LiveSite
from tests.support import AWKWARD, ROOT, require

SOURCES = ["engine", "webapp", "templates", "frontend"]


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True)


def test_an_installed_package_has_its_templates_static_files_and_models(tmp_path):
    require(shutil.which("git"), "git")
    repository, environment = tmp_path / "repository", tmp_path / "environment"
    for name in SOURCES:
        shutil.copytree(ROOT / name, repository / name)
    for name in ["pyproject.toml", "README.md", ".gitignore"]:
        shutil.copy(ROOT / name, repository)
    run("git", "init", "--quiet", cwd=repository)
    run("git", "add", ".", cwd=repository)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run("git", *identity, "commit", "--quiet", "--message", "Test", cwd=repository)

    venv.create(environment, symlinks=True)
    # The dependencies are borrowed, to save installing them again; our own package is not.
    packages = sysconfig.get_path("purelib", vars={"base": environment})
    pip = [sys.executable, "-m", "pip", "--quiet"]
    url = f"git+{repository.as_uri()}"
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, url)
    (wheel,) = tmp_path.glob("*.whl")
    run(*pip, "--python", environment / "bin" / "python", "install", "--no-deps", wheel)
    Path(packages, "borrowed.pth").write_text("\n".join(python_site.getsitepackages()))
    shutil.rmtree(repository)

    with LiveSite(tmp_path, program=[environment / "bin" / "pressmark"], PYTHONPATH="") as site:
        shown = site.command("shell", "-v0", "-c", "import engine; print(engine.__file__)")
        assert shown.stdout.startswith(packages)
        site.add_administrator()
        site.start("--workers", "1")
        assert b"Log in" in site.get("/login/")
        assert b"--paper" in site.get("/static/css/base.css")
        collection = site.api("collections/", name="Harbour")["id"]
        clean = named("clean.pdf", (AWKWARD / "clean.pdf").read_bytes())
        site.api(f"collections/{collection}/files/", file=clean)
        (upload,) = site.wait_for_runs(collection)
        assert upload["state"] == "finished"
        assert not upload["failed_items"]
        for results in ("genres/", "records/", "page-results/?show=all"):
            assert site.api(f"collections/{collection}/{results}")["results"]
