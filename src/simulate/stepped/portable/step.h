/* What a model's steps are written against. They compile as C on vectors, where each lane is a
 * path, and as CUDA and OpenCL C, where a thread is one. CONTRIBUTING.md is the guide. */
#ifndef HST_SIMULATE_STEPPED_PORTABLE_STEP_H
#define HST_SIMULATE_STEPPED_PORTABLE_STEP_H

#include "numeric/portable/draws.h"
#include "simulate/parameters/portable/bits.h"
#include "simulate/stepped/portable/launch.h"
#include "simulate/stepped/portable/scan.h"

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
    /* For table_at: the path's values of the ranges inside lists and curves. */
    int64_t table_size;
#if !defined(INNER)
    int inner_count;
    const lanes *inner;
#elif INNER
    lanes inner[INNER];
#endif
    const lanes *normal; /* this step's standard normals; not at the start */
    const lanes *noise;  /* its embedded noises */
    draws random;        /* a stream of the step's own, or the start's */
    vcomplex drawn;      /* see MODEL_DRAW */
} step_input;

#if defined(INNER)
#define INNER_COUNT(in) INNER
#else
#define INNER_COUNT(in) ((in)->inner_count)
#endif

/* An entry of the table that depends on the numbers of a list or a curve (parameters/inner.h). */
INLINE lanes table_at(const step_input *in, int64_t index)
{
    lanes entry = vsplat(in->table[index]);
#if !defined(INNER) || INNER
    GPU_UNROLL
    for (int i = 0; i < INNER_COUNT(in); i++)
        entry = vfma(in->inner[i], vsplat(in->table[index + (i + 1) * in->table_size]), entry);
#endif
    return entry;
}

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

/* One or two costly draws of a step that do not depend on the moving state, so that a GPU's threads
 * can make them ahead. The step takes them from DRAWN(model). */
#define MODEL_DRAW(model)                                \
    INLINE vcomplex model##_draw(const model##_state *s, \
                                 MAY_BE_UNUSED const model##_parameters *p, step_input *in)
#if defined(DRAWS_AHEAD) && DRAWS_AHEAD
#define DRAWN(model) (in->drawn)
#else
#define DRAWN(model) model##_draw(s, p, in)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* For the drivers, which are compiled with MODEL defined. */
#define OF_MODEL(suffix) OF_MODEL_EXPANDED(MODEL, suffix)
#define OF_MODEL_EXPANDED(model, suffix) OF_MODEL_JOINED(model, suffix)
#define OF_MODEL_JOINED(model, suffix) model##suffix

/* The index of the start's stream, which no step has. */
#define START_INDEX 0xFFFFFFFFU

/* A kernel that is compiled with POSITIONED adds two offsets to the seed and the first path. It
 * must not change its own argument, which on PoCL the threads of a block share. */
INLINE hst_step_launch launch_moved(hst_step_launch launch,
                                    MAY_BE_UNUSED GLOBAL const uint64_t *position)
{
#if defined(POSITIONED) && POSITIONED
    launch.seed += position[0];
    launch.first_path += position[1];
#endif
    return launch;
}

INLINE real launch_parameter(const hst_step_launch *launch, GLOBAL const real *drawn, int index,
                             int64_t row)
{
    int label = launch->labels[index];
    return label < 0 ? real_of_bits(launch->values[index]) : drawn[label * launch->paths + row];
}

INLINE step_input launch_input(const hst_step_launch *launch, GLOBAL const real *reals, int order,
                               int compensated)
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
    in.table = reals + REALS_TABLE;
    in.table_size = launch->table_size;
    return in;
}

INLINE bool keeps_every_step(const hst_step_launch *launch)
{
    return launch->mark_count == 0 && launch->every == 1;
}

/* How many of the output's columns hold the values up to `taken` steps. */
INLINE int columns_until(const hst_step_launch *launch, GLOBAL const int *marks, int taken)
{
    int point_index = (taken < launch->last ? taken : launch->last) - launch->burn_in;
    if (point_index < 0)
        return 0;
    if (keeps_every_step(launch))
        return point_index + 1 - launch->is_noise;
    if (launch->mark_count == 0)
        return point_index / launch->every + 1 - launch->is_noise;
    int low = 0;
    for (int high = launch->mark_count; low < high;) {
        int middle = (low + high) / 2;
        if (marks[middle] <= point_index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

INLINE int steps_to_column(const hst_step_launch *launch, GLOBAL const int *marks, int column)
{
    return launch->burn_in +
           (launch->mark_count ? marks[column] : (column + launch->is_noise) * launch->every);
}

/* The output's column for the value after `taken` steps, or -1 if it is not kept. */
INLINE int output_column(const hst_step_launch *launch, GLOBAL const int *marks, int taken)
{
    int column = columns_until(launch, marks, taken) - 1;
    return column >= 0 && steps_to_column(launch, marks, column) == taken ? column : -1;
}

/* The row of embedded noise for a row of the output. */
INLINE int64_t noise_row_of(const hst_step_launch *launch, int64_t row)
{
    return (row + (int64_t)(launch->first_path & (uint64_t)launch->antithetic)) >>
           launch->antithetic;
}

/* A process's driving noise is given out summed from 0, and a noise's as it came. */
INLINE bool is_driving_sum(const hst_step_launch *launch, int index, int embedded)
{
    return !launch->is_noise && !(index < embedded && launch->noise_is_summed);
}

INLINE lanes driving_noise(const hst_step_launch *launch, const step_input *in, int index,
                           int embedded, lanes before)
{
    bool is_sum = is_driving_sum(launch, index, embedded);
    if (index < embedded)
        return is_sum ? before + in->noise[index] : in->noise[index];
    lanes normal = in->normal[index - embedded];
    return is_sum ? vfma(normal, vsplat(in->root_dt), before) : normal;
}

#endif
