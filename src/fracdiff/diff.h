/* Checked requests of the filter, on any device. */
#ifndef HST_FRACDIFF_DIFF_H
#define HST_FRACDIFF_DIFF_H

#include "fracdiff/request.h"

/* Both work on a resolved stream, and need no plan. Unless the request gives NaN, they wait if
 * there is anything that they could refuse. */
hst_status hst_diff_queue(const hst_diff_request *request, hst_stream *stream, hst_error *error);
hst_status hst_diff_queue_pull_back(const hst_diff_request *request, hst_stream *stream,
                                    hst_error *error);

#endif
