/* A simulation's plan, as it is made (plan.c) and run (run.c). */
#ifndef HST_SIMULATE_PLAN_H
#define HST_SIMULATE_PLAN_H

#include "base/thread.h"
#include "simulate/finish/finish.h"
#include "simulate/sinks/selection.h"
#include "simulate/values.h"

#include <stdatomic.h>

/* All that a driver takes from values when it is made. It reads the rest as it runs. */
typedef struct hst_form {
    int64_t is_stepped;
    int64_t is_positioned;
    int64_t exponent_varies; /* 2 if only from run to run, on a GPU */
    int64_t has_covariance;
    int64_t embedding_size;
    int64_t burn_in;
    int64_t order;
    int64_t normals;
    int64_t components;
    int64_t has_noise_at_start;
    int64_t is_short;
    int64_t scan_levels; /* -1 if it is not affine */
    int64_t dual;        /* 0 for paths; else 1 plus the kind of the noise's tangent */
} hst_form;

enum { HST_KEPT_FORMS = 16 };

struct hst_simulation {
    hst_device *device;
    const hst_model *model;
    struct hst_own *own;     /* a user's model, which holds `model`; else NULL */
    struct hst_inner *inner; /* the same, for ranges inside lists and curves */
    hst_setup setup;
    bool antithetic;
    hst_selection selection;
    const char *labels[HST_MAX_PARAMETERS];
    hst_values values;
    struct hst_mix *mix; /* a mix has no model, values or drivers of its own; else NULL */
    hst_finish finish;   /* its `dtype` is the output's */

    /* The list only grows, under the lock, so it is read without. */
    hst_mutex lock;
    atomic_int form_count;
    struct {
        hst_form form;
        hst_driver *driver;
    } forms[HST_KEPT_FORMS];
};

/* Finds or makes the driver for the form of these values. If `is_kept` is false, the caller frees
 * it. Thread-safe. */
hst_status hst_simulation_driver(hst_simulation *plan, const hst_values *values,
                                 hst_driver **driver, bool *is_kept, hst_error *error);

/* Whether a path is more than its embedded noise. */
bool hst_simulation_needs_steps(const hst_simulation *plan, const hst_values *values);

/* The driver that takes a model's steps. It reads `plan` whenever it runs. */
hst_status hst_stepped_plan(const hst_simulation *plan, const hst_values *values,
                            hst_driver **driver, hst_error *error);

#endif
