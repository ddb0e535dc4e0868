# shellcheck shell=bash
# Sourced by the other scripts: moves to the repository's root, installs packages and builds.
#   VOROFLIP_BUILD  the build folder (default: build, in the repository)
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
build=${VOROFLIP_BUILD:-build}

# Installs those of the Debian or Ubuntu packages that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu; assuming that it has the like of: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_for_tool() {
    install_packages build-essential cmake ninja-build pkg-config \
        libopenmpi-dev openmpi-bin libhdf5-openmpi-dev zlib1g-dev \
        libtiff-dev libpng-dev libexpat1-dev libzip-dev \
        libcjson-dev libinih-dev libdeflate-dev liblz4-dev liblzma-dev
}

install_for_tests() {
    install_for_tool
    install_packages libcmocka-dev libgmp-dev \
        python3-numpy python3-h5py python3-scipy python3-pytest python3-tifffile python3-pil
    install_packages libhdf5-dev gfortran file groff-base zsh fish python3-matplotlib python3-pandas
    install_packages python3-dev python3-venv python3-mpi4py git ffmpeg
    # Debian's VTK is too old to read polyhedra from VTKHDF.
    install_packages chromium python3-pip
    [[ -d .test-packages/vtkmodules ]] ||
        /usr/bin/python3 -m pip install --quiet --no-deps --target .test-packages 'vtk==9.7.*'
}

# configure [CMAKE_OPTION...]. A folder that is already configured keeps its generator.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$build" "$@"
}

# compile TARGET
compile() {
    cmake --build "$build" --parallel "$(nproc)" --target "$1"
}

# build_tool [PACKAGE...] installs those too, and builds the optimised tool. It prints to stderr.
build_tool() {
    install_for_tool
    install_packages "$@"
    configure -DCMAKE_BUILD_TYPE=Release
    compile voroflip_tool
} >&2
