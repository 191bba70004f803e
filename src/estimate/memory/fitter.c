#include "estimate/memory/fitter.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdlib.h>

/* Whittle's rows for a long series share this much room. */
enum { KEPT_VALUES = 4 << 20 };

hst_fitter hst_fitter_start(const hst_estimate_options *options, hst_estimator method,
                            bool increments)
{
    hst_fitter fitter = {.sample = {.options = *options, .team = hst_sums_pick()},
                         .method = hst_method_of(method)};
    fitter.sample.options.method = method;
    fitter.sample.options.increments = increments;
    return fitter;
}

void hst_fitter_free(hst_fitter *fitter)
{
    if (fitter->tables && fitter->method->destroy)
        fitter->method->destroy(fitter->tables);
    else
        free(fitter->tables);
    hst_fourier_free(&fitter->sample.fourier);
    free(fitter->sample.values);
    free(fitter->sample.power);
    free(fitter->low_logs);
    free(fitter->scratch);
    free(fitter->volatility.products);
    *fitter =
        (hst_fitter){.sample = {.options = fitter->sample.options, .team = fitter->sample.team},
                     .method = fitter->method,
                     .lacks_memory = fitter->lacks_memory};
}

static bool make_tables(hst_fitter *fitter, int64_t length)
{
    hst_prepared *sample = &fitter->sample;
    int64_t terms = hst_fitter_count(fitter, length, fitter->method->bandwidth_power);
    sample->values = hst_allocate(length, sizeof(double));
    sample->power = hst_allocate(fitter->powers, sizeof(double));
    fitter->low_logs = hst_allocate(fitter->low_frequencies, (1 + HST_MARKS) * sizeof(double));
    fitter->scratch = hst_allocate(length + 2, 2 * sizeof(double));
    fitter->volatility.products = hst_allocate(HST_MAX_OCTAVES, sizeof(double));
    if (!sample->values || !sample->power || !fitter->low_logs || !fitter->scratch ||
        !fitter->volatility.products)
        return false;
    hst_fitter_fill(fitter);
    return hst_fourier_create(length, terms, &sample->fourier, NULL) == HST_OK &&
           (!fitter->method->create ||
            fitter->method->create(sample, &fitter->tables, NULL) == HST_OK);
}

bool hst_fitter_resize(hst_fitter *fitter, int64_t length)
{
    hst_fitter_free(fitter);
    if (make_tables(fitter, length))
        return true;
    hst_fitter_free(fitter);
    fitter->lacks_memory = true;
    return false;
}

hst_status hst_fitter_check(hst_fitter *fitter, hst_error *error)
{
    bool lacked_memory = fitter->lacks_memory;
    fitter->lacks_memory = false;
    return lacked_memory ? HST_FAIL_MEMORY(error, "a periodogram and the estimator's tables")
                         : HST_OK;
}

hst_fgn_fit hst_fgn_fit_start(bool increments)
{
    const hst_estimate_options options = {0};
    return (hst_fgn_fit){.fitter = hst_fitter_start(&options, HST_ESTIMATOR_WHITTLE, increments)};
}

void hst_fgn_fit_free(hst_fgn_fit *fit)
{
    hst_fitter_free(&fit->fitter);
    free(fit->whittle.nodes);
}

bool hst_fgn_fit_resize(hst_fgn_fit *fit)
{
    int64_t count = fit->fitter.sample.frequencies;
    int64_t slots = hst_min(HST_WHITTLE_NODES, hst_max(2, KEPT_VALUES / count));
    void *nodes = NULL;
    free(fit->whittle.nodes);
    fit->whittle = (hst_whittle){0};
    if (hst_tables_allocate(sizeof(hst_whittle_nodes), (3 + HST_FIT_TABLES + slots) * count, &nodes,
                            NULL) != HST_OK) {
        fit->fitter.lacks_memory = true;
        return false;
    }
    fit->whittle.nodes = nodes;
    fit->whittle.slots = (int)slots;
    fit->whittle.rows = (double *)(fit->whittle.nodes + 1);
    double *room = fit->whittle.rows + slots * count;
    hst_fgn_fit_place(fit, room, room + 3 * count);
    hst_fgn_fit_fill(fit);
    hst_whittle_clear(&fit->whittle);
    return true;
}
