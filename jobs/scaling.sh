#!/usr/bin/env bash
# Builds voroflip, and times it on growing numbers of ranks under mpirun. Try --help.
#   jobs/scaling.sh strong big --ranks 1 2 4 8 16 --output build/strong
#   VOROFLIP  a tool that is already built; nothing is then installed or built
#   PYTHON    one that has Matplotlib (default: /usr/bin/python3)
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

[[ -n ${VOROFLIP:-} ]] || build_tool python3-matplotlib
exec "${PYTHON:-/usr/bin/python3}" jobs/scaling.py --tool "${VOROFLIP:-$build/voroflip}" "$@"
