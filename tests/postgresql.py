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

from tests.live_site import free_port
from tests.support import require

# For small tables that are thrown away.
NEEDLESS = ["fsync", "synchronous_commit", "full_page_writes", "jit"]


@contextmanager
def postgresql_url():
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
        try:
            yield f"postgresql://pressmark@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


if __name__ == "__main__":
    with postgresql_url() as url:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": url}))
