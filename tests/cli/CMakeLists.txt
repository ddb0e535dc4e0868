# Tests of the tool as users run it: one CTest test for each test_*.py. conftest.py lists the
# environment variables that choose the device and the data.
find_program(VOROFLIP_PYTHON python3 HINTS /usr/bin
             DOC "A Python with pytest, NumPy, SciPy and h5py")
find_package(MPI REQUIRED COMPONENTS C)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ cli_ name ${name})
  add_test(NAME ${name}
           COMMAND ${VOROFLIP_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS cli TIMEOUT 1800 ENVIRONMENT
    "VOROFLIP=$<TARGET_FILE:voroflip_tool>;VOROFLIP_TEST_MPIRUN=${MPIEXEC_EXECUTABLE}")
endforeach()
# The address sanitizer holds on to freed memory.
set_tests_properties(cli_memory PROPERTIES DISABLED ${VOROFLIP_SANITIZE})
