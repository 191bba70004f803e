hurstle_add_objects(hurstle_memory
  arfima.c curve.c dfa.c estimate.c exact_local_whittle.c fitter.c line.c log_periodogram.c memory.c method.c octaves.c
  rescaled_range.c variogram.c whittle_noise.c)
hurstle_add_vector_objects(hurstle_memory F64_ONLY noise_sums_lanes.c)
