/* Making embedded noise is arithmetic, and short steps through it are mostly memory traffic. So a
 * large batch on CUDA goes in slices, each stepped on a side stream beside the next's noise. */
#ifndef HST_SIMULATE_STEPPED_OVERLAP_H
#define HST_SIMULATE_STEPPED_OVERLAP_H

#include "simulate/stepped/stepped.h"

/* Leaves `sides` empty where they would gain nothing. The driver frees them. */
hst_status hst_overlap_create(hst_stepped *self, bool is_short, hst_error *error);

bool hst_overlap_suits(const hst_stepped *self, const hst_step_batch *batch);

/* Fills the batch's noise and takes its steps. Even after a failure, later work on `stream` comes
 * after all that was queued. */
hst_status hst_overlap_run(const hst_stepped *self, const hst_step_batch *batch, hst_stream *stream,
                           hst_error *error);

#endif
