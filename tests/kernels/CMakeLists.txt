hurstle_add_test(cuda_sources)
hurstle_add_test(model_sources LIBRARIES test_simulate_support)
hurstle_add_test(own_sources)
hurstle_add_test(dual_sources LIBRARIES test_simulate_support)
hurstle_label_tests(long cuda_sources dual_sources model_sources)

# Small runs of every kernel, for the tools that watch each access: Oclgrind here, and
# compute-sanitizer on a GPU.
hurstle_add_test(every_kernel DEVICES LIBRARIES test_simulate_support test_fracdiff_support)
hurstle_label_tests(long every_kernel.opencl)

# Oclgrind preloads itself, which a sanitizer does not allow, and exits with 0 whatever it finds.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT HURSTLE_SANITIZE)
  add_test(NAME every_kernel.oclgrind
    COMMAND ${OCLGRIND} --check-api --data-races $<TARGET_FILE:test_every_kernel> opencl)
  set_tests_properties(every_kernel.oclgrind PROPERTIES TIMEOUT 1200 LABELS long
    FAIL_REGULAR_EXPRESSION "Invalid (read|write)|data race|divergence|error detected"
    ENVIRONMENT "HURSTLE_CACHE=${PROJECT_BINARY_DIR}/test-cache;HURSTLE_EXACT_BUFFERS=1")
endif()

hurstle_add_test(without_f64 LIBRARIES test_simulate_support test_fracdiff_support)
