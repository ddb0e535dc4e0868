#!/usr/bin/env bash
# Builds the CGAL peer as build/cgal-peer. It is static, so it can be copied to another machine.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../setup.sh"

install_packages build-essential libcgal-dev
mkdir -p "$build"
c++ -std=c++17 -O3 -DNDEBUG -frounding-math -static jobs/peers/cgal.cpp \
    -o "$build/cgal-peer" -lmpfr -lgmp
