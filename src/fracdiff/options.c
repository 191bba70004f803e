#include "fracdiff/options.h"

#include "base/error.h"
#include "fracdiff/weights.h"
#include "numeric/rows.h"

#include <inttypes.h>

hst_status hst_diff_options_read(const hst_diff_options *options, hst_diff_options *own,
                                 int64_t *window, hst_error *error)
{
    HST_TRY(hst_options_read(options, own, sizeof *own, "hst_diff_options", error));
    HST_TRY(hst_check_real_type(own->dtype, error));
    if ((unsigned)own->method > HST_DIFF_FFT)
        return HST_FAIL(error, HST_INVALID, "method %d is not an hst_diff_method", own->method);
    if ((unsigned)own->warmup > HST_WARMUP_PARTIAL)
        return HST_FAIL(error, HST_INVALID, "warmup %d is not an hst_warmup", own->warmup);
    if ((unsigned)own->missing > HST_MISSING_ERROR)
        return HST_FAIL(error, HST_INVALID, "missing %d is not an hst_missing", own->missing);
    if (own->expanding && own->warmup == HST_WARMUP_NAN)
        return HST_FAIL(error, HST_INVALID, "an expanding window has no warm-up to leave missing");
    if (own->length < 0)
        return HST_FAIL(error, HST_INVALID, "length is %" PRId64 "; it must not be negative",
                        own->length);
    return hst_weights_count(own, window, error);
}

hst_status hst_diff_window(const hst_diff_options *options, int64_t *window, hst_error *error)
{
    if (!window)
        return HST_FAIL(error, HST_INVALID, "the place for the window is NULL");
    hst_diff_options own;
    return hst_diff_options_read(options, &own, window, error);
}
