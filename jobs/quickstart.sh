#!/usr/bin/env bash
# Installs what is missing, builds voroflip and finds the T1 events of a synthetic foam.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

install_for_tool
configure "$@"
compile voroflip_tool

results=$build/quickstart
mkdir -p "$results"
show() {
    echo
    echo "\$ voroflip $*"
    "$build/voroflip" "$@"
}
show synth -o "$results/foam.h5" --size 2048x2048 --spacing 32 --frames 10 --overwrite
show track "$results/foam.h5" -o "$results/run.h5" --threshold 0 --periodic xy --overwrite
show export "$results/run.h5" frames
"$build/voroflip" export "$results/run.h5" events >"$results/events.csv"
echo
echo "The tool is $(realpath "$build/voroflip"). The first events of $results/events.csv:"
head -n 6 "$results/events.csv"
