/* Checks a call, and shares groups of its series among the threads. */
#include <hurstle/order.h>

#include "base/error.h"
#include "base/size.h"
#include "device/cpu/pool.h"
#include "estimate/order/scan.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A group is read once for each order, so it should stay in the cache. */
enum { GROUP_VALUES = 1 << 17 };

typedef struct job {
    hst_array rows;
    int64_t group_series;
    hst_scan *scans;
    hst_order_result *results;
    hst_order_curve *curves;
    atomic_bool has_failed;
    hst_error failure; /* the first */
} job;

static hst_status check_options(const hst_order_options *options, hst_error *error)
{
    if ((unsigned)options->criterion > HST_CRITERION_MEMORY)
        return HST_FAIL(error, HST_INVALID, "criterion is %d, which names no criterion",
                        (int)options->criterion);
    /* One weight is the same filter at every d. */
    if (options->window < 0 || options->window == 1 || options->window > HST_MAX_WINDOW)
        return HST_FAIL(error, HST_INVALID,
                        "window is %" PRId64 "; to search for d it must be from 2 to %" PRId64,
                        options->window, HST_MAX_WINDOW);
    return HST_OK;
}

static void scan_group(void *context, int64_t group, int worker)
{
    job *all = context;
    if (atomic_load(&all->has_failed))
        return;
    int64_t first = group * all->group_series;
    hst_array rows = hst_rows_slice(&all->rows, first, all->group_series);
    hst_error error;
    hst_status status = hst_scan_group(&all->scans[worker], &rows, all->results + first,
                                       all->curves ? all->curves + first : NULL, &error);
    if (status != HST_OK && !atomic_exchange(&all->has_failed, true))
        all->failure = error;
}

/* Groups of nearly one size, about as many for each worker. */
static int64_t series_a_group(int64_t series, int64_t length, int workers)
{
    int64_t most = hst_min(HST_SCAN_MAX_SERIES, hst_max(1, GROUP_VALUES / hst_max(1, length)));
    return hst_divide_up(series, hst_round_up(hst_divide_up(series, most), workers));
}

static hst_status scan_all(const hst_order_options *options, job *all, hst_error *error)
{
    int64_t series = all->rows.shape[0];
    int64_t length = all->rows.shape[1];
    if (series == 0)
        return HST_OK;
    if (!all->results)
        return HST_FAIL_NULL(error, "the array of results");
    int workers = hst_sample_workers(series, length);
    all->group_series = series_a_group(series, length, workers);
    all->scans = calloc((size_t)workers, sizeof *all->scans);
    bool has_memory = all->scans != NULL;
    for (int worker = 0; has_memory && worker < workers; worker++)
        has_memory = hst_scan_create(options, all->group_series, length, &all->scans[worker]);
    if (has_memory)
        hst_parallel_for(hst_divide_up(series, all->group_series), workers, scan_group, all);
    for (int worker = 0; all->scans && worker < workers; worker++)
        hst_scan_free(&all->scans[worker]);
    free(all->scans);
    if (!has_memory)
        return HST_FAIL_MEMORY(error, "the search for d");
    if (atomic_load(&all->has_failed))
        return HST_FAIL(error, all->failure.status, "%s", all->failure.message);
    return HST_OK;
}

hst_status hst_order_find(const hst_order_options *options, const hst_array *series,
                          hst_order_result *results, hst_order_curve *curves, hst_error *error)
{
    hst_order_options own;
    HST_TRY(hst_level_check(error));
    HST_TRY(hst_options_read(options, &own, sizeof own, "hst_order_options", error));
    HST_TRY(check_options(&own, error));
    job all = {.results = results, .curves = curves};
    void *copy = NULL;
    hst_status status = hst_sample_rows(series, &all.rows, &copy, error);
    if (status == HST_OK)
        status = scan_all(&own, &all, error);
    free(copy);
    return status;
}
