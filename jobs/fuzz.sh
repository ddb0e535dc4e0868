#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer and the sanitizers: fuzz.sh [CPU_SECONDS [GROUP...]]
# Each group of tests/fuzz/seeds.py gets CPU_SECONDS (default 600) of CPU time, however busy the
# machine is. The corpus and any finding stay in the folder `fuzz` of the build folder.
set -euo pipefail
# shellcheck source=jobs/setup.sh
. "$(dirname "$0")/setup.sh"
seconds=${1:-600}
work=$build/fuzz

install_for_tests
install_packages clang libclang-rt-dev libomp-dev
configure
compile voroflip_tool
/usr/bin/python3 -B tests/fuzz/seeds.py "$work/corpus" "$build/voroflip"
build=$work/build
configure -DCMAKE_C_COMPILER=clang -DVOROFLIP_FUZZ=ON -DVOROFLIP_CUDA=OFF

groups=("${@:2}")
((${#groups[@]})) || mapfile -t groups < <(ls "$work/corpus")
TIMEFORMAT='%0U + %0S'
for group in "${groups[@]}"; do
    program=fuzz_${group%%-*}
    compile "$program"
    for ((spent = 0; spent < seconds; spent += used)); do
        used=$({ time "$build/tests/fuzz/$program" "$work/corpus/$group" \
            -max_total_time=$((seconds < 60 ? seconds : 60)) \
            -timeout=30 -malloc_limit_mb=1000 -artifact_prefix="$work/$group-" \
            2>"$work/$group.log"; } 2>&1) || {
            tail -n 60 "$work/$group.log"
            exit 1
        }
    done
    echo "$group: no finding in $spent s of CPU"
done
