/* Where the results of `hurstle diff` go: its sink, and its diagnostics. */
#include "commands/diff/diff.h"

#include "support/progress.h"

static void put_label(const void *context, csv_writer *writer, int64_t time)
{
    const diff_command *diff = context;
    char text[SOURCE_TEXT_SIZE];
    if (diff->from.is_csv)
        csv_put_text(writer, source_label(&diff->from, diff->dropped + time, text));
    else
        csv_put_number(writer, (double)(diff->dropped + time), HST_F64);
}

static void put_name(const void *context, csv_writer *writer, int64_t index)
{
    const diff_command *diff = context;
    char name[SOURCE_TEXT_SIZE];
    csv_put_text(writer, source_series_name(&diff->from, diff_kept_series(diff, index), name));
}

hst_status diff_open_device(diff_command *diff, hst_error *error)
{
    const npy_header *layout = &diff->from.layout;
    hst_job job = {.kind = HST_JOB_DIFF,
                   .dtype = layout->dtype,
                   .series = diff->count,
                   .length = npy_length(layout)};
    job.window = diff->order.expanding ? job.length : diff->order.window;
    job.method = diff->options.method == HST_DIFF_DIRECT ? "direct" : NULL;
    return compute_open(&diff->on, job, error);
}

hst_status diff_open_sink(diff_command *diff, hst_error *error)
{
    npy_header layout = diff->from.layout;
    layout.shape[layout.rank - 1] -= diff->dropped;
    if (layout.rank == 2)
        layout.shape[0] = diff->count;
    const captions csv = {
        .context = diff,
        .label_name = diff->from.is_csv ? source_label_name(&diff->from) : "index",
        .put_label = put_label,
        .put_name = put_name,
        .unbounded = diff->from.is_csv,
    };
    return sink_open(&diff->to, &diff->where, &layout, &csv, error);
}

hst_status diff_tell(const diff_command *diff, hst_status status, hst_error *error)
{
    const char *too_short = diff->fit_path  ? "give the rows before these too, or --warmup partial"
                            : diff->is_auto ? "give a shorter --window"
                            : diff->order.window
                                ? "give a shorter --window, or --warmup partial or --expanding"
                                : "give a larger --threshold or a --window, or --warmup partial or "
                                  "--expanding";
    progress_clear();
    status = diagnostics_tell(diff->options.report,
                              &(wording){&diff->from, &diff->history, too_short}, status, error);
    hst_report_clear(diff->options.report);
    return status;
}
