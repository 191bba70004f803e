#include "commands/diff/history.h"

#include "base/memory.h"
#include "commands/diff/faults.h"
#include "commands/diff/moments.h"
#include "commands/diff/names.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *series_name(const void *from, int64_t index, char text[SOURCE_TEXT_SIZE])
{
    return source_series_name(from, index, text);
}

hst_status history_open(diff_job *job, reading *input_how, hst_error *error)
{
    /* Our own output and a model's forecasts are plain CSV, with the dates as they were spelt. */
    *input_how =
        (reading){.date_order = job->how.date_order, .missing_markers = job->how.missing_markers};
    hst_status status = source_open(&job->past, job->history_path, &job->how, error);
    job->columns_are_of_history = job->how.columns.count > 0 && status == HST_OK;
    if (status != HST_INVALID || job->how.columns.count == 0 || strcmp(job->history_path, "-") == 0)
        return status;
    reading how = job->how;
    input_how->columns = how.columns;
    how.columns = (word_list){0};
    source_close(&job->past);
    return source_open(&job->past, job->history_path, &how, error);
}

hst_status history_pair(diff_job *job, hst_error *error)
{
    HST_TRY(source_confirm_count(&job->past, error));
    const source *from = &job->past;
    const name_set others = {from->in.name, npy_series_count(&from->layout), series_name, from};
    HST_TRY(names_pair(job, &others, &job->partners, error));
    hst_name_list lacking = {0};
    hst_name_list present = {0};
    int64_t paired = 0;
    char name[SOURCE_TEXT_SIZE];
    for (int64_t series = 0; series < job->count; series++) {
        if (isnan(job_options(job, series)->d))
            continue;
        paired += job->partners[series] >= 0;
        if (job->partners[series] < 0)
            hst_name_list_add(&lacking, job_name(job, series, name));
    }
    if (paired > 0 && job->columns_are_of_history && job->from.layout.rank <= 2)
        return job_keep_paired(job, job->partners, error);
    if (lacking.count == 0)
        return HST_OK;
    for (int64_t series = 0; series < others.count; series++)
        hst_name_list_add(&present, series_name(from, series, name));
    return HST_FAIL(error, HST_INVALID,
                    "the history, %s, has no column for %s; it has %s. Name the columns alike, or "
                    "choose with --column",
                    from->in.name, lacking.text, present.text);
}

static hst_status read_levels(history *past, diff_job *job, hst_error *error)
{
    hst_array all = {0};
    hst_status status = source_read_whole(&job->past, &all, error);
    int64_t length = all.shape[1];
    if (status == HST_OK)
        status = matrix_of_nan(job->options.dtype, job->count, length, &past->levels, error);
    for (int64_t series = 0; status == HST_OK && series < job->count; series++)
        for (int64_t row = 0; job->partners[series] >= 0 && row < length; row++)
            set_at(&past->levels, series, row, value_at(&all, job->partners[series], row));
    free(all.data);
    return status;
}

/* How many rows from `first` have this moment. */
static int64_t count_alike(const moment *moments, int64_t first, int64_t length, moment when)
{
    int64_t end = first;
    while (end < length && moment_compare(moments[end], when) == 0)
        end++;
    return end - first;
}

static hst_status merge_by_date(history *past, const diff_job *job, moment *const moments[2],
                                hst_error *error)
{
    const int64_t lengths[] = {npy_length(&job->from.layout), past->levels.shape[1]};
    char date[SOURCE_TEXT_SIZE];
    int64_t shared = 0;
    int64_t row = 0;
    int64_t other = 0;
    while (row < lengths[0]) {
        moment when = moments[0][row];
        for (; other < lengths[1] && moment_compare(moments[1][other], when) < 0; other++)
            past->rows[past->row_count++] = (merged_row){-1, other};
        int64_t own = count_alike(moments[0], row, lengths[0], when);
        int64_t theirs = count_alike(moments[1], other, lengths[1], when);
        if (theirs > 0 && theirs != own)
            return HST_FAIL(
                error, HST_INVALID,
                "%s dates %" PRId64 " of the rows of %s and %" PRId64
                " of the history's, so they cannot be paired; give each row its own date",
                row_text(&job->from, row, date), own, job->from.in.name, theirs);
        shared += theirs;
        for (; own > 0; own--)
            past->rows[past->row_count++] = (merged_row){row++, theirs > 0 ? other++ : -1};
    }
    /* Otherwise one day could count twice, as when only one file has times of day. */
    bool do_overlap = other > 0 && moment_compare(moments[0][0], moments[1][lengths[1] - 1]) < 0;
    if (do_overlap && shared == 0)
        return HST_FAIL(
            error, HST_INVALID,
            "%s starts at %s, before the history ends, yet they share no date; give both "
            "the same dates and times of day",
            job->from.in.name, row_text(&job->from, 0, date));
    return HST_OK;
}

static double seconds_between(moment later, moment earlier)
{
    return (double)(later.day - earlier.day) * SECONDS_A_DAY + (later.rest - earlier.rest);
}

/* Nothing can tell a long holiday from rows that are lost, so this only says so. */
static void note_leap(const history *past, const diff_job *job, moment *const moments[2])
{
    int64_t length = past->levels.shape[1];
    double longest = 0;
    for (int64_t row = 1; row < length; row++)
        longest = fmax(longest, seconds_between(moments[1][row], moments[1][row - 1]));
    char dates[2][SOURCE_TEXT_SIZE];
    if (longest > 0 && seconds_between(moments[0][0], moments[1][length - 1]) > 1.5 * longest)
        notice("warning: the history ends at %s and %s starts at %s, further on than any step in "
               "the history; that is taken as one step",
               row_text(&job->past, length - 1, dates[1]), job->from.in.name,
               row_text(&job->from, 0, dates[0]));
}

static hst_status try_dates(history *past, const diff_job *job, bool *are_dated, hst_error *error)
{
    if (!job->from.is_csv || !job->past.is_csv)
        return HST_OK;
    const table *const tables[] = {&job->from.csv, &job->past.csv};
    int64_t count = tables[0]->row_count + tables[1]->row_count;
    moment *all = hst_zeroed(count, sizeof *all, "the dates", error);
    if (!all)
        return HST_OUT_OF_MEMORY;
    moment *const moments[] = {all, all + tables[0]->row_count};
    hst_status status = moments_of_both(tables, moments, are_dated, error);
    if (status == HST_OK && *are_dated)
        status = merge_by_date(past, job, moments, error);
    if (status == HST_OK && *are_dated)
        note_leap(past, job, moments);
    free(all);
    return status;
}

/* Our own output starts with a warm-up: missing values, or a partial sum that is the first level.
 */
static bool starts_with_warmup(const history *past, const diff_job *job,
                               const hst_array *differences, int64_t warmup)
{
    for (int64_t series = 0; series < job->count; series++) {
        int64_t first = first_present(differences, series);
        if (first == differences->shape[1] || (warmup > 0 && first >= warmup))
            continue;
        if (first >= past->levels.shape[1])
            return false;
        double level = value_at(&past->levels, series, first);
        level = job->options.log ? log(level) : level;
        double epsilon = differences->dtype == HST_F32 ? 1e-6 : 1e-14;
        bool is_first_sum =
            fabs(value_at(differences, series, first) - level) <= epsilon * fabs(level);
        if (!is_first_sum || differences->shape[1] != past->levels.shape[1])
            return false;
    }
    return true;
}

static hst_status merge_by_position(history *past, const diff_job *job,
                                    const hst_array *differences, hst_error *error)
{
    int64_t length = past->levels.shape[1];
    int64_t warmup = 0;
    int64_t dropped = 0;
    HST_TRY(job_warmup_rows(job, NULL, &warmup, error));
    HST_TRY(job_warmup_rows(job, job->past.is_csv ? &past->levels : NULL, &dropped, error));
    int64_t start = length;
    if (job->warmup == WARMUP_DROP && dropped + differences->shape[1] == length)
        start = dropped;
    else if (starts_with_warmup(past, job, differences, warmup))
        start = 0;
    past->row_count = start + differences->shape[1];
    for (int64_t row = 0; row < past->row_count; row++)
        past->rows[row] = (merged_row){row < start ? -1 : row - start, row < length ? row : -1};
    if (start == length)
        notice("with no dates to go by, %s is taken to follow the history's last row",
               job->from.in.name);
    else
        notice("with no dates to go by, %s is taken to start at the history's row %" PRId64,
               job->from.in.name, start + 1);
    return HST_OK;
}

hst_status history_load(history *past, diff_job *job, const hst_array *differences,
                        hst_error *error)
{
    HST_TRY(read_levels(past, job, error));
    past->rows = hst_zeroed(differences->shape[1] + past->levels.shape[1], sizeof *past->rows,
                            "the history", error);
    if (!past->rows)
        return HST_OUT_OF_MEMORY;
    bool are_dated = false;
    HST_TRY(try_dates(past, job, &are_dated, error));
    return are_dated ? HST_OK : merge_by_position(past, job, differences, error);
}

void history_free(history *past)
{
    free(past->rows);
    free(past->levels.data);
}
