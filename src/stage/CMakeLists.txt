hurstle_add_objects(hurstle_stage
  assumptions.c call.c checks.c cover.c fault.c grid.c header.c image.c launch.c program.c shapes.c stage.c
  translate.c)
