/* Panels that stay on their GPU. The orders come with the run there, so nothing is planned. */
#ifndef HST_FEATURES_ON_DEVICE_H
#define HST_FEATURES_ON_DEVICE_H

#include "features/pairing.h"

#include "fracdiff/portable/call.h"

/* Whether the values, the output and any history are each a matrix of one type, whose rows are the
 * same series, with one order each. */
bool hst_call_is_plain(const hst_call *call, const hst_pairing *pairing);

/* Whether it is plain, and those are all on the call's device, which is a GPU that has f64. The
 * rest of this file is only for such calls. */
bool hst_call_is_on_device(const hst_call *call, const hst_pairing *pairing);

/* A matrix of the history and then the values. The caller frees its buffer. */
hst_status hst_device_join_history(const hst_call *call, hst_buffer **buffer, hst_array *joined);

/* Differences the call's values, unless the orders need plans of their own. */
hst_status hst_device_transform(const hst_call *call, const hst_pairing *pairing, bool *is_done);

/* Both give pinned memory with an hst_inverse_survey for each series, which the caller frees. The
 * first has only their starts, beside the history's. The second inverts them, and gives NULL
 * instead if that is left to the host. */
hst_status hst_device_survey(const hst_call *call, hst_buffer **surveys);
hst_status hst_device_invert(const hst_call *call, const hst_pairing *pairing, bool has_history,
                             int64_t start, hst_buffer **surveys);

#endif
