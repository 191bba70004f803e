/* Lining a panel up in time with its history. */
#ifndef HST_FEATURES_ALIGNMENT_H
#define HST_FEATURES_ALIGNMENT_H

#include "features/pairing.h"

/* The steps of both panels on one axis, from the first in either to the input's last. */
typedef struct hst_alignment {
    int64_t length;
    hst_placement input;
    hst_placement history;
    bool has_history;  /* false also if it is ignored */
    bool is_by_labels; /* which are not times, and so may only seem to match */
    int64_t *columns;  /* what the placements point to */
} hst_alignment;

/* Pairs and lines up all that a call is given. A history of levels must end before a panel of them
 * starts; one of differences may overlap it. It fetches the arrays if there is a history,
 * unless hst_call_is_on_device. Call
 * hst_alignment_free and hst_pairing_free on failure too. */
hst_status hst_align(hst_call *call, const hst_fit *fit, bool are_differences, hst_pairing *pairing,
                     hst_alignment *alignment);

void hst_alignment_free(hst_alignment *alignment);

#endif
