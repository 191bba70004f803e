/* Checks a call, and shares its series among the threads. */
#include <hurstle/unitroot.h>

#include "base/error.h"
#include "base/memory.h"
#include "device/cpu/pool.h"
#include "estimate/unitroot/tests.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct scratch {
    double *values;
    double *work;      /* for KPSS */
    hst_design design; /* for ADF */
} scratch;

typedef struct job {
    hst_unitroot_options options;
    hst_array rows;
    const hst_sums *sums;
    scratch *scratches;
    hst_unitroot_result *results;
} job;

static hst_status check_options(const hst_unitroot_options *options, hst_error *error)
{
    if ((unsigned)options->test > HST_UNITROOT_KPSS)
        return HST_FAIL(error, HST_INVALID, "test is %d, which names no test", (int)options->test);
    if ((unsigned)options->regression > HST_REGRESSION_NONE)
        return HST_FAIL(error, HST_INVALID, "regression is %d, which names no regression",
                        (int)options->regression);
    if ((unsigned)options->lag_rule > HST_LAGS_TSTAT)
        return HST_FAIL(error, HST_INVALID, "lag_rule is %d, which names no rule",
                        (int)options->lag_rule);
    if (options->lags < 0)
        return HST_FAIL(error, HST_INVALID, "lags is %" PRId64 "; it must be 0 or more",
                        options->lags);
    if (options->test == HST_UNITROOT_ADF)
        return HST_OK;
    if (options->regression == HST_REGRESSION_NONE)
        return HST_FAIL(
            error, HST_INVALID,
            "KPSS needs a regression with a constant (c), or a constant and a trend (ct)");
    if (options->lag_rule > HST_LAGS_FIXED)
        return HST_FAIL(error, HST_INVALID,
                        "only ADF chooses lags by AIC, BIC or t-statistic; for KPSS give a number "
                        "of lags, or leave them to its own rule");
    return HST_OK;
}

static bool create_scratch(const job *all, scratch *own)
{
    int64_t length = all->rows.shape[1];
    own->values = hst_allocate(length, sizeof(double));
    if (!own->values)
        return false;
    if (all->options.test == HST_UNITROOT_ADF)
        return hst_design_create(length, hst_adf_most_lags(&all->options, length), &own->design);
    own->work = hst_allocate(length, sizeof(double));
    return own->work != NULL;
}

static void test_series(void *context, int64_t row, int worker)
{
    const job *all = context;
    scratch *own = &all->scratches[worker];
    hst_sample sample;
    hst_series_status status = hst_sample_read(&all->rows, row, all->options.skip_missing,
                                               all->options.log, own->values, &sample);
    if (status != HST_SERIES_OK)
        all->results[row] = hst_untested(status);
    else if (all->options.test == HST_UNITROOT_ADF)
        all->results[row] = hst_adf(&all->options, &sample, &own->design);
    else
        all->results[row] = hst_kpss(&all->options, &sample, all->sums, own->work);
}

static hst_status test_all(job *all, hst_error *error)
{
    if (all->rows.shape[0] == 0)
        return HST_OK;
    if (!all->results)
        return HST_FAIL_NULL(error, "the array of results");
    int workers = hst_sample_workers(all->rows.shape[0], all->rows.shape[1]);
    all->scratches = calloc((size_t)workers, sizeof *all->scratches);
    bool has_memory = all->scratches != NULL;
    for (int worker = 0; has_memory && worker < workers; worker++)
        has_memory = create_scratch(all, &all->scratches[worker]);
    if (has_memory)
        hst_parallel_for(all->rows.shape[0], workers, test_series, all);
    for (int worker = 0; all->scratches && worker < workers; worker++) {
        free(all->scratches[worker].values);
        free(all->scratches[worker].work);
        hst_design_free(&all->scratches[worker].design);
    }
    free(all->scratches);
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "the test's regression");
}

hst_status hst_unitroot_run(const hst_unitroot_options *options, const hst_array *series,
                            hst_unitroot_result *results, hst_error *error)
{
    job all = {.sums = hst_sums_pick(), .results = results};
    HST_TRY(hst_level_check(error));
    HST_TRY(
        hst_options_read(options, &all.options, sizeof all.options, "hst_unitroot_options", error));
    HST_TRY(check_options(&all.options, error));
    void *copy = NULL;
    hst_status status = hst_sample_rows(series, &all.rows, &copy, error);
    if (status == HST_OK)
        status = test_all(&all, error);
    free(copy);
    return status;
}
