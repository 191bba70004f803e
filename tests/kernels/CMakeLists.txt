hurstle_add_test(cuda_sources)
set_tests_properties(cuda_sources PROPERTIES LABELS slow)

# Small runs of every kernel, for the tools that watch each access: Oclgrind here, and
# compute-sanitizer on a GPU.
hurstle_add_test(every_kernel DEVICES LIBRARIES test_simulate_support test_fracdiff_support)
