hurstle_add_objects(hurstle_own code.c describe.c directions.c fault.c roughness.c start.c)
hurstle_add_vector_objects(hurstle_own steps_lanes.c)
hurstle_add_kernels(hurstle_own_sources
  own_cpu.cl own_dual_cpu.cl own_dual_gpu.cl own_gpu.cl vector_math.cl DEPENDS own_cpu.cl)
