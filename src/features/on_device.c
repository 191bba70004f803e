#include "features/on_device.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "features/yield.h"
#include "fracdiff/diff.h"
#include "fracdiff/gpu/run.h"
#include "numeric/rows.h"

#include <math.h>

/* The orders of a call, as one request takes them. */
typedef struct order_set {
    const hst_fit_order *first; /* NULL if no series has one */
    int64_t window;             /* the longest */
    double largest;             /* |d| */
    bool varies;
    bool windows_vary;
    bool takes_whole;
    bool takes_none; /* some order would change if it did */
    bool mixes_kinds;
} order_set;

static hst_array matrix_of(const hst_call *call, const hst_array *array)
{
    return hst_columns_matrix(array, 0, call->panel->info.series);
}

static bool is_matrix(const hst_call *call, const hst_array *array)
{
    return array->dtype == call->values.dtype && hst_array_count(array) > 0 &&
           matrix_of(call, array).shape[0] == call->panel->info.series;
}

bool hst_call_is_plain(const hst_call *call, const hst_pairing *pairing)
{
    const hst_panel *history = call->options.history;
    if (!call->given_out || call->panel->cells || pairing->fit->contents.refit_every ||
        !is_matrix(call, &call->values) || !is_matrix(call, &call->out) ||
        (history && (history->cells || !is_matrix(call, &call->history))))
        return false;
    for (int64_t series = 0; pairing->in_history && series < call->panel->info.series; series++)
        if (pairing->in_history[series] != series)
            return false;
    return true;
}

bool hst_call_is_on_device(const hst_call *call, const hst_pairing *pairing)
{
    const hst_device *device = call->options.device;
    return !hst_array_on_host(&call->values) && call->values.device == device &&
           call->out.device == device &&
           (!call->options.history || call->history.device == device) &&
           hst_device_limits_of(device)->has_f64 && hst_call_is_plain(call, pairing);
}

hst_status hst_device_join_history(const hst_call *call, hst_buffer **buffer, hst_array *joined)
{
    hst_device *device = call->options.device;
    hst_error *error = call->to.error;
    hst_stream *stream = NULL;
    const hst_array parts[] = {matrix_of(call, &call->history), matrix_of(call, &call->values)};
    int64_t series = parts[0].shape[0];
    int64_t length = parts[0].shape[1] + parts[1].shape[1];
    HST_TRY(hst_stream_resolve(device, call->stream, &stream, error));
    HST_TRY(hst_buffer_create(device, series * length * (int64_t)hst_dtype_size(parts[0].dtype),
                              stream, buffer, error));
    const hst_array all = hst_buffer_matrix(*buffer, parts[0].dtype, series, length);
    HST_TRY(hst_rows_join(&all, &parts[0], &parts[1], stream, error));
    *joined = all;
    return HST_OK;
}

/* 0 for a series that is left out. Weights past the `length` of the steps meet no value. */
static int64_t window_of(const hst_call *call, const hst_fit_order *order, int64_t length,
                         bool inverts)
{
    if (!order || (!inverts && length < hst_steps_needed(&call->options, order)))
        return 0;
    if (order->expanding)
        return length;
    return inverts ? order->span : order->span - hst_max(0, order->window - length);
}

static const hst_fit_order *order_of(const hst_pairing *pairing, int64_t series)
{
    int64_t index = pairing->in_fit ? pairing->in_fit[series] : 0;
    const hst_fit_order *order = index < 0 ? NULL : &pairing->fit->contents.orders[index];
    return order && !isnan(order->d) ? order : NULL;
}

static order_set survey_orders(const hst_call *call, const hst_pairing *pairing, int64_t length,
                               bool inverts)
{
    order_set set = {0};
    for (int64_t series = 0; series < (pairing->in_fit ? call->panel->info.series : 1); series++) {
        const hst_fit_order *order = order_of(pairing, series);
        int64_t window = window_of(call, order, length, inverts);
        set.windows_vary |= series > 0 && window != set.window;
        set.window = hst_max(set.window, window);
        if (window == 0)
            continue;
        set.first = set.first ? set.first : order;
        set.varies |= order->d != set.first->d;
        set.mixes_kinds |= order->expanding != set.first->expanding;
        set.largest = fabs(order->d) > set.largest ? fabs(order->d) : set.largest;
        set.takes_whole |= order->whole_first && order->d >= 1;
        set.takes_none |=
            !order->whole_first && (order->d < 0 || order->d > 1 || (order->d == 1 && window == 1));
    }
    set.mixes_kinds |= !set.first || (set.takes_whole && set.takes_none);
    return set;
}

static hst_diff_request request_of(const hst_call *call, const order_set *set, int64_t length)
{
    hst_diff_request request = {call->options.device,
                                hst_fit_diff_options(&call->options, call->values.dtype, length),
                                .window = set->window, .in = matrix_of(call, &call->values),
                                .out = matrix_of(call, &call->out)};
    request.options.d = set->first->d;
    request.options.expanding = set->first->expanding;
    request.options.whole_first = set->takes_whole;
    return request;
}

/* Orders that vary go to the device in one buffer, which the caller frees. */
static hst_status upload_orders(const hst_call *call, const hst_pairing *pairing,
                                const order_set *set, bool inverts, hst_diff_request *request,
                                hst_stream *stream, hst_buffer **buffer)
{
    if (!set->varies && !set->windows_vary)
        return HST_OK;
    hst_error *error = call->to.error;
    int64_t series = call->panel->info.series;
    int64_t bytes = series * (int64_t)sizeof(double);
    HST_SCOPED(buffer) pinned = NULL;
    HST_TRY(hst_buffer_create_pinned(request->device, 2 * bytes, &pinned, error));
    HST_TRY(hst_buffer_create(request->device, 2 * bytes, stream, buffer, error));
    double *orders = hst_buffer_data(pinned);
    int64_t *windows = (int64_t *)(orders + series);
    for (int64_t i = 0; i < series; i++) {
        const hst_fit_order *order = order_of(pairing, i);
        orders[i] = order ? order->d : 0;
        windows[i] = window_of(call, order, request->options.length, inverts);
    }
    request->orders = hst_buffer_matrix(*buffer, HST_F64, series, 1);
    if (set->windows_vary) {
        request->windows = hst_buffer_matrix(*buffer, HST_I64, series, 1);
        request->windows.offset = bytes;
    }
    return hst_buffer_copy(*buffer, 0, pinned, 0, 2 * bytes, stream, error);
}

hst_status hst_device_transform(const hst_call *call, const hst_pairing *pairing, bool *is_done)
{
    const hst_panel_options *options = &call->options;
    hst_error *error = call->to.error;
    int64_t length = call->values.shape[call->values.rank - 1];
    order_set set = survey_orders(call, pairing, length, false);
    /* A plan's weights are those of a live filter bit for bit, and it alone takes an expanding
     * window's whole differences apart. */
    *is_done = !set.mixes_kinds && options->method != HST_DIFF_DIRECT &&
               set.largest <= LARGEST_PLAIN_ORDER && !(set.first->expanding && set.largest > 1) &&
               !hst_gpu_needs_plan(options->device, call->values.dtype, set.window);
    if (!*is_done)
        return HST_OK;
    HST_TRY(hst_call_progress(call, 0, error));
    hst_stream *stream = NULL;
    HST_TRY(hst_stream_resolve(options->device, call->stream, &stream, error));
    hst_diff_request request = request_of(call, &set, length);
    request.gives_nan = !options->log && options->missing != HST_MISSING_ERROR;
    HST_SCOPED(buffer) orders = NULL;
    HST_TRY(upload_orders(call, pairing, &set, false, &request, stream, &orders));
    return hst_rows_finish(hst_diff_queue(&request, stream, error), call->stream, stream, error);
}

static hst_status run_inverse(const hst_diff_request *request, hst_stream *stream,
                              hst_buffer **surveys, hst_error *error)
{
    int64_t bytes = request->in.shape[0] * (int64_t)sizeof(hst_inverse_survey);
    bool is_refused = false;
    HST_TRY(hst_buffer_create_pinned(request->device, bytes, surveys, error));
    HST_TRY(hst_rows_finish(hst_inverse_run_on_gpu(request, *surveys, &is_refused, stream, error),
                            NULL, stream, error));
    if (is_refused) {
        hst_buffer_free(*surveys);
        *surveys = NULL;
    }
    return HST_OK;
}

hst_status hst_device_survey(const hst_call *call, hst_buffer **surveys)
{
    const hst_diff_request request = {call->options.device,
                                      {.dtype = call->values.dtype},
                                      .gives_nan = true,
                                      .in = matrix_of(call, &call->values),
                                      .history = matrix_of(call, &call->history)};
    hst_stream *stream = NULL;
    HST_TRY(hst_stream_resolve(request.device, call->stream, &stream, call->to.error));
    return run_inverse(&request, stream, surveys, call->to.error);
}

hst_status hst_device_invert(const hst_call *call, const hst_pairing *pairing, bool has_history,
                             int64_t start, hst_buffer **surveys)
{
    int64_t length = start + call->panel->info.steps;
    order_set set = survey_orders(call, pairing, length, true);
    if (set.mixes_kinds)
        return HST_OK;
    hst_diff_request request = request_of(call, &set, length);
    request.start = start;
    if (has_history)
        request.history = matrix_of(call, &call->history);
    if (!hst_inverse_suits_gpu(&request))
        return HST_OK;
    HST_TRY(hst_call_progress(call, 0, call->to.error));
    hst_stream *stream = NULL;
    HST_TRY(hst_stream_resolve(request.device, call->stream, &stream, call->to.error));
    HST_SCOPED(buffer) orders = NULL;
    HST_TRY(upload_orders(call, pairing, &set, true, &request, stream, &orders));
    return run_inverse(&request, stream, surveys, call->to.error);
}
