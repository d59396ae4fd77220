"""A PostgreSQL server of the tests' own.

`python -m tests.postgresql scripts/test` runs the web tests on one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.live_site import free_port, kept_database, migrated_site
from tests.support import require

# For small tables that are thrown away.
NEEDLESS = ["fsync", "synchronous_commit", "full_page_writes", "jit"]


@contextmanager
def postgresql_url(*, is_migrated=True):
    """Django makes its test databases as copies of the template, so that is migrated too."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(require(debian[-1] if debian else shutil.which("initdb"), "PostgreSQL")).parent
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        # In the plain C locale, a search would ignore the case of ASCII letters only.
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        run("initdb", "--username=pressmark", "--auth=trust", f"--locale={locale}", "--no-sync")
        options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1"
        options += "".join(f" -c {name}=off" for name in NEEDLESS)
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", options)
        server = f"postgresql://pressmark@127.0.0.1:{port}"
        try:
            if is_migrated:
                load_tables(programs, server)
            yield f"{server}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def load_tables(programs, server):
    def run(program, *arguments):
        subprocess.run([programs / program, *arguments], check=True, stdout=subprocess.DEVNULL)

    def make(folder):
        run("psql", f"{server}/postgres", "--command=CREATE DATABASE first")
        migrated_site(folder, DATABASE_URL=f"{server}/first")
        run("pg_dump", f"{server}/first", f"--file={folder}/dump")
        return folder / "dump"

    dump = kept_database("sql", make)
    for name in ("template1", "postgres"):
        run("psql", f"{server}/{name}", "--set=ON_ERROR_STOP=1", f"--file={dump}")


if __name__ == "__main__":
    with postgresql_url() as url:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": url}))
