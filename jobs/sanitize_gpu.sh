#!/usr/bin/env bash
# Runs the GPU tests under compute-sanitizer: sanitize_gpu.sh memcheck|racecheck [GROUP...]
# A group is that of tests/library/test_GROUP.c, or ranks_NAME for tests/mpi/ranks_NAME.c on two
# ranks. The default is all. Build them first, with jobs/test.sh; logs go to the build folder.
# VOROFLIP_TEST_ROUNDS=0.1 shortens them, but tests that count the cases they met may then fail.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

tool=${1:?name memcheck or racecheck}
groups=("${@:2}")
((${#groups[@]})) ||
    mapfile -t groups < <(basename -s .c tests/library/test_*.c tests/mpi/ranks_*.c | sed 's/^test_//')

# Some tests ask for more memory than there is, which the driver reports as an error.
sanitizer=(compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no)
# Only shared memory is checked for races. These are the kernels that have any.
[[ $tool != racecheck ]] ||
    sanitizer+=(--kernel-name 'regex=wrap_stars|list_strands|record_changes|list_mesh_faces|scan|cub')

# One at a time, since sanitizers that share a GPU slow each other by more than their number.
status=0
for group in "${groups[@]}"; do
    log=$build/$tool-$group.log outcome=passed SECONDS=0
    command=("${sanitizer[@]}" "$build/tests/library/test_library")
    [[ $group != ranks_* ]] ||
        command=(mpirun -n 2 --bind-to none "${sanitizer[@]}" "$build/tests/mpi/test_ranks")
    OMP_NUM_THREADS=1 "${command[@]}" gpu "${group#ranks_}" >"$log" 2>&1 ||
        outcome="FAILED, see $log" status=1
    echo "$tool $group, $SECONDS s: $outcome; $(grep -m 1 -o '[A-Z]* SUMMARY.*' "$log")"
done
exit "$status"
