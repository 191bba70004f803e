/* A simulation's plan, as it is made (plan.c) and run (run.c). */
#ifndef HST_SIMULATE_PLAN_H
#define HST_SIMULATE_PLAN_H

#include "simulate/parameters/draw.h"
#include "simulate/sinks/selection.h"

struct hst_simulation {
    hst_device *device;
    const hst_model *model;
    struct hst_own *own; /* a user's model, which holds `model`; else NULL */
    hst_setup setup;
    bool antithetic;
    hst_selection selection;
    const char *labels[HST_MAX_PARAMETERS];
    hst_drawn drawn[HST_MAX_PARAMETERS]; /* one for each label */
    hst_driver *driver;
};

/* The place among the labels of the model's parameter `index`, or -1. */
static inline int hst_simulation_label_of(const hst_simulation *plan, int64_t index)
{
    for (int label = 0; label < plan->setup.label_count; label++)
        if (plan->setup.labels[label] == index)
            return label;
    return -1;
}

/* The driver of embedded noise `component`, times `sigma`. Its path i is the noise of the
 * simulation's path i, or of its antithetic pair i. */
hst_status hst_embedded_plan(const hst_simulation *plan, const hst_model_needs *needs,
                             int component, double sigma, hst_driver **driver, hst_error *error);

/* The driver that takes a model's steps. It reads `plan` whenever it runs. */
hst_status hst_stepped_plan(const hst_simulation *plan, const hst_model_needs *needs,
                            hst_driver **driver, hst_error *error);

#endif
