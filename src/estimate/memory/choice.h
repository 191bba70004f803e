/* What "auto" finds out about a series: whether it is a path, its cycles, and whether fGn fits. */
#ifndef HST_ESTIMATE_MEMORY_CHOICE_H
#define HST_ESTIMATE_MEMORY_CHOICE_H

#include "estimate/memory/fgn_fit.h"

typedef struct hst_choice {
    hst_fgn_fit *fit; /* to the values or to the increments, whichever was chosen */
    bool is_unsure;   /* the other is nearly as likely */
    double period;    /* of the first cycle that was taken out, or NaN */
    bool is_cyclic;   /* its cycles are too many, or leave nothing */
} hst_choice;

/* Chooses between `fits`, of the values and of the increments, as far as `options` leave that open.
 * It takes the cycles out of `series`. It fails only for want of memory. */
hst_status hst_choose(const hst_estimate_options *options, hst_fgn_fit fits[2], hst_series *series,
                      hst_choice *choice, hst_error *error);

/* Local Whittle for a fitted series, in the widest band where its spectrum is a power law. Sets the
 * result's method, bandwidth, d, se and at_bound, and the curve unless it is NULL. */
void hst_estimate_locally(hst_fgn_fit *fit, hst_estimate_result *result, hst_estimate_curve *curve);

#endif
