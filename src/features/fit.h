/* A fit's inside, and its plans. */
#ifndef HST_FEATURES_FIT_H
#define HST_FEATURES_FIT_H

#include <hurstle/fit.h>

/* The plans of a fit's distinct orders, for one kind of call. Each is made when it is first used.
 */
typedef struct hst_fit_plans hst_fit_plans;

struct hst_fit {
    hst_fit_contents contents;
    int64_t periods;   /* orders for each series: 1 unless it walks forward */
    int64_t *plan_ids; /* for each order, the same for those that are alike; -1 for no order */
    int64_t plan_count;
    const hst_fit_order **planned; /* an order for each id */
    /* A call takes these, and leaves its own in their place, so no lock is needed. */
    _Atomic(hst_fit_plans *) idle_plans[2];
};

/* The options that a call's share with its orders'. `length` tunes a plan, and bounds its window.
 */
hst_diff_options hst_fit_diff_options(const hst_panel_options *options, hst_dtype dtype,
                                      int64_t length);

/* Gives the plans of the last such call, or else an empty set. End with hst_fit_plans_return, which
 * accepts NULL. */
hst_status hst_fit_plans_borrow(const hst_fit *fit, hst_device *device,
                                const hst_diff_options *shared, bool are_inverse,
                                hst_fit_plans **plans, hst_error *error);
void hst_fit_plans_return(const hst_fit *fit, hst_fit_plans *plans);

/* Gives an hst_diff or an hst_inverse. Thread-safe. So that memory does not grow with the series,
 * one of very many plans is the caller's own: end with hst_fit_plan_release. */
hst_status hst_fit_plan_acquire(hst_fit_plans *plans, int64_t id, void **plan, hst_error *error);
void hst_fit_plan_release(const hst_fit_plans *plans, void *plan);

bool hst_fit_plans_are_kept(const hst_fit_plans *plans);
void hst_fit_plans_free(hst_fit_plans *plans);

#endif
