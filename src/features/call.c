#include "features/call.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/size.h"
#include "base/text.h"
#include "device/array.h"
#include "device/cpu/pool.h"
#include "device/device.h"
#include "features/fit.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* A block and its results stay in a core's second-level cache. */
    BLOCK_VALUES = 1 << 16,
    /* Enough to fill a GPU or every thread, and little enough to be cancelled soon. */
    SERIAL_BLOCK_VALUES = 1 << 23,
    SERIAL_SERIES_A_THREAD = 4,
    /* Long series run on fewer threads, so that memory does not grow with the cores. */
    ALL_SCRATCH_BYTES = 256 << 20,
};

static hst_status check_output(const hst_panel *panel, const hst_array *out, hst_error *error)
{
    const hst_array *values = &panel->table.values;
    HST_TRY(hst_array_check(out, "the output", error));
    bool is_by_step = panel->table.is_wide || !panel->cells;
    int64_t count = 1;
    for (int axis = 0; axis < out->rank - 1; axis++)
        count = hst_checked_multiply(count, out->shape[axis], &count) ? count : -1;
    int64_t length = out->rank > 0 ? out->shape[out->rank - 1] : INT64_MAX;
    int64_t wanted = is_by_step ? panel->info.series : panel->info.series / panel->info.keys;
    if (out->dtype != values->dtype || count != wanted ||
        (is_by_step ? length > panel->info.steps : length != panel->rows))
        return HST_FAIL(error, HST_INVALID, "the output must be %" PRId64 " x %" PRId64 ", of %s",
                        wanted, is_by_step ? panel->info.steps : panel->rows,
                        hst_dtype_name(values->dtype));
    if (hst_array_overlaps_itself(out) || hst_arrays_overlap(out, values))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the input, or itself");
    return HST_OK;
}

static hst_status resolve(hst_call *call, const hst_fit_contents *fit)
{
    hst_panel_options *options = &call->options;
    const hst_table *table = call->panel ? &call->panel->table : NULL;
    if (fit && options->log && !fit->log)
        return HST_REFUSE(&call->to, hst_about_table(HST_CODE_FIT_WITHOUT_LOG),
                          "the fit was made without logarithms");
    options->log |= fit && fit->log;
    if (!options->has_missing)
        options->missing = fit && fit->has_missing     ? fit->missing
                           : !table || table->is_array ? HST_MISSING_PROPAGATE
                                                       : HST_MISSING_SKIP;
    if ((unsigned)options->missing > HST_MISSING_ERROR ||
        (unsigned)options->warmup > HST_WARMUP_PARTIAL)
        return HST_FAIL(call->to.error, HST_INVALID, "missing or warmup is out of range");
    if (!options->device && table && !hst_array_on_host(&table->values))
        options->device = table->values.device;
    return options->device ? HST_OK : hst_device_open("cpu", &options->device, call->to.error);
}

hst_status hst_call_open(hst_call *call, const hst_fit *fit, const hst_panel *panel,
                         const hst_panel_options *options, const hst_array *out, hst_stream *stream,
                         hst_error *error)
{
    *call = (hst_call){.panel = panel, .stream = stream, .given_out = out};
    if (options)
        HST_TRY(hst_options_read(options, &call->options, sizeof call->options, "hst_panel_options",
                                 error));
    call->to = (hst_reporter){call->options.report, panel, .error = error,
                              .omits_notes = call->options.omits_notes};
    HST_TRY(resolve(call, fit ? hst_fit_describe(fit) : NULL));
    if (panel)
        call->values = panel->table.values;
    if (call->options.history)
        call->history = call->options.history->table.values;
    if (!panel || !out)
        return HST_OK;
    call->out = *out;
    HST_TRY(check_output(panel, out, error));
    if (call->options.history && hst_arrays_overlap(out, &call->history))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the history");
    return HST_OK;
}

static hst_status fetch(hst_array *array, bool has_values, void **copy, hst_error *error)
{
    if (hst_array_on_host(array))
        return HST_OK;
    *copy = hst_allocate(hst_array_count(array), hst_dtype_size(array->dtype));
    if (!*copy)
        return HST_FAIL_MEMORY(error, "a table's values");
    hst_array host = {*copy, .dtype = array->dtype, .rank = array->rank};
    for (int64_t axis = array->rank - 1, stride = 1; axis >= 0; stride *= array->shape[axis--]) {
        host.shape[axis] = array->shape[axis];
        host.strides[axis] = stride;
    }
    HST_TRY(has_values ? hst_array_copy(&host, array, NULL, error) : HST_OK);
    *array = host;
    return HST_OK;
}

hst_status hst_call_fetch(hst_call *call)
{
    hst_error *error = call->to.error;
    hst_stream *resolved = NULL;
    if (call->stream) {
        HST_TRY(hst_stream_resolve(call->options.device, call->stream, &resolved, error));
        HST_TRY(hst_stream_wait(resolved, error));
    }
    call->stream = NULL;
    HST_TRY(fetch(&call->values, true, &call->copies[0], error));
    HST_TRY(fetch(&call->history, true, &call->copies[1], error));
    return fetch(&call->out, false, &call->copies[2], error);
}

hst_status hst_call_close(hst_call *call, hst_status status)
{
    if (status == HST_OK && call->copies[2])
        status = hst_array_copy(call->given_out, &call->out, NULL, call->to.error);
    for (size_t i = 0; i < HST_COUNT(call->copies); i++)
        free(call->copies[i]);
    return status;
}

hst_status hst_call_progress(const hst_call *call, double done, hst_error *error)
{
    const hst_panel_options *options = &call->options;
    if (options->progress && !options->progress(options->context, done))
        return HST_FAIL(error, HST_CANCELLED, "the call was cancelled");
    return HST_OK;
}

typedef struct block_loop {
    const hst_call *call;
    const hst_blocks *blocks;
    int64_t series_a_block;
    char *scratch;
    int64_t scratch_bytes;
    atomic_bool has_failed;
    hst_status status; /* the first failure */
} block_loop;

static void run_block(void *context, int64_t index, int worker)
{
    block_loop *loop = context;
    int64_t series = loop->call->panel->info.series;
    int64_t first = index * loop->series_a_block;
    if (loop->has_failed)
        return;
    hst_error error;
    hst_status status = worker == 0
                            ? hst_call_progress(loop->call, (double)first / (double)series, &error)
                            : HST_OK;
    if (status == HST_OK)
        status = loop->blocks->work(loop->blocks->context, first,
                                    hst_min(loop->series_a_block, series - first),
                                    loop->scratch + worker * loop->scratch_bytes, &error);
    if (status != HST_OK && !atomic_exchange(&loop->has_failed, true))
        loop->status = HST_FAIL(loop->call->to.error, status, "%s", error.message);
}

hst_status hst_call_run_blocks(const hst_call *call, const hst_blocks *blocks)
{
    int64_t series = call->panel->info.series;
    int64_t width = hst_max(1, blocks->width);
    int64_t threads = hst_pool_threads();
    bool is_on_cpu = hst_device_limits_of(call->options.device)->kind == HST_DEVICE_CPU;
    bool is_serial = blocks->is_serial || call->stream || !is_on_cpu;
    block_loop loop = {call, blocks, .series_a_block = hst_max(1, BLOCK_VALUES / width)};
    if (is_serial)
        loop.series_a_block = hst_max(SERIAL_BLOCK_VALUES / width,
                                      blocks->matrices ? 1 : SERIAL_SERIES_A_THREAD * threads);
    if (!hst_array_on_host(&call->values) || loop.series_a_block > series)
        loop.series_a_block = hst_max(1, series);
    int64_t count = hst_divide_up(series, loop.series_a_block);
    if (!hst_checked_multiply(loop.series_a_block * width,
                              blocks->matrices * (int64_t)hst_dtype_size(call->values.dtype),
                              &loop.scratch_bytes))
        return HST_FAIL_MEMORY(call->to.error, "a block of series");
    int64_t workers = hst_min(threads, ALL_SCRATCH_BYTES / hst_max(1, loop.scratch_bytes));
    workers = is_serial ? 1 : hst_max(1, hst_min(workers, count));
    if (!(loop.scratch = hst_allocate(workers, (size_t)loop.scratch_bytes)))
        return HST_FAIL_MEMORY(call->to.error, "a block of series");
    hst_parallel_for(count, (int)workers, run_block, &loop);
    free(loop.scratch);
    return loop.status;
}

hst_array hst_block_matrix(const hst_call *call, void *scratch, int index, int64_t count,
                           int64_t width)
{
    hst_array matrix = hst_array_matrix(scratch, NULL, call->values.dtype, count, width);
    matrix.offset = index * count * width * (int64_t)hst_dtype_size(matrix.dtype);
    hst_fill_with_nan(&matrix);
    return matrix;
}

hst_status hst_check_value(const hst_panel_options *options, const hst_reporter *to, int64_t series,
                           int64_t row, double value)
{
    char text[HST_NUMBER_SIZE];
    if (options->log && value <= 0) {
        hst_number_format(value, (float)value == value ? HST_F32 : HST_F64, text);
        return HST_REFUSE(to, hst_about(HST_CODE_NOT_POSITIVE, series, row, value),
                          "cannot take the log of %s", text);
    }
    if (options->missing == HST_MISSING_ERROR && isnan(value))
        return HST_REFUSE(to, hst_about(HST_CODE_VALUE_MISSING, series, row, NAN), "%s",
                          row < 0 ? "its key lacks a row for one of the times"
                                  : "the value is missing");
    return HST_OK;
}

hst_status hst_call_check_series(const hst_call *call, int64_t series, int64_t steps,
                                 bool of_history)
{
    hst_reporter to = of_history ? hst_history_reporter(call) : call->to;
    hst_track track =
        hst_panel_track(to.panel, of_history ? &call->history : &call->values, series);
    int64_t i = 0;
    for (; i < track.count && hst_track_step(track, i) < steps; i++)
        HST_TRY(hst_check_value(&call->options, &to, series, hst_track_row(track, i),
                                hst_track_value(track, i)));
    return i < steps ? hst_check_value(&call->options, &to, series, -1, NAN) : HST_OK;
}

hst_status hst_call_fail_series(hst_call *call, hst_diagnostic about, const char *cause)
{
    /* A table that streams may have more series than memory could hold warnings. */
    enum { MAX_STREAMED_WARNINGS = 1 << 16 };
    hst_verdict *verdict = &call->verdict;
    char text[sizeof verdict->cause];
    hst_format(text, sizeof text, "%s%s", call->preface ? call->preface : "", cause);
    cause = text;
    if (verdict->failed++ == 0 || about.value > verdict->best.value ||
        (verdict->best.code == HST_CODE_NO_VALUES && about.code != HST_CODE_NO_VALUES)) {
        verdict->best = about;
        hst_format(verdict->cause, sizeof verdict->cause, "%s", cause);
    }
    if (call->panel || verdict->failed < MAX_STREAMED_WARNINGS)
        return HST_WARN(&call->to, about, "%s", cause);
    return verdict->failed > MAX_STREAMED_WARNINGS
               ? HST_OK
               : HST_WARN(&call->to, about, "%s; later series are not reported", cause);
}

hst_status hst_call_conclude(const hst_call *call)
{
    const hst_verdict *verdict = &call->verdict;
    if (call->options.allows_empty || verdict->tried == 0 || verdict->failed < verdict->tried)
        return HST_OK;
    if (verdict->best.code == HST_CODE_NO_VALUES)
        return HST_REFUSE(&call->to, hst_about_table(HST_CODE_NO_VALUES), "there are no values");
    return HST_REFUSE(&call->to, verdict->best, "%s%s", verdict->cause,
                      verdict->tried > 1 ? ", and no other series has a result either" : "");
}
