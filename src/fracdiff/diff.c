/* The public plan: checks arguments, and stages arrays that a driver cannot reach. */
#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/filter.h"
#include "fracdiff/weights.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdlib.h>

struct hst_diff {
    hst_device *device;
    hst_filter_driver *driver;
    hst_dtype dtype;
    int64_t window;
    bool expanding;
    bool partial;
};

static hst_status read_options(const hst_diff_options *options, hst_diff_options *own,
                               int64_t *window, hst_error *error)
{
    HST_TRY(hst_options_read(options, own, sizeof *own, "hst_diff_options", error));
    HST_TRY(hst_check_real_type(own->dtype, error));
    if ((unsigned)own->method > HST_DIFF_FFT)
        return HST_FAIL(error, HST_INVALID, "method %d is not an hst_diff_method", own->method);
    if ((unsigned)own->warmup > HST_WARMUP_PARTIAL)
        return HST_FAIL(error, HST_INVALID, "warmup %d is not an hst_warmup", own->warmup);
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
    return read_options(options, &own, window, error);
}

static hst_status check_length(const hst_diff *diff, int64_t length, hst_error *error)
{
    if (diff->expanding && length > diff->window)
        return HST_FAIL(error, HST_INVALID,
                        "the series has %" PRId64 " values, but the expanding plan is for %" PRId64,
                        length, diff->window);
    if (!diff->partial && length < diff->window)
        return HST_FAIL(error, HST_INVALID,
                        "the window is %" PRId64 " values, but the series has only %" PRId64
                        "; raise the threshold, shorten the window or take a partial warm-up",
                        diff->window, length);
    return HST_OK;
}

static hst_status plan_driver(hst_diff *diff, const hst_diff_options *options, hst_error *error)
{
    double *weights = NULL;
    HST_TRY(hst_weights_create(options, diff->window, &weights, error));
    hst_filter filter = {diff->dtype, options->method, diff->window, options->length, weights};
    bool on_cpu = hst_device_limits_of(diff->device)->kind == HST_DEVICE_CPU;
    hst_status status = (on_cpu ? hst_filter_plan_cpu : hst_filter_plan_gpu)(diff->device, &filter,
                                                                             &diff->driver, error);
    free(weights);
    return status;
}

hst_status hst_diff_create(hst_device *device, const hst_diff_options *options, hst_diff **diff,
                           hst_error *error)
{
    if (!diff)
        return HST_FAIL(error, HST_INVALID, "the place for the plan is NULL");
    *diff = NULL;
    if (!device)
        return HST_FAIL(error, HST_INVALID, "the device is NULL");
    hst_diff_options own;
    hst_diff plan = {.device = device};
    HST_TRY(read_options(options, &own, &plan.window, error));
    plan.dtype = own.dtype;
    plan.expanding = own.expanding;
    plan.partial = own.expanding || own.warmup == HST_WARMUP_PARTIAL;
    if (own.length > 0)
        HST_TRY(check_length(&plan, own.length, error));
    HST_TRY(plan_driver(&plan, &own, error));
    *diff = malloc(sizeof **diff);
    if (!*diff) {
        plan.driver->free(plan.driver);
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a plan");
    }
    **diff = plan;
    return HST_OK;
}

const char *hst_diff_method_name(const hst_diff *diff)
{
    return diff ? diff->driver->method_name : NULL;
}

static hst_status run_part(hst_diff *diff, hst_array in, hst_array out, hst_stream *stream,
                           hst_error *error)
{
    int64_t length = in.shape[1];
    int64_t head = diff->partial ? hst_min(diff->window - 1, DIRECT_HEAD) : diff->window - 1;
    hst_filter_rows rows = {.in = in, .out = out, .head_missing = !diff->partial};
    rows.begin = length - out.shape[1];
    rows.split = hst_max(rows.begin, hst_min(head, length));

    hst_status status = hst_rows_stage(&in, diff->device, stream, &rows.in, error);
    if (status == HST_OK)
        status = hst_rows_stage(&out, diff->device, stream, &rows.out, error);
    if (status == HST_OK && !hst_rows_in_reach(&in, diff->device))
        status = hst_array_copy(&rows.in, &in, stream, error);
    if (status == HST_OK)
        status = hst_array_use(&rows.in, stream, error);
    if (status == HST_OK)
        status = hst_array_use(&rows.out, stream, error);
    if (status == HST_OK)
        status = diff->driver->run(diff->driver, &rows, stream, error);
    if (status == HST_OK && !hst_rows_in_reach(&out, diff->device))
        status = hst_array_copy(&out, &rows.out, stream, error);
    hst_rows_release(&in, &rows.in);
    hst_rows_release(&out, &rows.out);
    return status;
}

static hst_status check_shapes(const hst_diff *diff, const hst_array *in, const hst_array *out,
                               hst_error *error)
{
    if (out->shape[0] != in->shape[0] || out->shape[1] > in->shape[1])
        return HST_FAIL(error, HST_INVALID,
                        "the output is %" PRId64 " x %" PRId64 " and the input %" PRId64
                        " x %" PRId64 "; it needs as many rows, and no longer ones",
                        out->shape[0], out->shape[1], in->shape[0], in->shape[1]);
    if (hst_arrays_overlap(in, out))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the input");
    return check_length(diff, in->shape[1], error);
}

hst_status hst_diff_run(hst_diff *diff, const hst_array *in, const hst_array *out,
                        hst_stream *stream, hst_error *error)
{
    if (!diff)
        return HST_FAIL(error, HST_INVALID, "the plan is NULL");
    hst_device *device = diff->device;
    hst_stream *resolved = NULL;
    hst_array from;
    hst_array to;
    HST_TRY(hst_stream_resolve(device, stream, &resolved, error));
    HST_TRY(hst_rows_of_input(in, "the input", device, diff->dtype, &from, error));
    HST_TRY(hst_rows_of_output(out, "the output", device, diff->dtype, &to, error));
    HST_TRY(check_shapes(diff, &from, &to, error));
    if (hst_array_count(&to) == 0)
        return HST_OK;

    bool in_reach = hst_rows_in_reach(&from, device) && hst_rows_in_reach(&to, device);
    int64_t part = in_reach ? from.shape[0] : hst_rows_a_stage(&from);
    hst_status status = HST_OK;
    for (int64_t done = 0; done < from.shape[0] && status == HST_OK; done += part)
        status = run_part(diff, hst_rows_slice(&from, done, part), hst_rows_slice(&to, done, part),
                          resolved, error);
    return hst_rows_finish(status, stream, resolved, error);
}

void hst_diff_free(hst_diff *diff)
{
    if (diff)
        diff->driver->free(diff->driver);
    free(diff);
}
