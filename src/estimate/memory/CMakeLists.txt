hurstle_add_objects(hurstle_memory
  arfima.c band.c choice.c curve.c cycle.c dfa.c estimate.c exact_local_whittle.c fgn_fit.c fgn_spectrum.c
  fitter.c line.c local_whittle.c log_periodogram.c memory.c method.c path.c rescaled_range.c rivals.c series.c
  variogram.c volatility.c whittle.c whittle_noise.c)
