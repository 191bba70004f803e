/* One parameter, read from what the caller gave and checked against its own range. */
#ifndef HST_SIMULATE_PARAMETERS_VALUE_H
#define HST_SIMULATE_PARAMETERS_VALUE_H

#include "simulate/parameters/portable/law.h"

#include <hurstle/simulate.h>

typedef enum hst_value_form {
    HST_VALUE_NUMBER, /* or a choice's position */
    HST_VALUE_RANGE,  /* drawn by its `law` */
    HST_VALUE_ARRAY,
    HST_VALUE_LIST,
    HST_VALUE_CURVE,
} hst_value_form;

typedef struct hst_value {
    hst_value_form form;
    /* The least and the most that a path can get; 1 for a list or a curve. */
    double low;
    double high;
    double
        *numbers; /* of an array, a list or LAW_CHOICE, or a curve's pairs; the owner frees them */
    int64_t count;
    int law;
    bool is_scalar; /* an array with no axes, which is not a label */
    /* It lies on a GPU and is not read. It then stands as a range of one valid number. */
    bool is_unseen;
    bool keeps_lag; /* a coefficient of 0 that is differentiated */
} hst_value;

/* With NULL for `given` it takes the default. Errors name an array's path by `paths_per_draw`. */
hst_status hst_value_read(const hst_parameter_info *info, const hst_parameter *given,
                          int64_t paths_per_draw, hst_value *value, hst_error *error);

/* These parse a value, but do not check its range. */
hst_status hst_value_from_text(const hst_parameter_info *info, const char *text, hst_value *value,
                               hst_error *error);
hst_status hst_value_from_array(const hst_parameter_info *info, const hst_array *array,
                                hst_value *value, hst_error *error);

bool hst_value_is_valid(const hst_parameter_info *info, double number);

bool hst_values_equal(const hst_value *a, const hst_value *b);

static inline bool hst_value_varies(const hst_value *value)
{
    return value->form == HST_VALUE_RANGE || value->form == HST_VALUE_ARRAY;
}

#endif
