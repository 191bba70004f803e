/* A model's parameters and grid, as a plan is made from them.
 *
 * A list or a curve is a number times a shape. Given in full, the number is 1. Given as one number,
 * range or array, the shape is the list {1} or the flat curve 1. A step that multiplies the two
 * therefore takes every form. */
#ifndef HST_SIMULATE_PARAMETERS_SETUP_H
#define HST_SIMULATE_PARAMETERS_SETUP_H

#include "simulate/driver.h"
#include "simulate/parameters/curve.h"
#include "simulate/parameters/value.h"

enum { HST_MAX_PARAMETERS = 24, HST_MAX_INNER = 12 };

/* A range inside a list or a curve (inner.h) stands for `numbers[index]` of the value at `place`.
 */
typedef struct hst_inner_place {
    int place;
    int index;
} hst_inner_place;

typedef struct hst_setup {
    const hst_model_info *model;
    hst_grid grid;
    double dt;
    int64_t events; /* how many event times are listed, or 0 */
    int64_t paths_per_draw;
    hst_value values[HST_MAX_PARAMETERS]; /* in the model's order */
    double lows[HST_MAX_PARAMETERS];      /* each one's `low`: the model's struct of parameters */
    int label_count;
    int labels[HST_MAX_PARAMETERS]; /* the values that vary, in the order given */
    int64_t draw_count;             /* the shortest array's length, or 0 */
    int inner_count;                /* they are the model's last parameters */
    hst_inner_place inner[HST_MAX_INNER];
} hst_setup;

/* Fills the values of a setup whose other members are set. Free it after a failure too. */
hst_status hst_setup_read(hst_setup *setup, const hst_parameter *given, size_t count,
                          hst_error *error);
void hst_setup_free(hst_setup *setup);

/* Refuses a list or a name that is NULL. */
hst_status hst_setup_check_list(const hst_parameter *given, size_t count, hst_error *error);

/* The place of a name among the model's parameters. It refuses one whose bit is set in `seen`. */
hst_status hst_setup_find(const hst_model_info *model, const char *name, uint32_t seen, int *place,
                          hst_error *error);

/* Takes note of the value at `place`: its `low`, and whether it is the next label. */
void hst_setup_note(hst_setup *setup, int place);

/* The place among the labels of the model's parameter `place`, or -1. */
int hst_setup_label_of(const hst_setup *setup, int64_t place);

/* `values` is the model's struct of parameters. `error` may be NULL. */
typedef hst_status hst_check(const void *values, const hst_setup *setup, hst_error *error);

/* Runs a model's check on the arrays' elements and the corners of the ranges. */
hst_status hst_setup_check(const hst_setup *setup, hst_check *check, hst_error *error);

/* A copy of `setup` whose lists and curves have the inner ranges' values among `numbers`. Free it
 * after a failure too. */
hst_status hst_setup_fill_inner(const hst_setup *setup, const double *numbers, hst_setup *filled,
                                hst_error *error);
void hst_setup_free_inner(hst_setup *filled);

bool hst_setup_has_inner(const hst_setup *setup, const char *name);

typedef struct hst_list {
    int64_t count;
    const double *numbers;
} hst_list;

/* The model must have a parameter of this name. */
const hst_value *hst_setup_value(const hst_setup *setup, const char *name);
hst_list hst_setup_list(const hst_setup *setup, const char *name);
hst_curve hst_setup_curve(const hst_setup *setup, const char *name);

/* Refuses values as large as e^log_size if the plan's type cannot hold them. `cause` names the
 * parameters, as in "s0 and mu". */
hst_status hst_setup_fits(const hst_setup *setup, double log_size, const char *cause,
                          hst_error *error);

#endif
