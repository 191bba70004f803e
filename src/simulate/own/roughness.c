/* Refusing a user's step that has no limit under rough noise.
 *
 * A step that follows its noise exactly gives the same after one increment h as after two of h / 2.
 * Euler's step for dX = s(X) dB differs by s s' h^2 / 4. With h = dt^H, n such defects add up to
 * n^(1 - 2H), which grows for H < 1/2, and a defect of order p grows for H < 1 / p. Where two
 * noises do not commute, the defect's sign is random, and the sum grows for H < 1/4. The
 * interpreter measures these defects at a few states near the start. */
#include "simulate/own/own.h"

#include "base/error.h"
#include "lang/interpret.h"
#include "numeric/twiddle.h"
#include "stage/program.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    PROBED_STATES = 4,
    /* Increments are probed as on this grid, where f32 still resolves their squares. */
    PROBED_STEPS = 256,
    MAX_STATEMENTS = 20000,
};

/* Of the noise's effect over the horizon. */
static const double MAX_DEFECT = 0.01;
/* A step this much shorter than the grid's has no drift to speak of. */
static const double INSTANT = 1e-9;

typedef struct reals {
    double at[HST_OWN_MAX_STATES];
} reals;

typedef struct probe {
    const hst_own *own;
    const hst_setup *setup;
    hst_dtype dtype;
    double parameters[HST_MAX_PARAMETERS];
    double hurst;
    double time;
    reals state;
    bool has_failed; /* a check or the limit stopped a step; the run itself reports that */
} probe;

static hst_ir_value value_of(hst_dtype dtype, double number)
{
    hst_ir_value value = {0};
    hst_ir_value_convert(HST_F64, (hst_ir_value){.f = number}, dtype, &value);
    return value;
}

static reals take_step(probe *self, reals state, reals noise, double dt)
{
    const hst_ir_function *step = self->own->stage->function;
    reals arrays[2];
    for (int i = 0; i < HST_OWN_MAX_STATES; i++) {
        hst_store_real(&arrays[0], self->dtype, i, state.at[i]);
        hst_store_real(&arrays[1], self->dtype, i, noise.at[i]);
    }
    hst_ir_argument arguments[HST_IR_MODEL_PARAMETERS + HST_MAX_PARAMETERS] = {
        [HST_IR_STATE].data = &arrays[0],
        [HST_IR_NOISE].data = &arrays[1],
        [HST_IR_TIME].scalar = value_of(self->dtype, self->time),
        [HST_IR_TIME_STEP].scalar = value_of(self->dtype, dt),
    };
    for (int i = 0, id = HST_IR_MODEL_PARAMETERS; i < self->own->step_parameters; i++, id++)
        arguments[id].scalar = value_of(step->variables[id]->type->dtype, self->parameters[i]);
    const hst_ir_run_options options = {.step_limit = MAX_STATEMENTS};
    hst_ir_outcome outcome;
    self->has_failed = self->has_failed ||
                       hst_ir_run(step, arguments, &options, &outcome, NULL) != HST_OK ||
                       outcome.verdict != HST_IR_FINISHED;
    for (int i = 0; i < HST_OWN_MAX_STATES; i++)
        state.at[i] = self->has_failed ? NAN : hst_ir_value_read(self->dtype, &arrays[0], i).f;
    return state;
}

static reals push(probe *self, reals state, int noise, double size)
{
    reals increments = {{0}};
    increments.at[noise] = size;
    return take_step(self, state, increments, INSTANT * self->setup->dt);
}

/* What the first increment does to the effect of the second, for half of `size` each. With two
 * noises it is that less the same in the other order. Only the part that is even in `size` counts,
 * since the rest cancels along a path. */
static reals defect_of(probe *self, int first, int second, double size)
{
    reals defect = {{0}};
    for (int sign = -1; sign <= 1; sign += 2) {
        double half = sign * size / 2;
        reals halfway = push(self, self->state, first, half);
        reals split = push(self, halfway, second, half);
        reals other = first == second
                          ? push(self, self->state, first, 2 * half)
                          : push(self, push(self, self->state, second, half), first, half);
        for (int i = 0; i < HST_OWN_MAX_STATES; i++) {
            /* A state that only adds up a function of the noise, such as its square, means to. */
            bool is_sum = fabs(split.at[i] - 2 * halfway.at[i] + self->state.at[i]) <
                          fabs(split.at[i] - other.at[i]) / 16;
            defect.at[i] += first == second && is_sum ? 0 : (split.at[i] - other.at[i]) / 2;
        }
    }
    return defect;
}

/* Each state's largest response to one noise of this size. It is NaN for a state that a step of no
 * length and no noise moves, which follows no differential equation. */
static reals responses(probe *self, double size)
{
    reals largest = {{0}};
    reals drift = {{0}};
    for (int noise = 0; noise < (int)self->own->model.info.noise_count; noise++) {
        reals moved = push(self, self->state, noise, size);
        reals still = push(self, moved, noise, 0);
        for (int i = 0; i < HST_OWN_MAX_STATES; i++) {
            largest.at[i] = fmax(largest.at[i], fabs(moved.at[i] - self->state.at[i]));
            drift.at[i] = fmax(drift.at[i], fabs(still.at[i] - moved.at[i]));
        }
    }
    for (int i = 0; i < HST_OWN_MAX_STATES; i++)
        if (drift.at[i] > 1e-3 * largest.at[i])
            largest.at[i] = NAN;
    return largest;
}

/* Whether the step itself allows for H in this state, as a corrected Euler step does. */
static bool reads_hurst(probe *self, int state)
{
    ptrdiff_t index = hst_setup_value(self->setup, "hurst") - self->setup->values;
    reals noise = {{0}};
    double rough = take_step(self, self->state, noise, self->setup->dt).at[state];
    self->parameters[index] = 0.75;
    double smooth = take_step(self, self->state, noise, self->setup->dt).at[state];
    self->parameters[index] = self->hurst;
    return rough != smooth;
}

/* The state whose defects for these noises grow with the steps and are large by now, or -1. */
static int find_divergent(probe *self, int first, int second, double size, reals response)
{
    reals defect = defect_of(self, first, second, size);
    reals smaller = defect_of(self, first, second, size / 2);
    double steps = (double)self->setup->grid.steps;
    double epsilon = self->dtype == HST_F32 ? FLT_EPSILON : DBL_EPSILON;
    for (int i = 0; i < (int)self->own->model.info.component_count; i++) {
        /* At a kink, such as a reflection, it is 1, or no number. */
        double order = round(log2(defect.at[i] / smaller.at[i]));
        double growth = (first == second ? 1 : 0.5) - order * self->hurst;
        double rounding = 4 * epsilon * (fabs(self->state.at[i]) + response.at[i]);
        if (!(order >= 2 && growth > 0 && fabs(defect.at[i]) > rounding))
            continue;
        /* The defect against two half steps is half of the error against the exact flow. */
        double total =
            2 * fabs(defect.at[i]) * pow(PROBED_STEPS, order * self->hurst) * pow(steps, growth);
        if (total > MAX_DEFECT * response.at[i] * pow(PROBED_STEPS, self->hurst) &&
            !reads_hurst(self, i))
            return i;
    }
    return -1;
}

static hst_status refuse(const probe *self, int state, int first, int second, hst_error *error)
{
    const hst_model_info *model = &self->own->model.info;
    if (first == second)
        return HST_FAIL(
            error, HST_INVALID,
            "at hurst %g, %s has no limit as the steps shrink: one step on %s moves %s "
            "otherwise than two on half of it, and rough noise adds that up. Solve the "
            "noise's part exactly, as x *= exp(sigma * dw) does for x += sigma * x * dw, "
            "or give scheme=plain for the recursion as it is",
            self->hurst, model->name, model->noises[first], model->components[state]);
    return HST_FAIL(
        error, HST_INVALID,
        "at hurst %g, %s has no limit as the steps shrink: %s depends on the order of %s "
        "and %s within a step, which needs a hurst above 1/4. Give scheme=plain for the "
        "recursion as it is",
        self->hurst, model->name, model->components[state], model->noises[first],
        model->noises[second]);
}

static hst_status probe_states(probe *self, hst_error *error)
{
    int noises = (int)self->own->model.info.noise_count;
    double horizon = self->setup->grid.horizon;
    double size = pow(horizon / PROBED_STEPS, self->hurst);
    reals onward;
    for (int i = 0; i < HST_OWN_MAX_STATES; i++)
        onward.at[i] = size;
    for (int visit = 0; visit < PROBED_STATES && !self->has_failed; visit++) {
        self->time = horizon * visit / PROBED_STATES;
        reals response = responses(self, size);
        for (int first = 0; first < noises; first++) {
            for (int second = first; second < (self->hurst < 0.25 ? noises : first + 1); second++) {
                int state = find_divergent(self, first, second, size, response);
                if (state >= 0 && !self->has_failed)
                    return refuse(self, state, first, second, error);
            }
        }
        self->state = take_step(self, self->state, onward, self->setup->dt);
    }
    return HST_OK;
}

hst_status hst_own_check_roughness(const hst_own *own, const hst_setup *setup, hst_error *error)
{
    const hst_value *hurst = hst_setup_value(setup, "hurst");
    if (own->scheme >= 0 && setup->lows[own->scheme] != 0)
        return HST_OK;
    const double very_rough = 0.01;
    double least = hurst->is_unseen ? very_rough : hurst->low;
    /* With the least H, every other parameter at its least, then at its greatest. */
    for (int end = 0; least < 0.5 && end < 1 + (setup->label_count > 0); end++) {
        probe self = {.own = own, .setup = setup, .dtype = setup->grid.dtype, .hurst = least};
        for (size_t i = 0; i < own->model.info.parameter_count; i++) {
            const hst_value *value = &setup->values[i];
            self.parameters[i] = value == hurst ? least : end ? value->high : value->low;
        }
        memcpy(self.state.at, self.parameters + own->step_parameters,
               own->model.info.component_count * sizeof(double));
        HST_TRY(probe_states(&self, error));
    }
    return HST_OK;
}
