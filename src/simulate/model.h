/* A row of the table of models. */
#ifndef HST_SIMULATE_MODEL_H
#define HST_SIMULATE_MODEL_H

#include "simulate/driver.h"

#include <hurstle/simulate.h>

enum { HST_MAX_PARAMETERS = 16 };

typedef struct hst_model {
    hst_model_info info; /* first, so that the public pointer is the model's */
    /* `values` are checked, and in the order of info.parameters. */
    hst_status (*plan)(hst_device *device, const hst_grid *grid, const double *values,
                       hst_driver **driver, hst_error *error);
} hst_model;

extern const hst_model hst_model_fgn;
extern const hst_model hst_model_fbm;

/* Parameters that mean the same in several models. */
extern const hst_parameter_info hst_parameter_hurst;
extern const hst_parameter_info hst_parameter_sigma;

/* Fills `values` from the given parameters and the defaults, and checks each one's range. */
hst_status hst_model_read_parameters(const hst_model_info *model, const hst_parameter *given,
                                     size_t count, double values[HST_MAX_PARAMETERS],
                                     hst_error *error);

#endif
