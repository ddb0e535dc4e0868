#!/usr/bin/env bash
# Runs the GPU tests under compute-sanitizer: sanitize_gpu.sh memcheck|racecheck [GROUP...]
# A group is that of tests/library/test_GROUP.c, or ranks_NAME for tests/mpi/ranks_NAME.c on two
# ranks. `library` and `ranks` are all of each, and are the default. Build them first, with
# jobs/test.sh; logs go to the build folder. VOROFLIP_TEST_ROUNDS=0.1 shortens the random tests.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

tool=${1:?name memcheck or racecheck}
groups=("${@:2}")
((${#groups[@]})) || groups=(library ranks)

# Some tests ask for more memory than there is, which the driver reports as an error.
sanitizer=(compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no)
# Only shared memory is checked for races. These are the kernels that have any.
[[ $tool != racecheck ]] ||
    sanitizer+=(--kernel-name 'regex=wrap_stars|list_strands|find_flow_neighbours|record_changes|list_mesh_faces|scan|cub')

# One at a time, since sanitizers that share a GPU slow each other by more than their number.
status=0
for group in "${groups[@]}"; do
    log=$build/$tool-$group.log outcome=passed SECONDS=0
    command=("${sanitizer[@]}" "$build/tests/library/test_library" gpu)
    [[ $group != ranks* ]] ||
        command=(mpirun -n 2 --bind-to none "${sanitizer[@]}" "$build/tests/mpi/test_ranks" gpu)
    [[ $group == library || $group == ranks ]] || command+=("${group#ranks_}")
    OMP_NUM_THREADS=1 "${command[@]}" >"$log" 2>&1 ||
        outcome="FAILED, see $log" status=1
    echo "$tool $group, $SECONDS s: $outcome; $(grep -m 1 -o '[A-Z]* SUMMARY.*' "$log")"
done
exit "$status"
