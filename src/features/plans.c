#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "features/fit.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A search gives at most 201 orders for each window. */
enum { MAX_KEPT_PLANS = 256 };

struct hst_fit_plans {
    const hst_fit *fit;
    hst_device *device;
    hst_diff_options shared;
    bool are_inverse;
    int64_t kept;
    _Atomic(void *) plans[];
};

hst_diff_options hst_fit_diff_options(const hst_panel_options *options, hst_dtype dtype,
                                      int64_t length)
{
    return (hst_diff_options){
        .size = sizeof(hst_diff_options),
        .warmup = options->warmup == HST_WARMUP_PARTIAL ? HST_WARMUP_PARTIAL : HST_WARMUP_DEFAULT,
        .method = options->method,
        .missing = options->missing,
        .log = options->log,
        .dtype = dtype,
        .length = length,
    };
}

static bool are_alike(const hst_diff_options *a, const hst_diff_options *b)
{
    return a->warmup == b->warmup && a->method == b->method && a->missing == b->missing &&
           a->log == b->log && a->dtype == b->dtype && a->length == b->length;
}

static _Atomic(hst_fit_plans *) *idle_plans(const hst_fit *fit, bool are_inverse)
{
    return &((hst_fit *)fit)->idle_plans[are_inverse];
}

hst_status hst_fit_plans_borrow(const hst_fit *fit, hst_device *device,
                                const hst_diff_options *shared, bool are_inverse,
                                hst_fit_plans **plans, hst_error *error)
{
    *plans = atomic_exchange(idle_plans(fit, are_inverse), NULL);
    if (*plans && (*plans)->device == device && are_alike(&(*plans)->shared, shared))
        return HST_OK;
    hst_fit_plans_free(*plans);
    int64_t kept = fit->plan_count <= MAX_KEPT_PLANS ? fit->plan_count : 0;
    *plans = hst_zeroed(1, sizeof **plans + (size_t)kept * sizeof(void *), "a fit's plans", error);
    if (!*plans)
        return HST_OUT_OF_MEMORY;
    **plans = (hst_fit_plans){fit, device, *shared, are_inverse, kept};
    return HST_OK;
}

void hst_fit_plans_return(const hst_fit *fit, hst_fit_plans *plans)
{
    if (plans)
        hst_fit_plans_free(atomic_exchange(idle_plans(fit, plans->are_inverse), plans));
}

static void free_plan(const hst_fit_plans *plans, void *plan)
{
    if (plans->are_inverse)
        hst_inverse_free(plan);
    else
        hst_diff_free(plan);
}

static hst_status create_plan(const hst_fit_plans *plans, const hst_fit_order *order, void **plan,
                              hst_error *error)
{
    hst_diff_options options = plans->shared;
    options.d = order->d;
    options.expanding = order->expanding;
    options.whole_first = order->whole_first;
    /* Weights past the series' length meet no value, and would only cost memory and time. */
    options.window = options.length > 0 ? hst_min(order->window, options.length) : order->window;
    return plans->are_inverse
               ? hst_inverse_create(plans->device, &options, (hst_inverse **)plan, error)
               : hst_diff_create(plans->device, &options, (hst_diff **)plan, error);
}

hst_status hst_fit_plan_acquire(hst_fit_plans *plans, int64_t id, void **plan, hst_error *error)
{
    if (plans->kept && (*plan = plans->plans[id]))
        return HST_OK;
    HST_TRY(create_plan(plans, plans->fit->planned[id], plan, error));
    void *other = NULL;
    if (plans->kept && !atomic_compare_exchange_strong(&plans->plans[id], &other, *plan)) {
        free_plan(plans, *plan);
        *plan = other;
    }
    return HST_OK;
}

void hst_fit_plan_release(const hst_fit_plans *plans, void *plan)
{
    if (!plans->kept)
        free_plan(plans, plan);
}

bool hst_fit_plans_are_kept(const hst_fit_plans *plans)
{
    return plans->kept > 0;
}

void hst_fit_plans_free(hst_fit_plans *plans)
{
    for (int64_t id = 0; plans && id < plans->kept; id++)
        free_plan(plans, plans->plans[id]);
    free(plans);
}
