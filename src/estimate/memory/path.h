/* Whether a series is a path or a noise. */
#ifndef HST_ESTIMATE_MEMORY_PATH_H
#define HST_ESTIMATE_MEMORY_PATH_H

#include "estimate/memory/fgn_fit.h"

typedef struct hst_side {
    hst_fgn_fit *fit;   /* to the values or to the increments, whichever was chosen */
    hst_fgn_fit *other; /* the one that was made but not chosen, or NULL */
    bool is_ambiguous;  /* then `fit` is that of the values */
} hst_side;

/* Runs one or both of `fits`, of the values and of the increments. It fails only for want of
 * memory. */
hst_status hst_path_find(hst_fgn_fit fits[2], const hst_series *series, hst_side *side,
                         hst_error *error);

#endif
