/* What "auto" finds out about a series: whether it is a path, its cycles, and whether fGn fits. */
#ifndef HST_ESTIMATE_MEMORY_CHOICE_H
#define HST_ESTIMATE_MEMORY_CHOICE_H

#include "estimate/memory/path.h"

typedef struct hst_choice {
    hst_side side;
    double period;  /* of the first cycle that was taken out, or NaN */
    bool is_cyclic; /* its cycles are too many, or leave nothing */
} hst_choice;

/* Chooses between `fits`, of the values and of the increments, as far as `options` leave that open.
 * It takes the cycles out of `series`. It fails only for want of memory. */
hst_status hst_choose(const hst_estimate_options *options, hst_fgn_fit fits[2], hst_series *series,
                      hst_choice *choice, hst_error *error);

#endif
