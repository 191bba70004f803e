/* The slopes of what the host works out from a setup, in one of its numbers, by central
 * differences. At a kink they are the mean of the two sides'. */
#ifndef HST_SIMULATE_PARAMETERS_NUDGE_H
#define HST_SIMULATE_PARAMETERS_NUDGE_H

#include "simulate/parameters/setup.h"

/* The step over the size of what moves. Rounding and truncation then each cost about 1e-10. */
#define HST_NUDGE 1e-5

typedef struct hst_nudge {
    const hst_setup *setup;
    int place;      /* of the parameter */
    int64_t number; /* in its list or among its curve's pairs; any for a parameter with only one */
    /* The caller frees the results, also after a failure. */
    hst_status (*evaluate)(const void *context, const hst_setup *setup, double **results,
                           hst_error *error);
    const void *context;
} hst_nudge;

/* Gives HST_INVALID if the results have no finite slope. */
hst_status hst_nudge_slopes(const hst_nudge *nudge, int64_t count, double *slopes,
                            hst_error *error);

#endif
