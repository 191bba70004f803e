#include "commands/diff/inverse.h"

#include "commands/diff/faults.h"
#include "commands/diff/history.h"
#include "support/matrix.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The three arrays of hst_diff_invert, on one time axis. */
typedef struct inversion {
    hst_array differences;
    hst_array known; /* with no data if there is no history */
    hst_array levels;
} inversion;

static hst_status invert_some(const diff_job *job, const inversion *arrays, int64_t first,
                              int64_t count, hst_error *error)
{
    int64_t length = arrays->levels.shape[1];
    hst_array in = matrix_block(&arrays->differences, first, count, 0, length);
    hst_array out = matrix_block(&arrays->levels, first, count, 0, length);
    if (!arrays->known.data)
        return hst_diff_invert(job_options(job, first), &in, NULL, 0, &out, error);
    hst_array known = matrix_block(&arrays->known, first, count, 0, length);
    return hst_diff_invert(job_options(job, first), &in, &known, 0, &out, error);
}

/* Finds the series that the library refused, to give its name and the flags that help. */
static hst_status name_refusal(const diff_job *job, const inversion *arrays, int64_t first,
                               int64_t count, hst_error *error)
{
    int64_t series = first;
    while (series < first + count - 1 && invert_some(job, arrays, series, 1, error) == HST_OK)
        series++;
    hst_status status = invert_some(job, arrays, series, 1, error);
    char name[SOURCE_TEXT_SIZE];
    return status == HST_OK ? HST_INVALID
                            : HST_FAIL(error, status, "%s, column '%.100s': %s", job->from.in.name,
                                       job_name(job, series, name), error->message);
}

static hst_status invert_all(const diff_job *job, const inversion *arrays, hst_error *error)
{
    for (int64_t first = 0, count = 0; first < job->count; first += count) {
        count = job_run_of_like_series(job, first);
        if (isnan(job_options(job, first)->d))
            continue;
        hst_status status = invert_some(job, arrays, first, count, error);
        HST_TRY(status == HST_INVALID ? name_refusal(job, arrays, first, count, error) : status);
    }
    return HST_OK;
}

static hst_status lay_out_series(const diff_job *job, const history *past,
                                 const hst_array *differences, int64_t series,
                                 const inversion *merged, hst_error *error)
{
    for (int64_t time = 0; time < past->row_count; time++) {
        merged_row row = past->rows[time];
        double difference = value_at(differences, series, row.input);
        double level = value_at(&past->levels, series, row.history);
        set_at(&merged->differences, series, time, difference);
        set_at(&merged->known, series, time, level);
        if (!isfinite(difference) && row.history >= 0)
            HST_TRY(check_value(&job->past, job->partners[series], row.history, level,
                                &job->options, error));
        else if (isnan(difference))
            HST_TRY(check_value(&job->from, job_source_series(job, series), row.input, NAN,
                                &job->options, error));
    }
    return HST_OK;
}

/* Levels at the times of forecasts could be taken for the base of each, and are not. */
static void note_overlap(const diff_job *job, const history *past, const hst_array *differences)
{
    for (int64_t time = 0; time < past->row_count; time++) {
        merged_row row = past->rows[time];
        for (int64_t series = 0; row.history >= 0 && row.input >= 0 && series < job->count;
             series++) {
            char date[SOURCE_TEXT_SIZE];
            if (isnan(value_at(differences, series, row.input)))
                continue;
            notice("from %s on, the history is used only where %s has no value",
                   row_text(&job->past, row.history, date), job->from.in.name);
            return;
        }
    }
}

/* A series that has its warm-up is most likely the features of this very history. Its first level
 * has little rounding, so one that is far from the history's shows that the flags are not theirs.
 */
static bool misses_history(const history *past, const inversion *merged, int64_t series)
{
    const double tolerance = 1e-3; /* features may have been saved with few digits */
    double size = 0;
    for (int64_t time = 0; time < past->row_count && past->rows[time].input >= 0; time++) {
        double known = value_at(&merged->known, series, time);
        size = fmax(size, fabs(known));
        if (!isnan(value_at(&merged->differences, series, time)))
            return time > 0 &&
                   fabs(value_at(&merged->levels, series, time) - known) > tolerance * size;
    }
    return false;
}

static void note_other_flags(const diff_job *job, const history *past, const inversion *merged)
{
    hst_name_list missed = {0};
    char name[SOURCE_TEXT_SIZE];
    for (int64_t series = 0; series < job->count; series++)
        if (misses_history(past, merged, series))
            hst_name_list_add(&missed, job_name(job, series, name));
    if (missed.count > 0)
        notice(
            "warning: the first level after the warm-up is not the history's (%s); unless %s holds "
            "forecasts, it was made with another order, window or --log",
            missed.text, job->from.in.name);
}

static hst_status invert_merged(diff_job *job, history *past, inversion *merged,
                                const hst_array *differences, const hst_array *levels,
                                hst_error *error)
{
    HST_TRY(history_load(past, job, differences, error));
    HST_TRY(matrix_of_nan(levels->dtype, job->count, past->row_count, &merged->differences, error));
    HST_TRY(matrix_of_nan(levels->dtype, job->count, past->row_count, &merged->known, error));
    HST_TRY(matrix_of_nan(levels->dtype, job->count, past->row_count, &merged->levels, error));
    for (int64_t series = 0; series < job->count; series++)
        if (!isnan(job_options(job, series)->d))
            HST_TRY(lay_out_series(job, past, differences, series, merged, error));
    HST_TRY(invert_all(job, merged, error));
    for (int64_t series = 0; series < job->count; series++)
        for (int64_t time = 0; time < past->row_count; time++)
            if (past->rows[time].input >= 0)
                set_at(levels, series, past->rows[time].input,
                       value_at(&merged->levels, series, time));
    note_overlap(job, past, differences);
    note_other_flags(job, past, merged);
    return HST_OK;
}

static hst_status invert_from_history(diff_job *job, const hst_array *differences,
                                      const hst_array *levels, hst_error *error)
{
    history past = {0};
    inversion merged = {0};
    hst_status status = invert_merged(job, &past, &merged, differences, levels, error);
    free(merged.levels.data);
    free(merged.known.data);
    free(merged.differences.data);
    history_free(&past);
    return status;
}

static hst_status invert_partial_sums(const diff_job *job, const hst_array *differences,
                                      const hst_array *levels, hst_error *error)
{
    const hst_diff_options rule = {.missing = job->options.missing};
    int64_t warmup = 0;
    HST_TRY(job_warmup_rows(job, NULL, &warmup, error));
    if (job->warmup == WARMUP_DROP && warmup > 0)
        return HST_FAIL(
            error, HST_INVALID,
            "every level depends on the warm-up that was dropped; give the original levels "
            "with --history FILE");
    if (job->fit_path && job->warmup != WARMUP_PARTIAL && levels->shape[1] <= warmup)
        return HST_FAIL(
            error, HST_INVALID,
            "%s is shorter than the fit's window, as forecasts are; give the levels before "
            "it with --history FILE, or --warmup partial if it has partial sums",
            job->from.in.name);
    for (int64_t series = 0; rule.missing == HST_MISSING_ERROR && series < job->count; series++)
        for (int64_t time = 0; !isnan(job_options(job, series)->d) && time < levels->shape[1];
             time++)
            HST_TRY(check_value(&job->from, job_source_series(job, series), time,
                                value_at(differences, series, time), &rule, error));
    HST_TRY(invert_all(job, &(inversion){*differences, .levels = *levels}, error));
    if (job->warmup != WARMUP_PARTIAL && warmup > 0)
        notice("with no --history, %s is taken to start with partial sums, as --warmup partial "
               "writes them; forecasts need --history",
               job->from.in.name);
    return HST_OK;
}

static hst_status report_lost(const diff_job *job, const hst_array *differences,
                              const hst_array *levels, hst_error *error)
{
    hst_name_list empty = {0};
    hst_name_list lost = {0};
    int64_t tried = 0;
    char name[SOURCE_TEXT_SIZE];
    for (int64_t series = 0; series < job->count; series++) {
        bool has_difference = false;
        bool has_lost = false;
        if (isnan(job_options(job, series)->d))
            continue;
        tried++;
        for (int64_t time = 0; time < levels->shape[1]; time++) {
            bool is_present = !isnan(value_at(differences, series, time));
            has_difference |= is_present;
            has_lost |= is_present && !isfinite(value_at(levels, series, time));
        }
        if (has_lost || !has_difference)
            hst_name_list_add(has_lost ? &lost : &empty, job_name(job, series, name));
    }
    HST_TRY(source_report_empty(&job->from, &empty, tried, error));
    if (lost.count > 0)
        notice("%s: levels are lost in %" PRId64
               " series (%s), after a value that is missing or too "
               "large%s",
               job->from.in.name, lost.count, lost.text,
               job->options.missing == HST_MISSING_PROPAGATE
                   ? "; --missing skip passes over gaps, and --history fills them"
                   : "");
    return HST_OK;
}

hst_status inverse_run(diff_job *job, const hst_array *differences, const hst_array *levels,
                       hst_error *error)
{
    HST_TRY(job->history_path ? invert_from_history(job, differences, levels, error)
                              : invert_partial_sums(job, differences, levels, error));
    return report_lost(job, differences, levels, error);
}
