hurstle_add_objects(hurstle_memory
  arfima.c centre.c curve.c dfa.c estimate.c exact_local_whittle.c fgn_spectrum.c line.c
  local_whittle.c log_periodogram.c memory.c method.c path_test.c rescaled_range.c variogram.c
  whittle.c whittle_noise.c)
