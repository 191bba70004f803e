/* What the parts of `hurstle diff` share. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_JOB_H
#define HURSTLE_CLI_COMMANDS_DIFF_JOB_H

#include "io/sink.h"
#include "io/source.h"
#include "support/compute.h"
#include "support/matrix.h"

#define MISSING_CHOICES "propagate|skip|ffill|error" /* as hst_missing */
#define CRITERION_CHOICES "adf|kpss|memory"          /* as hst_criterion */
#define WARMUP_CHOICES "nan|partial|drop"
enum { UNSET = -1, WARMUP_NAN, WARMUP_PARTIAL, WARMUP_DROP };

/* Only the first series are drawn. */
enum { MAX_PLOTTED = 6 };

/* What `--d auto` found. */
typedef struct search {
    int64_t rows; /* the first so many were searched */
    hst_order_result *results;
    hst_order_curve *curves; /* of the series that are drawn */
} search;

typedef struct diff_job {
    reading how;
    hst_diff_options options; /* as the flags give them */
    bool is_auto;
    bool is_inverse;
    int warmup;
    int missing;
    int criterion;
    const char *fit_path;
    const char *fit_until;
    const char *saved_fit_path;
    const char *history_path;
    const char *plot_path;
    compute on;
    destination where;

    source from;
    int64_t count;   /* of the series in the result */
    int64_t *picked; /* which of the source's they are, or NULL for all */
    /* Each series' own options, with a NaN d if it has no order. NULL if `options` serves all. */
    hst_diff_options *each;
    char **fitted_names; /* what --fit calls each series as it was applied, and then NULL */
    source past;         /* of --history */
    int64_t *partners;   /* each series' own among those, or -1 */
    bool columns_are_of_history;
    search found;
    int64_t dropped; /* rows at the start that do not go to the sink */
    sink to;
} diff_job;

static inline const hst_diff_options *job_options(const diff_job *job, int64_t series)
{
    return job->each ? &job->each[series] : &job->options;
}

static inline int64_t job_source_series(const diff_job *job, int64_t series)
{
    return job->picked ? job->picked[series] : series;
}

static inline const char *job_name(const diff_job *job, int64_t series, char text[SOURCE_TEXT_SIZE])
{
    return source_series_name(&job->from, job_source_series(job, series), text);
}

/* A row's date or label, or else its number from 1, in `text` or in text that `from` owns. */
const char *row_text(const source *from, int64_t row, char text[SOURCE_TEXT_SIZE]);

/* The word at `position` of "a|b|c", in `text`. */
const char *choice_text(const char *choices, int position, char text[SOURCE_TEXT_SIZE]);

/* Gives every series a copy of the flags' options to change. */
hst_status job_split_options(diff_job *job, hst_error *error);

/* Keeps the series whose partner is not -1, and moves `partners` up to match. */
hst_status job_keep_paired(diff_job *job, int64_t *partners, hst_error *error);

/* How many series from `first` share its options, and so can share a plan. */
int64_t job_run_of_like_series(const diff_job *job, int64_t first);

/* The window of a series that has an order. */
hst_status job_window(const diff_job *job, int64_t series, int64_t *window, hst_error *error);

/* Plans a series' options on the job's device. The caller frees the plan. */
hst_status job_plan(const diff_job *job, int64_t series, hst_diff **plan, hst_error *error);

/* The rows before any of `values`, whose series are the job's, has a full window. With NULL, or
 * where gaps are not skipped or filled, that is the shortest window less one. */
hst_status job_warmup_rows(const diff_job *job, const hst_array *values, int64_t *rows,
                           hst_error *error);

/* Opens the sink for the job's series, less the dropped rows. */
hst_status job_open_sink(diff_job *job, hst_error *error);

#endif
