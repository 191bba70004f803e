/* A row of the table of models, and what a model's own hooks work with. */
#ifndef HST_SIMULATE_MODEL_H
#define HST_SIMULATE_MODEL_H

#include "simulate/parameters/setup.h"

enum { HST_MAX_OUTPUTS = 24, HST_MAX_NORMALS = 8 };

/* Stationary Gaussian noises, made by circulant embedding before the steps are taken. */
typedef struct hst_embedded {
    int count;
    bool summed;     /* a step sees the running sum at its end, and the start sees 0 */
    bool at_start;   /* there is one more value, which the start sees */
    int64_t padding; /* the embedding holds so many values more than a path uses */
    /* The parameter that plus `shift` is the Hurst exponent, or NULL if none is used. */
    const char *exponent;
    double shift;
    /* Fills lags 0 to `last`. NULL is fGn over the grid's steps. */
    hst_status (*covariance)(const hst_setup *setup, double hurst, int64_t last, double *lags,
                             hst_error *error);
    const char *covariance_parameter; /* the one that it reads from the setup, if any */
} hst_embedded;

/* How a model is scanned along time (stepped/portable/scan.h). */
typedef struct hst_affine {
    bool is_affine; /* with these parameters its MODEL_SCAN holds */
    int levels;
    int members; /* at most, beside one for each of `order` */
} hst_affine;

/* What a model's steps need from the driver. */
typedef struct hst_model_needs {
    int normals; /* standard normals a step */
    hst_embedded embedded;
    int order;       /* a length that the steps loop over; a constant on a GPU */
    int64_t burn_in; /* steps taken and dropped before a noise's first value */
    double *table;   /* handed to the steps in their precision; the driver frees it */
    int64_t table_size;
    bool is_linear; /* in the numbers of lists and curves, and the steps read those by table_at */
    size_t component_count;
    const char *const *components;
    bool lacks_noises; /* with these parameters the model's driving noises are not made */
    bool is_short;     /* a step has no loop or sampler, so a GPU unrolls it */
    bool has_draws;    /* it has a MODEL_DRAW */
    hst_affine affine;
} hst_model_needs;

/* The parameters times these weights must sum to at most `most`. */
typedef struct hst_limit {
    double weights[HST_MAX_PARAMETERS];
    double most;
} hst_limit;

enum { HST_MAX_LIMITS = 2 };

/* Fills zeroed limits that a GPU can test, within which `check` and `prepare` would refuse nothing
 * but values that overflow. False if there are no such limits. */
typedef bool hst_limits(const hst_setup *setup, const hst_model_needs *needs, hst_limit *limits);

static inline void hst_limit_weigh(hst_limit *limit, const hst_setup *setup, const char *name,
                                   double weight)
{
    limit->weights[hst_setup_value(setup, name) - setup->values] = weight;
}

/* For a model whose `check` guards only against overflow, which shows in the paths. */
hst_limits hst_no_limits;

/* Runs a model over a step_tile (stepped/tile.h). */
typedef void hst_model_steps(const void *tile);

typedef struct hst_model {
    hst_model_info info; /* first, so that the public pointer is the model's */
    hst_model_needs needs;
    /* A path is `sigma` times the one embedded noise, so the steps can often be left out. */
    bool is_embedding;

    /* Both may be NULL. `values` is the model's struct of parameters, each within its own range.
     * `check` sees every array element with every corner of the ranges. `prepare` runs after that,
     * on a copy of the model's `needs`. It may use lists, curves and values that cannot vary from
     * path to path, and others only if it gives `needs` a covariance. */
    hst_check *check;
    hst_status (*prepare)(const void *values, const hst_setup *setup, hst_model_needs *needs,
                          hst_error *error);
    /* Without it, a model that has a `check` must bring values on a GPU to the host. */
    hst_limits *limits;

    bool scans_on_cpu;                 /* see CMakeLists.txt */
    hst_model_steps *const *cpu_steps; /* one for each variant */
    const char *gpu_source;
} hst_model;

/* The catalogue, which the build writes from the rows in CMakeLists.txt. It ends in NULL. */
extern const hst_model *const hst_catalogue[];

/* Gives `needs` a table of zeros. */
hst_status hst_needs_add_table(hst_model_needs *needs, int64_t size, hst_error *error);

#endif
