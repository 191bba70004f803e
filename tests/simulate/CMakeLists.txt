add_library(test_simulate_support STATIC models.c paths.c)
target_link_libraries(test_simulate_support PUBLIC hurstle_test_support hurstle_oracles)

hurstle_add_test(spectrum LIBRARIES test_simulate_support)
foreach(name paths simulation law longest_paths catalogue edges stepped events)
  hurstle_add_test(${name} DEVICES LIBRARIES test_simulate_support)
endforeach()
set_tests_properties(longest_paths.cpu longest_paths.cuda longest_paths.opencl PROPERTIES
  LABELS long RESOURCE_LOCK memory)
# These compile a kernel for each model, and share them through the cache.
set_tests_properties(catalogue.opencl edges.opencl events.opencl PROPERTIES
  LABELS long RESOURCE_LOCK models TIMEOUT 3000)

hurstle_add_test(own DEVICES)
hurstle_label_tests(long paths.opencl law.opencl simulation.opencl own.opencl)
