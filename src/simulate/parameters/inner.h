/* Ranges inside a list or a curve, as in "0.1..0.5,-0.2".
 *
 * Each is one more parameter of the model, such as ar[0], which is checked, drawn and labelled as
 * any other. A model's table is linear in them, so it is followed by its slope in each, and
 * table_at (stepped/portable/step.h) adds up a path's own entry. */
#ifndef HST_SIMULATE_PARAMETERS_INNER_H
#define HST_SIMULATE_PARAMETERS_INNER_H

#include "simulate/model.h"

/* A built-in model with those parameters. */
typedef struct hst_inner hst_inner;

/* If the options have such ranges, it points them and `setup` at `*inner`, for hst_inner_free,
 * also after a failure. Otherwise it changes nothing. */
hst_status hst_inner_split(hst_simulation_options *options, hst_setup *setup, hst_inner **inner,
                           hst_error *error);
void hst_inner_free(hst_inner *inner);

/* Adds the slopes to the table of `needs`, which the model has prepared. */
hst_status hst_inner_add_slopes(const hst_setup *setup, hst_model_needs *needs, hst_error *error);

/* Refuses a run's own value for a list or curve that has such ranges, or for one of them. */
hst_status hst_inner_check_replaced(const hst_setup *setup, int place, hst_error *error);

#endif
