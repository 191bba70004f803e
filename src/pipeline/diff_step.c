/* Differencing as a step. To carry history it joins the last window - 1 values of each row to the
 * front of the next item's, on the device, and asks the plan for the new results alone. With
 * the log or a rule for gaps, which are applied on the host, a streaming filter keeps the history.
 */
#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "pipeline/pipeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct diff_step {
    hst_step base;
    hst_device *device;
    hst_diff *plan;
    int64_t window;
    bool is_expanding;
    bool is_partial;
    bool uses_filter;
    hst_diff_filter *filter;
    hst_batch joined; /* the latest item behind its history */
    int64_t seen;     /* values in each series so far */
} diff_step;

static hst_array as_rows(const hst_array *array)
{
    int64_t length = array->shape[array->rank - 1];
    hst_array rows = hst_array_matrix(array->data, array->device, array->dtype,
                                      hst_array_count(array) / length, length);
    rows.buffer = array->buffer;
    return rows;
}

static hst_array columns_of(const hst_array *rows, int64_t first, int64_t count)
{
    hst_array part = *rows;
    part.offset += first * (int64_t)hst_dtype_size(rows->dtype);
    part.shape[1] = count;
    return part;
}

static hst_status check_continuation(const diff_step *step, const hst_array *rows, hst_error *error)
{
    int64_t before = step->joined.arrays[0].shape[0];
    if (step->seen > 0 && rows->shape[0] != before)
        return HST_FAIL(error, HST_INVALID,
                        "the item has %" PRId64 " series, but the history is of %" PRId64,
                        rows->shape[0], before);
    if (step->is_expanding && step->seen + rows->shape[1] > step->window)
        return HST_FAIL(error, HST_INVALID,
                        "the series come to %" PRId64
                        " values, but the expanding plan is for %" PRId64,
                        step->seen + rows->shape[1], step->window);
    return HST_OK;
}

static hst_status join(const diff_step *step, const hst_array *rows, hst_batch *joined,
                       hst_stream *stream, hst_error *error)
{
    int64_t kept = hst_min(step->seen, step->window - 1);
    hst_port port = {rows->dtype, 2, {rows->shape[0], kept + rows->shape[1]}};
    HST_TRY(hst_batch_add(joined, &port, step->device, stream, error));
    if (kept > 0) {
        const hst_array *earlier = &step->joined.arrays[0];
        hst_array history = columns_of(earlier, earlier->shape[1] - kept, kept);
        hst_array front = columns_of(&joined->arrays[0], 0, kept);
        HST_TRY(hst_array_copy(&front, &history, stream, error));
    }
    hst_array back = columns_of(&joined->arrays[0], kept, rows->shape[1]);
    return hst_array_copy(&back, rows, stream, error);
}

static hst_status fill_missing(const hst_array *results, hst_stream *stream, hst_error *error)
{
    const float narrow = NAN;
    const double wide = NAN;
    const void *pattern = results->dtype == HST_F32 ? (const void *)&narrow : (const void *)&wide;
    return hst_buffer_fill(results->buffer, 0, hst_array_bytes(results), pattern,
                           hst_dtype_size(results->dtype), stream, error);
}

static hst_status carry(diff_step *step, const hst_array *rows, const hst_array *results,
                        hst_stream *stream, hst_error *error)
{
    HST_TRY(check_continuation(step, rows, error));
    hst_batch joined = {.count = 0};
    hst_status status = join(step, rows, &joined, stream, error);
    hst_batch_release(&step->joined);
    step->joined = joined;
    HST_TRY(status);
    step->seen += rows->shape[1];
    if (!step->is_partial && step->seen < step->window)
        return fill_missing(results, stream, error);
    return hst_diff_run(step->plan, &joined.arrays[0], results, stream, error);
}

static hst_status push(diff_step *step, const hst_array *rows, const hst_array *results,
                       hst_stream *stream, hst_error *error)
{
    if (step->seen == 0) {
        hst_diff_filter_free(step->filter);
        HST_TRY(hst_diff_filter_create(step->plan, rows->shape[0], &step->filter, error));
    }
    step->seen += rows->shape[1];
    HST_TRY(hst_stream_wait(stream, error));
    return hst_diff_filter_push(step->filter, rows, results, error);
}

static hst_status launch(hst_step *base, int lane, const hst_batch *in, hst_batch *out,
                         hst_stream *stream, hst_error *error)
{
    (void)lane;
    diff_step *step = (diff_step *)base;
    hst_port port = hst_port_of(&in->arrays[0]);
    HST_TRY(hst_batch_add(out, &port, step->device, stream, error));
    hst_array rows = as_rows(&in->arrays[0]);
    hst_array results = as_rows(&out->arrays[0]);
    if (!base->has_history)
        return hst_diff_run(step->plan, &rows, &results, stream, error);
    if (in->restarts)
        step->seen = 0;
    return (step->uses_filter ? push : carry)(step, &rows, &results, stream, error);
}

static void free_step(hst_step *base)
{
    diff_step *step = (diff_step *)base;
    hst_batch_release(&step->joined);
    hst_diff_filter_free(step->filter);
    hst_diff_free(step->plan);
    free(step);
}

static hst_status check_item(const hst_pipeline *pipeline, hst_dtype dtype, hst_error *error)
{
    const hst_ports *ports = hst_pipeline_ports(pipeline, pipeline->step_count);
    const char *producer = hst_pipeline_producer(pipeline, pipeline->step_count);
    char text[HST_PORT_TEXT_SIZE];
    if (ports->count != 1)
        return HST_FAIL(error, HST_INVALID, "differencing takes 1 array, but %s gives %zu",
                        producer, ports->count);
    if (hst_dtype_name(dtype) && ports->at[0].dtype != dtype)
        return HST_FAIL(error, HST_INVALID, "differencing is set to %s, but %s gives %s",
                        hst_dtype_name(dtype), producer, hst_port_text(&ports->at[0], text));
    return HST_OK;
}

hst_status hst_pipeline_add_diff(hst_pipeline *pipeline, const hst_diff_options *options,
                                 hst_row_span span, hst_error *error)
{
    hst_diff_options own;
    HST_TRY(hst_pipeline_check(pipeline, true, error));
    HST_TRY(hst_options_read(options, &own, sizeof own, "hst_diff_options", error));
    if ((unsigned)span > HST_SPAN_SERIES)
        return HST_FAIL(error, HST_INVALID, "span %d is not an hst_row_span", (int)span);
    HST_TRY(check_item(pipeline, own.dtype, error));
    const hst_ports *ports = hst_pipeline_ports(pipeline, pipeline->step_count);
    own.size = sizeof own;
    if (span == HST_SPAN_SERIES && own.length == 0)
        own.length = ports->at[0].shape[ports->at[0].rank - 1];

    diff_step *step = malloc(sizeof *step);
    if (!step)
        return HST_FAIL_MEMORY(error, "a stage");
    *step = (diff_step){
        .base = {launch, NULL, free_step, "differencing", *ports,
                 .has_history = span == HST_SPAN_PIECE},
        .device = pipeline->device,
        .is_expanding = own.expanding,
        .is_partial = own.expanding || own.warmup == HST_WARMUP_PARTIAL,
        .uses_filter = own.log || own.missing != HST_MISSING_PROPAGATE,
    };
    hst_status status = hst_diff_window(&own, &step->window, error);
    if (status == HST_OK)
        status = hst_diff_create(pipeline->device, &own, &step->plan, error);
    return hst_pipeline_append(pipeline, &step->base, status, error);
}
