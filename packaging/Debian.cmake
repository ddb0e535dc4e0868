# `cpack`, in the build folder, makes one Debian package of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the voroflip authors" CACHE STRING "The maintainer of the package")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"voroflip reads a series of density fields or of points, in 2D or 3D, links
each droplet to its Voronoi neighbours, follows them and reports every change:
the T1 plastic events. This package has the tool, the libraries, the C headers
and the Fortran module.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(VOROFLIP_MPI)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpi-default-bin)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS mpi-default-dev)
endif()
include(CPack)
