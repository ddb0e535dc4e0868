#!/usr/bin/env bash
# Runs the GPU tests under compute-sanitizer: sanitize_gpu.sh memcheck|racecheck [GROUP...]
# A group is that of tests/library/test_GROUP.c, or ranks_NAME for tests/mpi/ranks_NAME.c on two
# ranks. The default is all. Build them first, with jobs/test.sh; logs go to the build folder.
#   VOROFLIP_JOBS  groups at a time (default: 4)
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

export tool=${1:?name memcheck or racecheck} build
export VOROFLIP_TEST_ROUNDS=${VOROFLIP_TEST_ROUNDS:-0.25} OMP_NUM_THREADS=1
groups=("${@:2}")
((${#groups[@]})) ||
    mapfile -t groups < <(basename -s .c tests/library/test_*.c tests/mpi/ranks_*.c | sed 's/^test_//')

check_group() {
    local log=$build/$tool-$1.log outcome=clean
    local command=(compute-sanitizer --tool "$tool" --error-exitcode 1)
    # Only shared memory is checked for races. These are the kernels that have any.
    [[ $tool != racecheck ]] ||
        command+=(--kernel-name 'regex=wrap_stars|list_strands|record_changes|list_mesh_faces|scan|cub')
    if [[ $1 == ranks_* ]]; then
        command=(mpirun -n 2 --bind-to none "${command[@]}" "$build/tests/mpi/test_ranks")
    else
        command+=("$build/tests/library/test_library")
    fi
    "${command[@]}" gpu "${1#ranks_}" >"$log" 2>&1 || outcome="FAILED, see $log"
    echo "$tool $1, $SECONDS s: $outcome"
    [[ $outcome == clean ]]
}
export -f check_group
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "${groups[@]}" | xargs -P "${VOROFLIP_JOBS:-4}" -n 1 bash -c 'check_group "$0"'
