file(GLOB models CONFIGURE_DEPENDS models/*/*.c)
hurstle_add_objects(hurstle_simulate
  model.c simulation.c fgn/cpu.c fgn/fgn.c fgn/gpu.c fgn/spectrum.c ${models})
hurstle_add_vector_objects(hurstle_simulate fgn/cpu_lanes.c)
hurstle_add_kernels(hurstle_simulate_kernels
  fgn/fgn_first.cl fgn/fgn_last.cl fgn/fgn_origin.cl fgn/fgn_whole.cl)
