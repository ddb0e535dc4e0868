#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake.
#   VOROFLIP_TEST_DATA  the folder of real inputs; tests that need it are skipped without it
set -euo pipefail
if [[ -n ${VOROFLIP_TEST_DATA:-} ]]; then
    VOROFLIP_TEST_DATA=$(realpath -e "$VOROFLIP_TEST_DATA")
else
    echo "VOROFLIP_TEST_DATA is not set, so the tests on real inputs will be skipped." >&2
fi
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

install_for_tests
configure -DVOROFLIP_TESTS=ON "$@"
compile all
# Tests run side by side, so idle threads should sleep.
OMP_WAIT_POLICY=passive \
    ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error
