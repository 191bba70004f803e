/* What follows a user's emitted step on a GPU: the model `own`, and the driver. */
#undef uint32_t
#undef int64_t
#undef uint64_t
#if defined(__CUDACC__)
#undef INFINITY
#undef NAN
#endif

#include "numeric/gpu/elementary.clh"
#include "simulate/stepped/portable/step.h"

typedef struct own_parameters {
    real listed[PARAMETERS];
} own_parameters;

typedef struct own_state {
    real x[STATES];
    real values[HST_STEP_VALUES + 1];
    hst_fault fault;
    int last_step;
} own_state;

MODEL_START(own)
{
    UNROLL
    for (int i = 0; i < STEP_PARAMETERS; i++)
        s->values[i] = p->listed[i];
    hst_start_path(in->dt, s->values);
    UNROLL
    for (int i = 0; i < STATES; i++)
        out[i] = s->x[i] = p->listed[STEP_PARAMETERS + i];
    s->fault.step = 0;
}

MODEL_STEP(own)
{
    if (IS_CHECKED && s->fault.step)
        return;
    real dw[NOISES];
    UNROLL
    for (int i = 0; i < NOISES; i++)
        dw[i] = IS_FRACTIONAL ? in->noise[i] : in->root_dt * in->normal[i];
    s->last_step = in->index;
    hst_take_step(s->x, dw, (real)in->index * in->dt, in->dt, s->values, &s->fault);
    UNROLL
    for (int i = 0; i < STATES; i++)
        out[i] = s->x[i];
}

#if IS_CHECKED
#define FAULT_PARAMETER , GLOBAL hst_fault *record
#define REPORT_FAULT(state, path) \
    if ((state)->fault.step)      \
    hst_report(record, 1, 0, &(state)->fault, path, (state)->last_step, 0)
#endif

#include "simulate/stepped/stepper.clh"
