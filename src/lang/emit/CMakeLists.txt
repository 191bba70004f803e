hurstle_add_objects(hurstle_emit
  check.c dot.c edge.c expression.c hoist.c interval.c kernel.c packing.c ranges.c spelling.c
  statement.c step.c tables.c tangent.c analysis.c writer.c)
hurstle_add_kernels(hurstle_emit_support support.cl)
