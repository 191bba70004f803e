/* The sink for gradients: each path's tangents are contracted with a cotangent as they are made,
 * and then summed over the paths of a draw, or over all, in a fixed order. */
#ifndef HST_SIMULATE_SINKS_COTANGENT_H
#define HST_SIMULATE_SINKS_COTANGENT_H

#include "simulate/dual/dual.h"

/* `cotangent` is (paths, components, length). `results` has a row in the device's memory for each
 * of the pass's directions, with one element for the sum over all paths, or one for each draw. */
hst_status hst_cotangent_contract(const hst_dual *dual, const hst_array *cotangent,
                                  const hst_array *results, hst_stream *stream, hst_error *error);

#endif
