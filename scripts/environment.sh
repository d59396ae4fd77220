# Sourced by the other scripts. `prepare_environment FILE` makes .venv if it is missing, and
# installs the packages pinned in FILE and this checkout into it if either has changed.

find_python() {
    for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "Pressmark needs Python 3.11 or later. Install it from python.org and try again." >&2
    return 1
}

stamp_for() {
    echo "$root $(cat "$root/$1" "$root/pyproject.toml" | cksum)"
}

is_installed() {
    [ -x "$root/.venv/bin/python" ] &&
        [ "$(cat "$root/.venv/installed-$1" 2>/dev/null)" = "$(stamp_for "$1")" ]
}

prepare_environment() {
    # The tests' packages include the site's.
    if is_installed "$1" || is_installed requirements-test.txt; then
        return
    fi
    if ! "$root/.venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python)
        "$python" -m venv --clear "$root/.venv"
    fi
    echo "Installing Pressmark's packages into .venv. The first time takes a few minutes." >&2
    "$root/.venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --requirement "$root/$1" --editable "$root"
    stamp_for "$1" >"$root/.venv/installed-$1"
}
