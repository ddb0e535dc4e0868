# The compute library through its public API, on one rank.
add_executable(test_library main.c)
target_link_libraries(test_library PRIVATE test_support)
voroflip_add_groups(test_library test)
foreach(group IN LISTS groups)
  add_test(NAME library_${group} COMMAND test_library cpu ${group})
  set_tests_properties(library_${group} PROPERTIES LABELS library TIMEOUT 900)
endforeach()

# One process runs every group, because each start of CUDA takes a second.
add_test(NAME library_gpu COMMAND test_library gpu)
set_tests_properties(library_gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 900)
