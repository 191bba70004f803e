/* The plan: picks a driver, checks arrays, and stages those that the driver cannot reach. */
#include "fracdiff/plan.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/options.h"
#include "fracdiff/weights.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdlib.h>

/* So few results are cheaper as direct sums than by a transform, whatever the window. */
enum { MAX_RESULTS_OF_A_TICK = 32 };

hst_status hst_diff_check_length(const hst_diff *diff, int64_t length, bool partial,
                                 hst_error *error)
{
    if (diff->expanding && length > diff->window)
        return HST_FAIL(error, HST_INVALID,
                        "the series has %" PRId64 " values, but the expanding plan is for %" PRId64,
                        length, diff->window);
    if (!partial && length < diff->window)
        return HST_FAIL(error, HST_INVALID,
                        "the window is %" PRId64 " values, but the series has only %" PRId64
                        "; raise the threshold, shorten the window or take a partial warm-up",
                        diff->window, length);
    return HST_OK;
}

/* The CPU takes integer differences as a step of their own. A GPU has them in its weights. */
static hst_status factor_filter(const hst_diff *diff, const hst_diff_options *options,
                                const hst_factors *factors, hst_filter *filter, double **weights,
                                hst_error *error)
{
    if (diff->on_cpu) {
        filter->window = factors->window;
        filter->integer_order = factors->integer_order;
        return hst_weights_of_remainder(factors, diff->dtype, weights, error);
    }
    /* An expanding window gains weights here, but they lie past the series' start. */
    hst_diff_options product = {.d = options->d, .whole_first = true, .dtype = diff->dtype};
    filter->window = factors->window + factors->integer_order;
    filter->holds_difference = true;
    return hst_weights_create(&product, filter->window, weights, error);
}

static hst_status plan_driver(hst_diff *diff, const hst_diff_options *options, hst_error *error)
{
    double *weights = NULL;
    hst_factors factors = hst_weights_factor(options, diff->window);
    hst_filter filter = {diff->dtype, options->method, diff->window, .length = options->length};
    /* This also refuses an order whose integer differences would overflow. */
    HST_TRY(hst_weights_create(options, diff->window, &weights, error));
    if (factors.integer_order > 0) {
        free(weights);
        HST_TRY(factor_filter(diff, options, &factors, &filter, &weights, error));
    }
    filter.weights = weights;
    hst_status status = (diff->on_cpu ? hst_filter_plan_cpu : hst_filter_plan_gpu)(
        diff->device, &filter, &diff->driver, error);
    free(weights);
    return status;
}

hst_diff hst_diff_outline(hst_device *device, const hst_diff_options *options, int64_t window)
{
    hst_diff plan = {
        .device = device,
        .on_cpu = hst_device_limits_of(device)->kind == HST_DEVICE_CPU,
        .steps = hst_step_functions_pick(options->dtype),
        .dtype = options->dtype,
        .window = window,
        .expanding = options->expanding,
        .partial = hst_diff_is_partial(options),
        .missing = options->missing,
        .log = options->log,
        .options = *options,
    };
    plan.options.size = sizeof plan.options;
    return plan;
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
    int64_t window = 0;
    HST_TRY(hst_diff_options_read(options, &own, &window, error));
    hst_diff plan = hst_diff_outline(device, &own, window);
    if (own.length > 0)
        HST_TRY(hst_diff_check_length(&plan, own.length, plan.partial, error));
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

hst_filter_rows hst_diff_rows(const hst_diff *diff, hst_array in, hst_array out, bool partial)
{
    int64_t length = in.shape[1];
    int64_t head = partial ? hst_min(diff->window - 1, DIRECT_HEAD) : diff->window - 1;
    hst_filter_rows rows = {.in = in, .out = out, .head_missing = !partial};
    rows.begin = length - out.shape[1];
    rows.split = hst_max(rows.begin, hst_min(head, length));
    if (partial && diff->on_cpu && out.shape[1] <= MAX_RESULTS_OF_A_TICK)
        rows.split = length;
    return rows;
}

static hst_status run_part(const hst_diff *diff, hst_array in, hst_array out, bool partial,
                           hst_stream *stream, hst_error *error)
{
    hst_filter_rows rows = hst_diff_rows(diff, in, out, partial);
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

hst_status hst_diff_check_results(const hst_array *from, const hst_array *to, const char *role,
                                  hst_error *error)
{
    if (to->shape[0] != from->shape[0] || to->shape[1] > from->shape[1])
        return HST_FAIL(error, HST_INVALID,
                        "%s is %" PRId64 " x %" PRId64 " and the input %" PRId64 " x %" PRId64
                        "; it needs as many rows, and no longer ones",
                        role, to->shape[0], to->shape[1], from->shape[0], from->shape[1]);
    return HST_OK;
}

hst_status hst_diff_check_arrays(const hst_diff *diff, const hst_array *in, const hst_array *out,
                                 hst_array *from, hst_array *to, hst_error *error)
{
    HST_TRY(hst_rows_of_input(in, "the input", diff->device, diff->dtype, from, error));
    HST_TRY(hst_rows_of_output(out, "the output", diff->device, diff->dtype, to, error));
    return hst_diff_check_results(from, to, "the output", error);
}

hst_status hst_diff_convolve(const hst_diff *diff, const hst_array *from, const hst_array *to,
                             bool partial, hst_stream *stream, hst_error *error)
{
    hst_stream *resolved = NULL;
    HST_TRY(hst_stream_resolve(diff->device, stream, &resolved, error));
    if (hst_array_count(to) == 0)
        return HST_OK;
    bool in_reach = hst_rows_in_reach(from, diff->device) && hst_rows_in_reach(to, diff->device);
    int64_t part = in_reach ? from->shape[0] : hst_rows_a_stage(from);
    hst_status status = HST_OK;
    for (int64_t done = 0; done < from->shape[0] && status == HST_OK; done += part)
        status = run_part(diff, hst_rows_slice(from, done, part), hst_rows_slice(to, done, part),
                          partial, resolved, error);
    return hst_rows_finish(status, stream, resolved, error);
}

void hst_diff_free(hst_diff *diff)
{
    if (diff)
        diff->driver->free(diff->driver);
    free(diff);
}
