/* Making a fit from its contents. */
#include "features/fit.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *copy_of(const void *items, int64_t count, size_t size, bool *has_memory)
{
    void *copy = items ? hst_allocate(count, size) : NULL;
    *has_memory &= copy || !items;
    return copy ? memcpy(copy, items, (size_t)count * size) : NULL;
}

/* The pointers and the text are one allocation. */
static const char *const *copy_of_texts(const char *const *texts, int64_t count, bool *has_memory)
{
    size_t bytes = (size_t)count * sizeof *texts;
    for (int64_t i = 0; texts && i < count; i++)
        bytes += texts[i] ? strlen(texts[i]) + 1 : 0;
    const char **copy = texts ? malloc(bytes + 1) : NULL;
    *has_memory &= copy || !texts;
    char *next = copy ? (char *)(copy + count) : NULL;
    for (int64_t i = 0; copy && i < count; i++) {
        copy[i] = texts[i] ? next : NULL;
        next = texts[i] ? stpcpy(next, texts[i]) + 1 : next;
    }
    return copy;
}

static hst_status resolve_window(hst_fit_order *order, hst_error *error)
{
    const hst_diff_options options = {sizeof options, order->d,         order->threshold,
                                      order->window,  order->expanding, order->whole_first,
                                      .length = 1};
    order->span = 0;
    if (isnan(order->d))
        return HST_OK;
    HST_TRY(hst_diff_window(&options, &order->span, error));
    order->threshold = 0;
    order->span = order->expanding ? 0 : order->span;
    order->window =
        order->expanding ? 0 : order->span - (order->whole_first ? (int64_t)order->d : 0);
    return HST_OK;
}

static int compare_orders(const void *first, const void *second)
{
    const hst_fit_order *a = *(const hst_fit_order *const *)first;
    const hst_fit_order *b = *(const hst_fit_order *const *)second;
    if (a->d != b->d)
        return (a->d > b->d) - (a->d < b->d);
    if (a->window != b->window)
        return (a->window > b->window) - (a->window < b->window);
    return a->whole_first - b->whole_first;
}

static hst_status number_plans(hst_fit *fit, int64_t count, hst_error *error)
{
    hst_fit_order *orders = (hst_fit_order *)fit->contents.orders;
    int64_t ordered = 0;
    for (int64_t i = 0; i < count; i++) {
        fit->plan_ids[i] = -1;
        if (resolve_window(&orders[i], error) != HST_OK)
            return count == 1 || !error ? HST_INVALID
                                        : HST_FAIL(error, HST_INVALID, "column %" PRId64 ": %s",
                                                   i / fit->periods + 1, error->message);
        if (orders[i].expanding && fit->contents.refit_every)
            return HST_FAIL(error, HST_INVALID, "orders that are refitted need a fixed window");
        if (!isnan(orders[i].d))
            fit->planned[ordered++] = &orders[i];
    }
    qsort(fit->planned, (size_t)ordered, sizeof(hst_fit_order *), compare_orders);
    for (int64_t i = 0; i < ordered; i++) {
        const hst_fit_order *order = fit->planned[i];
        if (i == 0 || compare_orders(&order, &fit->planned[fit->plan_count - 1]) != 0)
            fit->planned[fit->plan_count++] = order;
        fit->plan_ids[order - orders] = fit->plan_count - 1;
    }
    return HST_OK;
}

static hst_status check_contents(const hst_fit_contents *given, hst_error *error)
{
    if (!given->orders || given->series < 0 || given->searches < 0 || given->refit_every < 0 ||
        (given->names && given->series == 0) || (unsigned)given->missing > HST_MISSING_ERROR)
        return HST_FAIL(error, HST_INVALID, "a fit needs orders, and a count of them to name them");
    for (int64_t i = 0; given->names && i < given->series; i++)
        if (!given->names[i])
            return HST_FAIL_NULL(error, "a name in the fit");
    bool rises =
        given->refit_every ? given->searches > 0 && given->fitted_rows : given->searches <= 1;
    for (int64_t i = 0; rises && given->refit_every && i < given->searches; i++)
        rises = given->fitted_rows[i] > (i > 0 ? given->fitted_rows[i - 1] : 0);
    return rises ? HST_OK
                 : HST_FAIL(
                       error, HST_INVALID,
                       "several searches need refit_every, and that needs fitted_rows that rise");
}

hst_status hst_fit_create(const hst_fit_contents *contents, hst_fit **fit, hst_error *error)
{
    if (!fit)
        return HST_FAIL_NULL(error, "the place for the fit");
    *fit = NULL;
    hst_fit_contents own;
    HST_TRY(hst_options_read(contents, &own, sizeof own, "hst_fit_contents", error));
    HST_TRY(check_contents(&own, error));
    int64_t periods = hst_max(1, own.searches);
    int64_t count = 0;
    hst_fit *made = hst_zeroed(1, sizeof *made, "a fit", error);
    if (!made)
        return HST_OUT_OF_MEMORY;
    bool has_memory = hst_checked_multiply(hst_max(1, own.series), periods, &count);
    own.size = sizeof own;
    own.names = copy_of_texts(own.names, own.series, &has_memory);
    own.orders = copy_of(own.orders, count, sizeof *own.orders, &has_memory);
    own.findings = copy_of(own.findings, count, sizeof *own.findings, &has_memory);
    own.fitted_until = copy_of_texts(own.fitted_until, own.searches, &has_memory);
    own.fitted_rows = copy_of(own.fitted_rows, own.searches, sizeof *own.fitted_rows, &has_memory);
    made->contents = own;
    made->periods = periods;
    made->plan_ids = hst_allocate(count, sizeof *made->plan_ids);
    made->planned = hst_allocate(count, sizeof(hst_fit_order *));
    hst_status status = has_memory && own.orders && made->plan_ids && made->planned
                            ? number_plans(made, count, error)
                            : HST_FAIL_MEMORY(error, "a fit");
    if (status == HST_OK)
        *fit = made;
    else
        hst_fit_free(made);
    return status;
}

const hst_fit_contents *hst_fit_describe(const hst_fit *fit)
{
    return fit ? &fit->contents : NULL;
}

void hst_fit_free(hst_fit *fit)
{
    if (!fit)
        return;
    hst_fit_plans_free(fit->idle_plans[0]);
    hst_fit_plans_free(fit->idle_plans[1]);
    free(fit->planned);
    free(fit->plan_ids);
    free((void *)fit->contents.fitted_rows);
    free((void *)fit->contents.fitted_until);
    free((void *)fit->contents.findings);
    free((void *)fit->contents.orders);
    free((void *)fit->contents.names);
    free(fit);
}
