/* Saying what is wrong with a job's series, in the file's own names and places. */
#ifndef HURSTLE_CLI_COMMANDS_DIFF_FAULTS_H
#define HURSTLE_CLI_COMMANDS_DIFF_FAULTS_H

#include "commands/diff/job.h"

/* Refuses a value that the options' log or rule for missing values does not take. */
hst_status check_value(const source *from, int64_t series, int64_t time, double value,
                       const hst_diff_options *options, hst_error *error);

/* The library refuses a value by its index. This passes on the status of a call that read `tile`,
 * and puts the value's place in the file in that message's stead. */
hst_status place_refusal(const diff_job *job, hst_status status, const hst_array *tile,
                         int64_t first_series, int64_t first_time, hst_error *error);

/* Refuses a series that is shorter than the window, unless the warm-up is partial. */
hst_status check_length(const diff_job *job, int64_t series, int64_t length, hst_error *error);

/* What one series has given so far. Start from zero. */
typedef struct series_yield {
    bool has_value;
    bool has_result;
    int64_t steps; /* counted only until it has one */
} series_yield;

/* The series that gave no result at all. Start from zero. */
typedef struct barren_series {
    hst_name_list empty;
    hst_name_list names; /* of those that have values */
    int64_t fullest;     /* the one with the most steps */
    int64_t most_steps;
} barren_series;

/* Counts one row of a tile of values and of their results. */
void yield_count(series_yield *yield, hst_missing rule, const hst_array *values,
                 const hst_array *results, int64_t row);
void barren_note(barren_series *barren, const diff_job *job, int64_t series, series_yield yield);

/* Some series with no result do not stop the others, but nothing is left empty without a word.
 * `tried` series had an order. */
hst_status barren_report(const barren_series *barren, const diff_job *job, int64_t tried,
                         hst_error *error);

#endif
