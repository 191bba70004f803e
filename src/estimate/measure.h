/* What the plans of the estimators, the unit-root tests and the search for d have in common. */
#ifndef HST_ESTIMATE_MEASURE_H
#define HST_ESTIMATE_MEASURE_H

#include "estimate/gpu/launch.h"
#include "estimate/portable/series.h"
#include "numeric/cpu/workspaces.h"

#include <hurstle/array.h>

enum { HST_MEASURE_MAX_FIELDS = 18 };

/* Some neighbouring series of a call, which one thread measures. */
typedef struct hst_row_group {
    hst_array rows; /* a matrix in host memory */
    int64_t first;  /* the place of its first row in the results and curves */
    void *results;
    void *curves; /* may be NULL */
} hst_row_group;

hst_row hst_row_of(const hst_array *rows, int64_t row, bool skips_missing, bool takes_log);

typedef struct hst_measure_kind {
    const char *options_name;
    size_t options_bytes;
    hst_status (*check_options)(const void *options, hst_error *error);
    size_t result_bytes;
    int fields; /* the reals of a result, up to HST_MEASURE_MAX_FIELDS */
    void (*pack)(const void *result, double *fields);
    void (*unpack)(const double *fields, void *result);
    /* Fills in a job that has been started. False if only the host has the method. */
    bool (*describe_job)(const void *options, hst_team_job *job);
    size_t workspace_bytes;
    void (*clear_workspace)(void *workspace);
    int64_t copies;        /* a workspace's size, in units of a few copies of a series */
    int64_t worker_values; /* enough work to repay waking a thread */
    int64_t group_values;  /* a group has one series, or as many as hold at most this ... */
    int64_t group_series;  /* ... and no more than this many */
    hst_status (*measure)(const void *options, const hst_row_group *group, void *workspace,
                          hst_error *error);
} hst_measure_kind;

/* A public plan is one of these under another name. */
typedef struct hst_measure_plan hst_measure_plan;

hst_status hst_measure_create(const hst_measure_kind *kind, hst_device *device, const void *options,
                              hst_measure_plan **plan, hst_error *error);
hst_status hst_measure_run(hst_measure_plan *plan, const hst_array *series, void *results,
                           void *curves, hst_stream *stream, hst_error *error);
hst_status hst_measure_queue(hst_measure_plan *plan, const hst_array *series, const hst_array *out,
                             hst_stream *stream, hst_error *error);
void hst_measure_free(hst_measure_plan *plan);

/* Plans on the series' own device, runs and frees. */
hst_status hst_measure_once(const hst_measure_kind *kind, const void *options,
                            const hst_array *series, void *results, void *curves, hst_error *error);

#endif
