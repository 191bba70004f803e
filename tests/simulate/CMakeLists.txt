add_library(test_simulate_support STATIC models.c paths.c)
target_link_libraries(test_simulate_support PUBLIC hurstle_test_support hurstle_oracles)

hurstle_add_test(spectrum LIBRARIES test_simulate_support)
foreach(name paths simulation law longest_paths catalogue edges stepped events scan values)
  hurstle_add_test(${name} DEVICES LIBRARIES test_simulate_support)
endforeach()
set_tests_properties(longest_paths.cpu longest_paths.cuda longest_paths.opencl PROPERTIES
  LABELS exhaustive RESOURCE_LOCK memory)
# These compile a kernel for each model, and share them through the cache.
set_tests_properties(catalogue.opencl edges.opencl events.opencl scan.opencl PROPERTIES
  LABELS exhaustive RESOURCE_LOCK models TIMEOUT 3000)
# A model for each way of making paths, which is as many as every change can wait for.
add_test(NAME catalogue_sample.opencl COMMAND test_catalogue opencl)
set(environment HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache
  HURSTLE_TEST_MODELS=heston,fou,rbergomi,merton,garch)
set_tests_properties(catalogue_sample.opencl PROPERTIES
  SKIP_RETURN_CODE 77 TIMEOUT 1200 LABELS long ENVIRONMENT "${environment}")
add_test(NAME scan_sample.opencl COMMAND test_scan opencl)
set(environment HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache HURSTLE_TEST_MODELS=garch,fvasicek)
set_tests_properties(scan_sample.opencl PROPERTIES
  SKIP_RETURN_CODE 77 TIMEOUT 1200 LABELS long ENVIRONMENT "${environment}")

hurstle_add_test(mix DEVICES)
hurstle_add_test(own DEVICES)
hurstle_label_tests(long paths.opencl law.opencl simulation.opencl own.opencl values.opencl)
