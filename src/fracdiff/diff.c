/* Differencing complete series. */
#include "base/error.h"
#include "device/array.h"
#include "device/device.h"
#include "fracdiff/block.h"

hst_status hst_diff_run(hst_diff *diff, const hst_array *in, const hst_array *out,
                        hst_stream *stream, hst_error *error)
{
    if (!diff)
        return HST_FAIL_NULL(error, "the plan");
    hst_stream *resolved = NULL;
    hst_array from;
    hst_array to;
    HST_TRY(hst_stream_resolve(diff->device, stream, &resolved, error));
    HST_TRY(hst_diff_check_arrays(diff, in, out, &from, &to, error));
    if (hst_arrays_overlap(&from, &to))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the input");
    HST_TRY(hst_diff_check_length(diff, from.shape[1], diff->partial, error));
    if (hst_array_count(&to) == 0 || (!diff->log && diff->missing == HST_MISSING_PROPAGATE))
        return hst_diff_convolve(diff, &from, &to, diff->partial, stream, error);

    /* Earlier work on the stream may still be writing the input. */
    HST_TRY(hst_stream_wait(resolved, error));
    return hst_diff_block(diff, NULL, &from, &to, error);
}
