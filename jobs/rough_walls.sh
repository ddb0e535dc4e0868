#!/usr/bin/env bash
# Repeats the experiment of Derzsi et al. (2017) with examples/emulsion: the rate of plastic events
# across a channel, and slip, for a flat wall and four periods of posts. Try --help.
#   VOROFLIP, VOROFLIP_EMULSION  programs that are already built; nothing is then installed or built
#   PYTHON                       one with NumPy, and Matplotlib to plot (default: /usr/bin/python3)
set -euo pipefail
caller=$PWD
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"
root=$PWD

if [[ -z ${VOROFLIP:-} ]]; then
    build_tool python3-numpy python3-matplotlib
    compile emulsion >&2
    VOROFLIP=$(realpath "$build/voroflip")
fi
cd "$caller"
exec "${PYTHON:-/usr/bin/python3}" -B "$root/jobs/rough_walls.py" --tool "$VOROFLIP" \
    --emulsion "${VOROFLIP_EMULSION:-$(dirname "$VOROFLIP")/examples/emulsion}" "$@"
