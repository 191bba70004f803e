add_library(test_simulate_support STATIC paths.c)
target_link_libraries(test_simulate_support PUBLIC hurstle_test_support hurstle_oracles)

hurstle_add_test(spectrum LIBRARIES test_simulate_support)
foreach(name paths simulation law longest_paths)
  hurstle_add_test(${name} DEVICES LIBRARIES test_simulate_support)
endforeach()
set_tests_properties(longest_paths.cpu longest_paths.cuda longest_paths.opencl PROPERTIES
  LABELS slow RESOURCE_LOCK memory)
