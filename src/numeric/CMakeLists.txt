hurstle_add_objects(hurstle_numeric
  real_fft.c rows.c twiddle.c cpu/fft.c cpu/workspaces.c cpu/job.c cpu/ranges.c gpu/fft_kernel.c gpu/fft_shape.c gpu/kernel.c)
hurstle_add_vector_objects(hurstle_numeric cpu/fft_lanes.c)
hurstle_add_kernels(hurstle_numeric_kernels gpu/fft_middle.cl)
hurstle_add_vector_objects(hurstle_sums F64_ONLY cpu/sums_lanes.c)
hurstle_add_objects(hurstle_fitting descend.c fourier.c minimise.c)
