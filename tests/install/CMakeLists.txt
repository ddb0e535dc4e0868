# What is installed, packaged or fetched, used from outside the checkout. conftest.py lists what
# the tests take from this build.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ install_ name ${name})
  add_test(NAME ${name}
           COMMAND ${VOROFLIP_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # Installing and packaging write to the build folder.
  set_tests_properties(${name} PROPERTIES LABELS install TIMEOUT 1800 RESOURCE_LOCK build_folder
    ENVIRONMENT "VOROFLIP_BUILD=${PROJECT_BINARY_DIR};VOROFLIP_TEST_MPIRUN=${MPIEXEC_EXECUTABLE}")
endforeach()
