/* A fit as it applies to one panel: each series' orders and history, and the steps of each order.
 */
#ifndef HST_FEATURES_PAIRING_H
#define HST_FEATURES_PAIRING_H

#include "features/call.h"
#include "features/fit.h"

typedef struct hst_pairing {
    const hst_fit *fit;
    int64_t *in_fit;     /* each series' index there, or -1; NULL if one order serves all */
    int64_t *in_history; /* likewise; NULL without a history */
    /* The first step of each period, and then the panel's steps; NULL unless it walks forward. */
    int64_t *periods;
} hst_pairing;

/* Fills in the first two members. Call hst_pairing_free on failure too. */
hst_status hst_pair_with_fit(const hst_call *call, const hst_fit *fit, hst_pairing *pairing);

/* Under `is_needed`, a series that the history lacks loses its orders, or is refused. */
hst_status hst_pair_with_history(const hst_call *call, bool is_needed, hst_pairing *pairing);

void hst_pairing_free(hst_pairing *pairing);

/* The id of the plan for a series in a period, or -1 if it has no order then. */
static inline int64_t hst_paired_plan(const hst_pairing *pairing, int64_t series, int64_t period)
{
    int64_t index = pairing->in_fit ? pairing->in_fit[series] : 0;
    return index < 0 ? -1 : pairing->fit->plan_ids[index * pairing->fit->periods + period];
}

/* A series' latest order, or NULL if it never has one. */
const hst_fit_order *hst_paired_order(const hst_pairing *pairing, int64_t series);

/* How many of `count` series from `first` have its plan throughout, and so can run together. */
int64_t hst_paired_run(const hst_pairing *pairing, int64_t first, int64_t count);

/* Copies the histories of the series from `first` into a block. */
void hst_paired_read_history(const hst_call *call, const hst_pairing *pairing, int64_t first,
                             const hst_placement *placement, const hst_array *block);

#endif
