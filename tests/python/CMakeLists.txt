# Tests of the Python package: one CTest test for each test_*.py. conftest.py lists the environment
# variables. Python cannot load a module that was built with sanitizers.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ python_ name ${name})
  add_test(NAME ${name}
           COMMAND ${VOROFLIP_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python VOROFLIP=$<TARGET_FILE:voroflip_tool>)
  set_tests_properties(${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in"
    LABELS python TIMEOUT 1800 ENVIRONMENT "${environment}" DISABLED ${VOROFLIP_SANITIZE})
endforeach()
set_tests_properties(python_libraries PROPERTIES LABELS "python;gpu")
