#include "commands/diff/diff.h"

#include "base/error.h"
#include "base/json_read.h"
#include "base/memory.h"
#include "base/size.h"
#include "support/matrix.h"
#include "support/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What a run owns. */
typedef struct workspace {
    hst_array values; /* side by side, for a plot */
    hst_array results;
    hst_fit *selected; /* with the input's series */
    hst_order_curve curves[MAX_PLOTTED];
    output fit;
    output plot;
} workspace;

/* Through an input, which may be standard input or compressed. */
static hst_status read_fit(diff_command *diff, hst_error *error)
{
    input in;
    hst_bytes text = {0};
    hst_status status = input_open(&in, diff->fit_path, error);
    if (status == HST_OK)
        status = input_read_text(&in, HST_JSON_MAX_BYTES, &text, error);
    if (status == HST_OK)
        status = hst_fit_parse(text.data, text.size, in.name, &diff->fit, error);
    hst_bytes_free(&text);
    input_close(&in);
    return status;
}

/* What would be refused after an array is read and worked on is refused before. */
static hst_status check_size(const diff_command *diff, hst_error *error)
{
    const hst_fit_contents *fit = hst_fit_describe(diff->fit);
    int64_t length = npy_length(&diff->from.layout);
    int64_t count = fit && fit->series ? hst_min(diff->count, fit->series) : diff->count;
    int64_t dropped = fit || !diff->options.drops_warmup ? 0 : length;
    for (int64_t i = 0; fit && i < hst_max(1, fit->series) * hst_max(1, fit->searches); i++) {
        const hst_diff_options expanding = {sizeof expanding, .expanding = true, .length = length};
        int64_t window = 0;
        if (fit->orders[i].expanding)
            HST_TRY(hst_diff_window(&expanding, &window, error));
        if (diff->options.drops_warmup)
            dropped = hst_max(dropped, fit->refit_every ? length : fit->orders[i].span - 1);
    }
    return diff->from.is_csv
               ? HST_OK
               : sink_check_size(&diff->where, count * hst_max(0, length - dropped), error);
}

/* Series that the fit lacks, or that --column left out of the history, are not written. */
static hst_status keep_paired(diff_command *diff, hst_error *error)
{
    int64_t *kept = hst_zeroed(diff->count, sizeof *kept, "the columns", error);
    if (!(diff->kept = kept))
        return HST_OUT_OF_MEMORY;
    const hst_diagnostic *item = NULL;
    for (int64_t i = 0; (item = hst_report_get(diff->options.report, i)); i++)
        if (item->code == HST_CODE_NOT_IN_FIT ||
            (item->code == HST_CODE_NOT_IN_HISTORY && diff->options.history_chooses))
            kept[item->series] = -1;
    int64_t count = 0;
    for (int64_t series = 0; series < diff->count; series++)
        if (kept[series] == 0)
            kept[count++] = series;
    diff->count = count;
    return HST_OK;
}

static hst_status compute_results(diff_command *diff, workspace *w, hst_error *error)
{
    const hst_panel *panel = diff->from.panel;
    hst_panel_options quiet = diff->options;
    quiet.report = NULL;
    if (diff->is_auto) {
        diff->search.curves = diff->plot_path ? w->curves : NULL;
        diff->search.curve_count = MAX_PLOTTED;
        progress_start("searching");
        HST_TRY(hst_fit_search(&diff->search, panel, &diff->options, NULL, &diff->fit, error));
    }
    HST_TRY(matrix_new(diff->from.layout.dtype, diff->count, hst_panel_describe(panel)->steps,
                       &w->results, error));
    matrix_will_fill(&w->results);
    progress_start(diff->is_inverse ? "inverting" : "differencing");
    HST_TRY((diff->is_inverse ? hst_fit_invert : hst_fit_transform)(
        diff->fit, panel, &diff->options, &w->results, NULL, error));
    if (diff->options.drops_warmup && !diff->is_inverse)
        HST_TRY(hst_fit_warmup(diff->fit, panel, &quiet, &diff->dropped, NULL, error));
    if (diff->saved_fit_path || diff->plot_path)
        HST_TRY(hst_fit_select(diff->fit, panel, &quiet, &w->selected, error));
    return keep_paired(diff, error);
}

static hst_status write_fit(workspace *w, hst_error *error)
{
    char *text = NULL;
    HST_TRY(hst_fit_format(w->selected, &text, error));
    hst_status status = output_write(&w->fit, text, strlen(text), error);
    free(text);
    return status;
}

static hst_status write_plot(const diff_command *diff, workspace *w, hst_error *error)
{
    HST_TRY(
        matrix_new(w->results.dtype, w->results.shape[0], w->results.shape[1], &w->values, error));
    HST_TRY(hst_panel_gather(diff->from.panel, &w->values, error));
    return diff_plot(diff, w->selected, diff->is_inverse ? &w->results : &w->values,
                     diff->is_inverse ? &w->values : &w->results, &w->plot, error);
}

/* All are written before the first is put in place, so that one that fails leaves none. */
static hst_status write_files(diff_command *diff, workspace *w, hst_error *error)
{
    int64_t length = w->results.shape[1];
    if (diff->saved_fit_path)
        HST_TRY(write_fit(w, error));
    if (diff->plot_path)
        HST_TRY(write_plot(diff, w, error));
    for (int64_t i = 0; i < diff->count; i++)
        if (diff->kept[i] != i)
            memcpy(matrix_at(&w->results, i, 0), matrix_at(&w->results, diff->kept[i], 0),
                   (size_t)length * hst_dtype_size(w->results.dtype));
    HST_TRY(diff_open_sink(diff, error));
    hst_array kept =
        matrix_block(&w->results, 0, diff->count, diff->dropped, length - diff->dropped);
    HST_TRY(sink_commit_all(&diff->to, &kept, error));
    if (diff->saved_fit_path)
        HST_TRY(output_commit(&w->fit, error));
    return diff->plot_path ? output_commit(&w->plot, error) : HST_OK;
}

static hst_status run(diff_command *diff, workspace *w, hst_error *error)
{
    const npy_header *layout = &diff->from.layout;
    if (diff->fit_path)
        HST_TRY(read_fit(diff, error));
    HST_TRY(check_size(diff, error));
    HST_TRY(diff->is_inverse ? compute_open_cpu(&diff->on, "diff --inverse", error)
                             : diff_open_device(diff, error));
    if (diff->saved_fit_path)
        HST_TRY(output_open(&w->fit, diff->saved_fit_path, error));
    if (diff->plot_path)
        HST_TRY(output_open(&w->plot, diff->plot_path, error));
    HST_TRY(source_load(&diff->from, error));
    if (diff->history_path)
        HST_TRY(source_load(&diff->history, error));
    diff->options.device = diff->on.device;
    diff->options.history = diff->history.panel;
    diff->options.progress = progress_callback;
    hst_status status = compute_results(diff, w, error);
    if (status == HST_OK)
        status = write_files(diff, w, error);
    /* Last, so that they are not scrolled away when the results go to the terminal. */
    if (status == HST_OK && diff->is_auto)
        diff_print_search(diff);
    HST_TRY(diff_tell(diff, status, error));
    char method[40] = "inverse";
    const hst_fit_contents *fit = hst_fit_describe(diff->fit);
    if (!diff->is_inverse)
        snprintf(method, sizeof method,
                 fit->series || fit->orders->expanding ? "differences" : "window %" PRId64,
                 fit->orders->span);
    compute_report(&diff->on, method, diff->count * npy_length(layout), layout->dtype);
    return HST_OK;
}

hst_status diff_in_memory(diff_command *diff, hst_error *error)
{
    workspace w = {0};
    hst_status status = run(diff, &w, error);
    output_close(&w.plot);
    output_close(&w.fit);
    hst_fit_free(w.selected);
    free(w.results.data);
    free(w.values.data);
    return status;
}
