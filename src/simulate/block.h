/* A run's output or cotangent as a block, with the axes (paths, components, length). */
#ifndef HST_SIMULATE_BLOCK_H
#define HST_SIMULATE_BLOCK_H

#include "simulate/plan.h"

/* Checks a caller's array against the plan, and that the run has values for all its paths. */
hst_status hst_block_read(const hst_simulation *plan, const hst_values *values,
                          const hst_array *array, const char *role, bool is_output,
                          hst_array *block, hst_error *error);

hst_array hst_block_first_component(const hst_array *block);

/* A packed block of the same shape on the device. The caller frees its buffer. */
hst_status hst_block_stage(const hst_array *block, hst_device *device, hst_stream *stream,
                           hst_buffer **buffer, hst_array *staged, hst_error *error);

/* `unit` is "path" or "draw", and so many of it share an array's element. */
hst_status hst_check_indices(const hst_values *values, const char *unit, uint64_t first,
                             int64_t count, uint64_t sharing, hst_error *error);

#endif
