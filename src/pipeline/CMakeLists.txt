hurstle_add_objects(hurstle_pipeline
  batch.c compute.c diff_step.c host_source.c pipeline.c queue.c report.c run.c
  simulation_source.c stage_step.c)
