/* The host's memory for a fitter, and for a fit of fGn. */
#ifndef HST_ESTIMATE_MEMORY_FITTER_H
#define HST_ESTIMATE_MEMORY_FITTER_H

#include "estimate/memory/method.h"
#include "estimate/memory/portable/fgn_fit.h"

hst_fitter hst_fitter_start(const hst_estimate_options *options, hst_estimator method,
                            bool increments);
void hst_fitter_free(hst_fitter *fitter);

/* Fails if a series since the last call was called too short only for want of memory. */
hst_status hst_fitter_check(hst_fitter *fitter, hst_error *error);

hst_fgn_fit hst_fgn_fit_start(bool increments);
void hst_fgn_fit_free(hst_fgn_fit *fit);

#endif
