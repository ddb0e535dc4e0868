#!/usr/bin/env bash
# Prints the tables of docs/benchmarks.md, in its order, with the peers that are present.
#   jobs/benchmark_page.sh [cpu]  leaves out what needs a GPU
#   VOROFLIP            a tool that is already built, with the Python package beside it in python/
#   VOROFLIP_TEST_DATA  the folder of real inputs, for the tiled emulsion
#   PYTHON              one with NumPy, h5py and Matplotlib, and for a GPU CuPy
set -uo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

if [[ -z ${VOROFLIP:-} ]]; then
    build_tool python3-dev python3-h5py python3-matplotlib python3-opencv libcgal-dev &&
        compile voroflip_python >&2 && jobs/peers/build_cgal.sh >&2 || exit
    VOROFLIP=$(realpath "$build/voroflip")
fi
results=$(dirname "$VOROFLIP")
export VOROFLIP PYTHON=${PYTHON:-/usr/bin/python3} PYTHONPATH=$results/python${PYTHONPATH:+:$PYTHONPATH}
device=${1:-gpu}
cores=$(nproc)

# table TITLE COMMAND... A table that fails does not stop the others.
status=0
table() {
    printf '\n## %s\n\n' "$1"
    "${@:2}" || status=1
}

frames=(small big fine volume points2)
[[ $device == cpu ]] ||
    table "Frames on the GPU" jobs/benchmark.sh "${frames[@]}" points3 --device gpu --peers cupy,cgal
for threads in $(printf '%s\n' 2 "$cores" | uniq); do
    table "Frames on $threads threads" env OMP_NUM_THREADS="$threads" \
        jobs/benchmark.sh "${frames[@]}" --device cpu --peers opencv
done
table "Other inputs" "$PYTHON" jobs/benchmark_inputs.py --tool "$VOROFLIP" --device "$device" \
    ${VOROFLIP_TEST_DATA:+--emulsion "$VOROFLIP_TEST_DATA/emulsion/couette.h5"}
[[ $device == cpu ]] ||
    table "Huge fields" jobs/benchmark.sh huge2 huge3 many --device gpu --peers none
read -ra doubling <<<"$(for ((ranks = 1; ranks <= cores; ranks *= 2)); do printf '%d ' $ranks; done)"
for case in big volume; do
    table "Ranks" jobs/scaling.sh strong "$case" --ranks "${doubling[@]}" --output "$results/$case"
done
table "Memory and traffic" jobs/scaling.sh weak fine --size 2048x512 --ranks 4 16 64 \
    --launcher "mpirun --oversubscribe" --output "$results/traffic"
[[ $device == cpu ]] ||
    table "Many GPUs" jobs/scaling.sh strong fine --model --device gpu --ranks 1 8 64 512 \
        --launcher "mpirun --oversubscribe" --output "$results/gpus"
[[ $device == cpu ]] || for case in surface "atoms --points "{250000,1000000,4000000} grid render render-fog; do
    read -ra words <<<"$case"
    table "Surfaces and pictures: $case" "$VOROFLIP" bench "${words[@]}" --device gpu
done
table "Triangulation" jobs/benchmark.sh triangulate2 triangulate3 --device "$device" --peers cgal
exit "$status"
