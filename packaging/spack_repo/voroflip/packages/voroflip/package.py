"""The recipe for Spack 1.0 and later. It builds the checkout that holds it."""

# Spack is not among the packages that the type checker sees.
# mypy: disable-error-code="import-not-found, misc"

from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version, when
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Voroflip(CMakePackage, CudaPackage):
    """Finds where and when neighbours swap in foams and emulsions."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")

    version("main", branch="main")

    variant("tool", default=True, description="Build the command-line tool")
    variant("mpi", default=True, description="Run on MPI ranks")
    variant("nccl", default=False, when="+cuda+mpi", description="Carry GPU memory with NCCL")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("cmake@3.22:", type="build")
    depends_on("mpi", when="+mpi")
    depends_on("cuda@11.7:", when="+cuda")
    depends_on("nccl@2.14:", when="+nccl")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPUs, as in cuda_arch=90")

    with when("+tool"):
        depends_on("pkgconfig", type="build")
        depends_on("hdf5@1.10.7:1.10,1.12.1: +mpi", when="+mpi")
        depends_on("hdf5@1.10.7:1.10,1.12.1: ~mpi", when="~mpi")
        depends_on("zlib-api")
        depends_on("libtiff@4.5:")
        depends_on("libpng")
        depends_on("expat")
        depends_on("libzip")
        depends_on("libinih")
        depends_on("cjson")
        depends_on("libdeflate")
        depends_on("lz4")
        depends_on("xz")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define_from_variant("VOROFLIP_TOOL", "tool"),
            self.define_from_variant("VOROFLIP_MPI", "mpi"),
            self.define_from_variant("VOROFLIP_CUDA", "cuda"),
            self.define("VOROFLIP_TESTS", False),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CUDA_COMPILER", self.spec["cuda"].prefix.bin.nvcc))
            architectures = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", architectures))
        return arguments
