#!/usr/bin/env bash
# Times one rank, and RANKS split in space and in time: time_splits.sh VOROFLIP [RANKS]
# Prints the best of three, in seconds without the start of MPI, on one thread a rank.
set -euo pipefail
tool=$(realpath "$1")
ranks=${2:-$(nproc)}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

best() {
    for _ in 1 2 3; do
        mpirun -n "$1" "$tool" track foam.npy -o run.h5 --overwrite --dim 2 --threshold 0 \
            --periodic xy --device cpu --threads 1 --split "$2" | awk '/^frames:/ { print $4 }'
    done | sort -n | head -n 1
}

echo "| Sites | Spacing | Frames | One rank | Space | Time |"
for foam in "64x64 8 5000" "512x512 16 300" "1024x1024 32 300"; do
    read -r size spacing frames <<<"$foam"
    "$tool" synth -o foam.npy --overwrite --size "$size" --spacing "$spacing" \
        --frames "$frames" >/dev/null
    echo "| $size | $spacing | $frames | $(best 1 space) | $(best "$ranks" space) |" \
        "$(best "$ranks" time) |"
done
