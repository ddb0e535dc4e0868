#!/usr/bin/env bash
# Installs the linters and runs them all. Any finding fails the script.
set -euo pipefail
VOROFLIP_BUILD=${VOROFLIP_BUILD:-build-lint}
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

install_for_tests
install_packages git clang-format-14 clang-tidy-14 libomp-14-dev shellcheck python3-venv
[[ -x .venv/bin/pip ]] || /usr/bin/python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check -r jobs/lint-requirements.txt
configure -DVOROFLIP_CUDA=OFF -DVOROFLIP_TESTS=ON >/dev/null

# on_files 'PATTERN...' COMMAND... runs the command on the project's files that match.
failed=()
on_files() {
    local patterns
    read -ra patterns <<<"$1"
    shift
    echo "== $*"
    git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 "$@" ||
        failed+=("$*")
}

on_files '*.c *.h *.cu *.cuh *.cpp' clang-format-14 --dry-run --Werror
on_files '*.py *.pyi' .venv/bin/ruff check --quiet
on_files '*.py *.pyi' .venv/bin/ruff format --check --quiet
on_files '*.py :!tests' .venv/bin/mypy
on_files '*.sh *.sbatch .ci/run' shellcheck --external-sources
# One file to a process, since clang-tidy 14 carries state from one to the next.
on_files '*.c' -n 1 -P "$(nproc)" clang-tidy-14 --quiet -p "$build" \
    --extra-arg=-fno-caret-diagnostics

((${#failed[@]} == 0)) || {
    printf 'Failed: %s\n' "${failed[@]}" >&2
    exit 1
}
