/* What a model's steps are written against. They compile as C on vectors, where each lane is a
 * path, and as CUDA and OpenCL C, where a thread is one. CONTRIBUTING.md is the guide. */
#ifndef HST_SIMULATE_STEPPED_PORTABLE_STEP_H
#define HST_SIMULATE_STEPPED_PORTABLE_STEP_H

#include "numeric/portable/draws.h"
#include "simulate/stepped/portable/launch.h"

#define DESCRIBING 0

/* A place in the model's table. On dual numbers its entries are lanes, with their tangents. */
#ifndef TANGENTS
typedef GLOBAL const real *table_pointer;
#endif

typedef struct step_input {
    int index; /* from 0, so the step starts at index * dt; negative in the burn-in */
    int steps;
    int order;
    int lists_events;
    int compensated; /* see models/portable/accumulate.h; a constant on a GPU */
    real dt;
    real root_dt;
    real horizon;
    table_pointer table;
    const lanes *normal; /* this step's standard normals; not at the start */
    const lanes *noise;  /* its embedded noises */
    draws random;        /* a stream of the step's own, or the start's */
} step_input;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names */
#define PARAMETER_MEMBER(name, form, summary) lanes name;
#define MODEL_PARAMETERS(model, list)   \
    typedef struct model##_parameters { \
        list(PARAMETER_MEMBER)          \
    } model##_parameters

/* Both keep the path's state in `s`, read the parameters `p` and the input `in`, and set each of
 * `out`, the components. A noise's start need not. */
#define MAY_BE_UNUSED __attribute__((unused))
#define MODEL_FUNCTION(model, name)                                                             \
    INLINE void name(MAY_BE_UNUSED model##_state *s, MAY_BE_UNUSED const model##_parameters *p, \
                     MAY_BE_UNUSED step_input *in, MAY_BE_UNUSED lanes *out)
#define MODEL_START(model) MODEL_FUNCTION(model, model##_start)
#define MODEL_STEP(model) MODEL_FUNCTION(model, model##_step)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For the drivers, which are compiled with MODEL defined. */
#define OF_MODEL(suffix) OF_MODEL_EXPANDED(MODEL, suffix)
#define OF_MODEL_EXPANDED(model, suffix) OF_MODEL_JOINED(model, suffix)
#define OF_MODEL_JOINED(model, suffix) model##suffix

/* The index of the start's stream, which no step has. */
#define START_INDEX 0xFFFFFFFFU

INLINE step_input launch_input(const hst_step_launch *launch, GLOBAL const real *reals,
                               int parameters, int order, int compensated)
{
    step_input in = {0};
    in.index = -launch->burn_in;
    in.steps = launch->steps;
    in.order = order;
    in.compensated = compensated;
    in.lists_events = launch->lists_events;
    in.dt = reals[REALS_DT];
    in.root_dt = reals[REALS_ROOT_DT];
    in.horizon = reals[REALS_HORIZON];
    in.table = reals + REALS_PARAMETERS + parameters;
    return in;
}

/* The output's column for the value after `taken` steps, or -1 if it is not kept. */
INLINE int output_column(const hst_step_launch *launch, GLOBAL const int *marks, int taken)
{
    int point_index = taken - launch->burn_in;
    if (point_index < launch->is_noise || taken > launch->last)
        return -1;
    if (launch->mark_count == 0 && launch->every == 1)
        return point_index - launch->is_noise;
    if (launch->mark_count == 0)
        return point_index % launch->every == 0 ? point_index / launch->every - launch->is_noise
                                                : -1;
    int low = 0;
    for (int high = launch->mark_count - 1; low < high;) {
        int middle = (low + high) / 2;
        if (marks[middle] < point_index)
            low = middle + 1;
        else
            high = middle;
    }
    return marks[low] == point_index ? low : -1;
}

/* The row of embedded noise for a row of the output. */
INLINE int64_t noise_row_of(const hst_step_launch *launch, int64_t row)
{
    return (row + (int64_t)(launch->first_path & (uint64_t)launch->antithetic)) >>
           launch->antithetic;
}

/* A driving noise as it is given out: a process's is summed from 0, and a noise's is as it came. */
INLINE lanes driving_noise(const hst_step_launch *launch, const step_input *in, int index,
                           int embedded, lanes before)
{
    if (index < embedded)
        return launch->is_noise || launch->noise_is_summed ? in->noise[index]
                                                           : before + in->noise[index];
    lanes normal = in->normal[index - embedded];
    return launch->is_noise ? normal : vfma(normal, vsplat(in->root_dt), before);
}

#endif
