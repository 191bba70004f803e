/* The inverse on the CPU, and what it needs of a history. */
#ifndef HST_FRACDIFF_INVERSE_H
#define HST_FRACDIFF_INVERSE_H

#include "fracdiff/missing.h"
#include "fracdiff/request.h"

#include "fracdiff/portable/call.h"

/* Gives the levels or, with a cotangent, the gradients of the differences and the history. */
hst_order_work hst_inverse_on_cpu;

/* An empty set, for a request to keep. */
hst_workspaces hst_inverse_workspaces(void);

/* How many levels stand before a series' first difference, with `start` as for hst_inverse_run.
 * INT64_MAX if it needs none: it has no difference, or starts with its first partial sum. The
 * count stops once it is over `enough`. */
int64_t hst_inverse_levels_before(hst_missing rule, bool takes_log, hst_run in, hst_run history,
                                  int64_t start, int64_t enough);

/* The first present difference, and what a survey has only if it is wanted whole. It leaves out
 * `size` and `first_alone` where they could not matter: with no overlap, or none after the latter.
 */
hst_inverse_survey hst_inverse_survey_of(hst_run in, hst_run history, int64_t start,
                                         hst_run levels);

#endif
