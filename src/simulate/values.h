/* The values that a run works with, and what follows from them. A plan has its own, and a run
 * borrows whatever it does not replace. */
#ifndef HST_SIMULATE_VALUES_H
#define HST_SIMULATE_VALUES_H

#include "simulate/model.h"
#include "simulate/parameters/draw.h"

enum { HST_TANGENT_EXPONENT = 1, HST_TANGENT_COVARIANCE = 2 };

typedef struct hst_values {
    hst_device *device;
    const hst_setup *setup;
    hst_model_needs needs;
    hst_buffer *reals; /* see stepped/portable/launch.h */
    hst_driver *driver;

    uint64_t seed;
    uint64_t first_path;
    hst_buffer *position; /* two 64-bit offsets on a GPU to add to those, or NULL */

    bool may_be_invalid; /* only the GPU can tell, by each label's ends and these limits */
    bool has_limits;
    hst_limit limits[HST_MAX_LIMITS];
    hst_drawn drawn[HST_MAX_PARAMETERS]; /* one for each label */

    /* For dual/dual.h, whose drivers have no kernel. Unless `noise_tangent` is 0, an embedded noise
     * is its derivative: in its exponent, or in number i of its covariance's parameter if that is
     * HST_TANGENT_COVARIANCE + i. */
    bool is_dual;
    int64_t noise_tangent;
    /* The steps read nothing that varies but that derivative, which is NaN if it is not valid. */
    bool is_noise_alone;

    /* What they do not borrow. */
    struct {
        hst_setup setup;
        uint32_t places; /* a bit for each parameter that is replaced */
        hst_buffer *arrays[HST_MAX_PARAMETERS];
        double *table;
        hst_buffer *reals;
        hst_driver *driver;
    } owned;
} hst_values;

/* These two make a plan's own values: the first from its setup, and the second once its selection
 * is read too. */
hst_status hst_values_prepare(hst_simulation *plan, hst_error *error);
hst_status hst_values_plan(hst_simulation *plan, hst_error *error);

/* Checks a run's inputs, and queues what they need on `resolved`. `given` is the caller's stream,
 * or NULL if the call blocks. Close them after a failure too. */
hst_status hst_values_open(hst_simulation *plan, const hst_simulation_inputs *inputs,
                           hst_stream *given, hst_stream *resolved, hst_values *values,
                           hst_error *error);

/* Queued work still completes. */
void hst_values_close(hst_values *values);

/* The place among the labels of the embedded noise's exponent, or -1 if it does not vary. */
int hst_values_exponent_label(const hst_values *values);

#endif
