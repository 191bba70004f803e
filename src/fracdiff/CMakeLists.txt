hurstle_add_objects(hurstle_fracdiff
  block.c diff.c far_lags.c filter.c inverse.c missing.c options.c plan.c recursion.c request.c
  streaming.c weights.c cpu/driver.c cpu/gradient.c cpu/inverse.c cpu/orders.c
  gpu/call.c gpu/driver.c gpu/filter.c gpu/gaps.c gpu/gradient.c gpu/inverse.c gpu/run.c
  gpu/spectrum.c gpu/sweeps.c gpu/tables.c)
hurstle_add_vector_objects(hurstle_fracdiff
  cpu/direct_lanes.c cpu/fft_lanes.c cpu/integer_lanes.c cpu/solve_lanes.c cpu/steps_lanes.c
  cpu/tick_lanes.c)
hurstle_add_kernels(hurstle_fracdiff_kernels
  gpu/diff_direct.cl gpu/diff_fused.cl gpu/diff_gaps.cl gpu/diff_gradient.cl
  gpu/diff_gradient_fused.cl gpu/diff_inverse.cl gpu/diff_inverse_survey.cl gpu/diff_spectrum.cl
  gpu/diff_survey.cl gpu/diff_sweep.cl gpu/diff_weights.cl)
