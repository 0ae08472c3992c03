# Sourced by the other scripts: `use_environment FILE` makes .venv hold what FILE requires.

use_environment() {
    python="$root/.venv/bin/python"
    stamp="$root/.venv/$1.installed"
    wanted=$(cat "$root/requirements.txt" "$root/$1" | cksum)
    if [ -x "$python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
        return
    fi
    echo "Installing $1 into .venv…" >&2
    if command -v uv >/dev/null; then
        [ -x "$python" ] || uv venv --quiet --seed --clear --python ">=3.11" "$root/.venv" >&2
        uv pip install --quiet --compile-bytecode --python "$python" -r "$root/$1" >&2
    else
        [ -x "$root/.venv/bin/pip" ] || make_venv
        "$python" -m pip install --quiet --disable-pip-version-check -r "$root/$1" >&2
    fi
    echo "$wanted" >"$stamp"
}

make_venv() {
    for candidate in python3 python3.13 python3.12 python3.11 python3.14 python; do
        if "$candidate" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$candidate" -m venv --clear "$root/.venv"
            return
        fi
    done
    echo "Tessera needs Python 3.11 or newer, with venv. This installs uv, which brings one:" >&2
    echo "    curl -LsSf https://astral.sh/uv/install.sh | sh" >&2
    exit 1
}
