/* Geometric Brownian motion whose volatility follows a Markov chain (Naik, 1993). Given the
 * chain's holding times, a step of ln S is Gaussian. */
#include "simulate/models/portable/parameters.h"

#define REGIME_GBM_PARAMETERS(P)                                                                 \
    P(sigma, LIST("0.1,0.3", NOT_NEGATIVE), "the volatility in each regime, or one for all")     \
    P(q, LIST("0,1,2,0", ANY),                                                                   \
      "the rates of switching from each regime to each, row by row, or one for all; a diagonal " \
      "entry is 0 or minus the rest of its row")                                                 \
    P(state, INTEGER(0, BETWEEN(0, 63)), "the regime at time 0, counted from 0")                 \
    PRICE_PARAMETERS(P)
MODEL_PARAMETERS(regime_gbm, REGIME_GBM_PARAMETERS);

#if DESCRIBING

typedef struct regime_gbm_chain {
    hst_list sigma, q;
    int64_t count;
} regime_gbm_chain;

static regime_gbm_chain regime_gbm_chain_of(const hst_setup *setup)
{
    hst_list sigma = hst_setup_list(setup, "sigma");
    hst_list q = hst_setup_list(setup, "q");
    return (regime_gbm_chain){sigma, q,
                              sigma.count == 1 ? llround(sqrt((double)q.count)) : sigma.count};
}

static double regime_gbm_rate(regime_gbm_chain chain, int64_t from, int64_t to)
{
    return from == to ? 0 : chain.q.numbers[chain.q.count == 1 ? 0 : from * chain.count + to];
}

static hst_status regime_gbm_check_row(regime_gbm_chain chain, int64_t from, double scale,
                                       double dt, hst_error *error)
{
    const double max_switches = 1e4;
    double total = 0;
    for (int64_t to = 0; to < chain.count; to++) {
        double rate = scale * regime_gbm_rate(chain, from, to);
        if (rate < 0)
            return HST_FAIL(error, HST_INVALID,
                            "q is %g from regime %" PRId64 " to %" PRId64 "; it cannot be negative",
                            rate, from, to);
        total += rate;
    }
    double diagonal = chain.q.count == 1 ? 0 : chain.q.numbers[from * (chain.count + 1)];
    if (diagonal != 0 && fabs(diagonal + total) > 1e-4 * total)
        return HST_FAIL(error, HST_INVALID,
                        "q has %g on the diagonal for regime %" PRId64 "; it must be 0 or %g",
                        diagonal, from, -total);
    if (total * dt > max_switches)
        return HST_FAIL(error, HST_INVALID,
                        "q gives %g switches a step, and the most is %g; take more steps",
                        total * dt, max_switches);
    return HST_OK;
}

static hst_status regime_gbm_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const regime_gbm_parameters *p = values;
    regime_gbm_chain chain = regime_gbm_chain_of(setup);
    if (chain.count < 1 || chain.count > 64)
        return HST_FAIL(error, HST_INVALID,
                        "sigma and q give %" PRId64 " regimes; there must be from 1 to 64",
                        chain.count);
    if (chain.q.count != 1 && chain.q.count != chain.count * chain.count)
        return HST_FAIL(error, HST_INVALID,
                        "q has %" PRId64 " numbers; %" PRId64 " regimes need 1 or %" PRId64,
                        chain.q.count, chain.count, chain.count * chain.count);
    if (p->state >= (double)chain.count)
        return HST_FAIL(error, HST_INVALID, "state is %g; the regimes are 0 to %" PRId64, p->state,
                        chain.count - 1);
    for (int64_t from = 0; from < chain.count; from++)
        HST_TRY(regime_gbm_check_row(chain, from, p->q, setup->dt, error));
    return check_price(p->s0, p->mu, setup, error);
}

/* A regime's row has its volatility, then the running sum of its rates. */
static hst_status regime_gbm_prepare(const void *values, const hst_setup *setup,
                                     hst_model_needs *needs, hst_error *error)
{
    (void)values;
    regime_gbm_chain chain = regime_gbm_chain_of(setup);
    needs->order = (int)chain.count;
    HST_TRY(hst_needs_add_table(needs, chain.count * (chain.count + 1), error));
    double *next = needs->table;
    for (int64_t from = 0; from < chain.count; from++) {
        *next++ = chain.sigma.numbers[chain.sigma.count == 1 ? 0 : from];
        double total = 0;
        for (int64_t to = 0; to < chain.count; to++) {
            total += regime_gbm_rate(chain, from, to);
            *next++ = total;
        }
    }
    return HST_OK;
}

DESCRIBE(regime_gbm, .info.summary = "geometric Brownian motion that switches between regimes",
         .info.formula = "dS = mu S dt + sigma[R] S dW, R a Markov chain with the generator q",
         .info.scheme = "exponential holding times, then Gaussian steps of ln S",
         .info.exact = true, COMPONENTS("s", "regime"), NOISES("w"), .needs.normals = 1,
         .check = regime_gbm_check, .prepare = regime_gbm_prepare);

#else

typedef struct regime_gbm_state {
    lanes log_return, regime;
} regime_gbm_state;

MODEL_START(regime_gbm)
{
    s->log_return = vsplat(0);
    s->regime = p->state;
    out[0] = p->s0;
    out[1] = p->state;
}

MODEL_STEP(regime_gbm)
{
    lanes left = vsplat(in->dt);
    lanes variance = vsplat(0);
    for (mask pending = EVERY_LANE; vany(pending);) {
        philox_block bits = draw_words(&in->random, pending);
        lanes row = s->regime * (real)(in->order + 1);
        lanes sigma = p->sigma * vgather(in->table, row);
        lanes total = vgather(in->table + in->order, row);
        lanes wait = exponential_from(&in->random, bits.word[0]);
        pending &= wait < p->q * total * left;
        lanes held = vselect(pending, vmin(wait / (p->q * total), left), left);
        variance = vfma(sigma * sigma, held, variance);
        left -= held;
        if (vany(pending)) {
            lanes target = total * uniform_from(&in->random, bits.word[1]);
            lanes next = vsplat(0);
            for (int to = 1; to < in->order; to++)
                next += vselect(vgather(in->table + to, row) < target, vsplat(1), vsplat(0));
            s->regime = vselect(pending, next, s->regime);
        }
    }
    s->log_return += vfma(vsqrt(variance), in->normal[0], p->mu * in->dt - variance / 2);
    out[0] = p->s0 * vexp(s->log_return);
    out[1] = s->regime;
}

#endif
