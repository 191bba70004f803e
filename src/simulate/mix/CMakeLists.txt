hurstle_add_objects(hurstle_mix labels.c plan.c run.c)
hurstle_add_vector_objects(hurstle_mix mix_lanes.c)
hurstle_add_kernels(hurstle_mix_kernels mix_labels.cl mix_places.cl)
