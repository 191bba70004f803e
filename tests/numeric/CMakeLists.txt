hurstle_add_test(fft DEVICES LIBRARIES hurstle_oracles)
hurstle_add_test(fourier LIBRARIES hurstle_oracles)
hurstle_add_test(minimise)
hurstle_add_test(zeta)

hurstle_add_test(random DEVICES LIBRARIES hurstle_oracles)
set(HURSTLE_INTO test_random)
hurstle_add_vector_objects(test_random random_lanes.c)
hurstle_add_kernels(test_random_kernels random_probe.cl)

hurstle_add_test(elementary)
set(HURSTLE_INTO test_elementary)
hurstle_add_vector_objects(test_elementary elementary_lanes.c)

hurstle_add_test(poisson_sampler)
set(HURSTLE_INTO test_poisson_sampler)
hurstle_add_vector_objects(test_poisson_sampler poisson_lanes.c)
hurstle_label_tests(long fft.opencl)
