/* The laws of a jump's size, and independent jumps after independent waits.
 *
 * A jump is mean + sd Z, where Z has the mean 0 and the variance 1. An exponential one has its tail
 * on the side of the mean, so sd = |mean| is the plain law. A lognormal one is e^(mean + sd Z). */
#ifndef HST_SIMULATE_NOISE_PORTABLE_JUMPS_H
#define HST_SIMULATE_NOISE_PORTABLE_JUMPS_H

#include "simulate/noise/portable/waits.h"

enum { JUMP_NORMAL, JUMP_LAPLACE, JUMP_EXPONENTIAL, JUMP_UNIFORM, JUMP_TWO_POINT, JUMP_LOGNORMAL };

#define JUMP_PARAMETERS(P)                                                                       \
    P(jump_law, CHOICE("normal", "laplace", "exponential", "uniform", "two_point", "lognormal"), \
      "the law of a jump, shifted and scaled; exponential has its tail on jump_mean's side")     \
    P(jump_mean, NUMBER(0, ANY), "the mean of a jump, or of its log if it is lognormal")         \
    P(jump_sd, NUMBER(1, NOT_NEGATIVE),                                                          \
      "the standard deviation of a jump, or of its log if it is lognormal")

/* A price is multiplied by e^Y, which must have a mean, so Y cannot be lognormal. */
#define PRICE_JUMP_LAW_PARAMETER(P)                                                             \
    P(jump_law, CHOICE("normal", "laplace", "exponential", "uniform", "two_point"),             \
      "the law of a jump in ln S, shifted and scaled; exponential has its tail on jump_mean's " \
      "side")

#define PRICE_JUMP_PARAMETERS(P)                                              \
    RATE_PARAMETER(P, 1)                                                      \
    P(jump_mean, NUMBER(-0.1, BETWEEN(-100, 10)),                             \
      "the mean of a jump in ln S; for normal jumps whose mean return is k, " \
      "ln(1 + k) - jump_sd^2 / 2")                                            \
    P(jump_sd, NUMBER(0.15, BETWEEN(0, 5)), "the standard deviation of a jump in ln S")

#if DESCRIBING

static inline hst_status check_jumps(double law, double mean, double sd, const hst_setup *setup,
                                     hst_error *error)
{
    if (law != JUMP_LOGNORMAL)
        return HST_OK;
    return hst_setup_fits(setup, mean + 7 * sd + log(MAX_EVENTS), "jump_mean and jump_sd", error);
}

static inline hst_status check_price_jumps(double law, double mean, double sd, hst_error *error)
{
    bool has_upper_tail = law == JUMP_LAPLACE || (law == JUMP_EXPONENTIAL && mean > -SMALLEST);
    double most = law == JUMP_LAPLACE ? 1.41 : 0.999;
    if (!has_upper_tail || sd <= most)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "jump_sd is %g; with this jump_law it must be at most %g, or the price has no "
                    "mean",
                    sd, most);
}

#else

typedef struct jump_sizes {
    lanes mean;
    lanes sd; /* negative for an exponential tail that points down */
    int law;
} jump_sizes;

INLINE jump_sizes jump_sizes_from(lanes law, lanes mean, lanes sd)
{
    jump_sizes sizes = {mean, sd, (int)first_lane(law)};
    if (sizes.law == JUMP_EXPONENTIAL)
        sizes.sd = vselect(mean < 0, -sd, sd);
    return sizes;
}

INLINE lanes draw_unit_jump(int law, const event_draws *event)
{
    const words *bits = event->bits.word;
    if (law == JUMP_NORMAL || law == JUMP_LOGNORMAL)
        return normals_from(&event->random, bits[2], bits[3]).re;
    if (law == JUMP_UNIFORM)
        return REAL(3.4641016151377546) * (uniform_from(&event->random, bits[2]) - REAL(0.5));
    lanes sign = vselect(centred_uniform_from(&event->random, bits[3]) < 0, vsplat(-1), vsplat(1));
    if (law == JUMP_TWO_POINT)
        return sign;
    lanes e = exponential_from(&event->random, bits[2]);
    return law == JUMP_LAPLACE ? REAL(0.70710678118654752) * sign * e : e - 1;
}

ROUTINE lanes draw_jump(const jump_sizes *sizes, const event_draws *event)
{
    lanes size = vfma(sizes->sd, draw_unit_jump(sizes->law, event), sizes->mean);
    return sizes->law == JUMP_LOGNORMAL ? vexp(size) : size;
}

/* ln E e^(sd Z), in forms that keep their digits for small jumps, of which there may be many. */
INLINE lanes jump_cumulant(int law, lanes sd)
{
    if (law == JUMP_NORMAL)
        return sd * sd / 2;
    if (law == JUMP_LAPLACE)
        return -vlog1p(-sd * sd / 2);
    if (law == JUMP_EXPONENTIAL)
        return -log_remainder(-sd, 1);
    /* The series of cosh(sd), or of sinh(a) / a with a^2 = 3 sd^2, less its 1. */
    int is_uniform = law == JUMP_UNIFORM;
    lanes square = (real)(1 + 2 * is_uniform) * sd * sd;
    lanes excess = vsplat(0);
    for (int degree = 48 + is_uniform; degree > 1; degree -= 2)
        excess = (1 + excess) * square / (real)(degree * (degree - 1));
    return vlog1p(excess);
}

/* E e^Y - 1. */
INLINE lanes jump_mean_return(const jump_sizes *sizes)
{
    return vexpm1(sizes->mean + jump_cumulant(sizes->law, sizes->sd));
}

typedef struct jump_process {
    event_clock events;
    waiting waits;
    jump_sizes sizes;
} jump_process;

INLINE jump_process jumps_from(waiting waits, jump_sizes sizes)
{
    jump_process jumps = {events_at_start(), waits, sizes};
    return jumps;
}

/* Takes the step's jumps, and gives what is left of them at its end if each decays at `kappa`. */
INLINE lanes jumps_step_decaying(jump_process *jumps, const step_input *in, lanes kappa)
{
    event_clock *events = &jumps->events;
    lanes left = vsplat(0);
    for (mask due = events_open(events, in); vany(due);) {
        left += vselect(due, events->size * vexp(-kappa * events_age(events)), vsplat(0));
        event_draws event = events_take(events, in, due);
        lanes wait = draw_wait(&jumps->waits, &event, due);
        due = events_schedule(events, in, due, wait, draw_jump(&jumps->sizes, &event));
    }
    return left;
}

INLINE void jumps_step(jump_process *jumps, const step_input *in)
{
    jumps_step_decaying(jumps, in, vsplat(0));
}

/* A whole step of a model that is the sum of its jumps. */
INLINE void jumps_step_summed(jump_process *jumps, const step_input *in, lanes *out)
{
    jumps_step(jumps, in);
    if (!events_list(&jumps->events, in, out))
        out[0] = jumps->events.total.high;
}

#endif
#endif
