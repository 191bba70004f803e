/* Checked requests of the filter, on any device. */
#ifndef HST_FRACDIFF_DIFF_H
#define HST_FRACDIFF_DIFF_H

#include "fracdiff/request.h"

/* On a resolved stream. It waits only to refuse. */
hst_status hst_diff_queue_pull_back(const hst_diff_request *request, hst_stream *stream,
                                    hst_error *error);

#endif
