#!/usr/bin/env bash
# Builds voroflip, then times it and the peers that are present. Try --help.
#   VOROFLIP       a tool that is already built; nothing is then installed or built
#   VOROFLIP_CGAL  the peer from peers/build_cgal.sh (default: cgal-peer in the build folder)
#   PYTHON         one that has CuPy, OpenCV or SciPy (default: python3)
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

[[ -n ${VOROFLIP:-} ]] || build_tool python3
exec "${PYTHON:-python3}" jobs/benchmark.py --tool "${VOROFLIP:-$build/voroflip}" \
    --cgal "${VOROFLIP_CGAL:-$build/cgal-peer}" "$@"
