/* The recursion of the GARCH family: with a level h that is the conditional variance or its
 * logarithm, and two functions u and w of each value,
 *   h[t] = omega + sum over i of alpha[i] u[t-i] + gamma[i] w[t-i] + beta[i] h[t-i].
 * It starts with every earlier term at its mean, so E h is the stationary one from the first step.
 */
#ifndef HST_SIMULATE_MODELS_PORTABLE_CONDITIONAL_VARIANCE_H
#define HST_SIMULATE_MODELS_PORTABLE_CONDITIONAL_VARIANCE_H

#include "simulate/models/portable/lags.h"

#define SQUARES_PARAMETERS(P, constant, weight)                          \
    P(omega, NUMBER(constant, POSITIVE), "the constant in the variance") \
    P(alpha, LIST(weight, BETWEEN(0, 2)), "the weights of earlier squares")
#define VARIANCES_PARAMETER(P) \
    P(beta, LIST("0.85", BETWEEN(0, 1)), "the weights of earlier variances")

#if DESCRIBING

#include <string.h>

typedef struct variance_terms {
    lag_list alpha, gamma, beta;
    double burn_in;
} variance_terms;

static inline int64_t variance_order(const variance_terms *terms)
{
    return hst_max(hst_max(1, terms->alpha.shape.count),
                   hst_max(terms->gamma.shape.count, terms->beta.shape.count));
}

/* For the models in which h is the variance, with the mean `constant` / (1 - persistence). `sum`
 * says what the persistence is. */
static inline hst_status variance_check(variance_terms terms, double constant, const char *sum,
                                        const hst_setup *setup, hst_error *error)
{
    double persistence =
        lag_list_sum(terms.alpha) + lag_list_sum(terms.gamma) / 2 + lag_list_sum(terms.beta);
    if (persistence >= 1)
        return HST_FAIL(error, HST_INVALID,
                        "%s is %.15g; it must be below 1 for the variance to be stationary", sum,
                        persistence);
    HST_TRY(
        lags_check_margin(setup, (double)variance_order(&terms) / (1 - persistence), sum, error));
    /* By Markov's inequality, e^25 times the mean has a chance under 2e-11. */
    return hst_setup_fits(setup, log(constant / (1 - persistence)) + 25, "the variance", error);
}

/* Whether the burn-in leaves under 1% of a typical variance to the start. Two paths with the same
 * noise close their gap at the rate 1 - persistence in the mean, and typically faster by about
 * alpha^2 / 2, since the weights are random. The start, which is the mean, exceeds a typical
 * variance by about the ratio of those rates. */
static inline hst_status variance_forgets(variance_terms terms)
{
    double persistence = 0;
    double lag_sum = 0;
    double randomness = 0;
    for (int64_t i = 0; i < variance_order(&terms); i++) {
        double alpha = lag_list_at(terms.alpha, i) + lag_list_at(terms.gamma, i) / 2;
        double weight = alpha + lag_list_at(terms.beta, i);
        persistence += weight;
        lag_sum += (double)(i + 1) * weight;
        randomness += alpha * alpha / 2;
    }
    if (persistence == 0)
        return HST_OK;
    double mean_lag = lag_sum / persistence;
    double rate = 1 - persistence + randomness / mean_lag;
    double needed = mean_lag * log(100 * rate / (1 - persistence)) / rate;
    return persistence < 1 && terms.burn_in >= needed ? HST_OK : HST_INVALID;
}

/* The persistence must let the burn-in forget the start, whatever the randomness, and the first
 * lag's weight for a negative value must not be negative. */
static inline bool variance_limits(const hst_setup *setup, const hst_model_needs *needs,
                                   hst_limit *limits)
{
    bool has_unseen = false;
    for (size_t i = 0; i < setup->model->parameter_count; i++) {
        const hst_parameter_info *info = setup->model->parameters[i];
        if (info->kind != HST_PARAMETER_LIST)
            continue;
        lag_list list = lag_list_of(setup, info->name, 1);
        limits[0].weights[i] = lag_list_sum(list) / (strcmp(info->name, "gamma") == 0 ? 2 : 1);
        limits[1].weights[i] = strcmp(info->name, "beta") == 0 ? 0 : -lag_list_at(list, 0);
        has_unseen |= setup->values[i].is_unseen;
    }
    const double nearest = 1e-5;
    double burn_in = hst_setup_value(setup, "burn_in")->low;
    double gap = fmax(nearest, burn_in < DEFAULT_BURN_IN ? 0 : log(100) / burn_in);
    limits[0].most = has_unseen ? 1 - needs->order * gap : 1;
    return !has_unseen || (double)needs->burn_in == burn_in;
}

/* The table has the three shapes' numbers for each lag. */
static inline hst_status variance_prepare(variance_terms terms, hst_check *forgets,
                                          const hst_setup *setup, hst_model_needs *needs,
                                          hst_error *error)
{
    int64_t order = variance_order(&terms);
    HST_TRY(lags_check_order(order, error));
    needs->order = (int)order;
    needs->is_linear = true;
    needs->affine.is_affine &= order == 1;
    HST_TRY(lags_choose_burn_in(setup, forgets, needs, error));
    HST_TRY(hst_needs_add_table(needs, 3 * order, error));
    const hst_list shapes[] = {terms.alpha.shape, terms.gamma.shape, terms.beta.shape};
    for (int64_t column = 0; column < 3; column++)
        for (int64_t i = 0; i < shapes[column].count; i++)
            needs->table[3 * i + column] = shapes[column].numbers[i];
    return HST_OK;
}

#else

typedef struct variance_filter {
    lanes omega;
    lanes persistence; /* the share of E h that the past gives it */
    lanes newest[3];   /* the shapes at the first lag, which a scan would load in each pass */
    lanes level;
    lanes pending[MAX_LAGS]; /* what the past adds to each later level */
} variance_filter;

/* A term of the sum, given each list's scale times what it weighs. */
INLINE lanes variance_lag(const step_input *in, int i, lanes of_alpha, lanes of_gamma,
                          lanes of_beta)
{
    int64_t at = 3 * (int64_t)i;
    return table_at(in, at) * of_alpha +
           (table_at(in, at + 1) * of_gamma + table_at(in, at + 2) * of_beta);
}

INLINE lanes variance_newest(const variance_filter *filter, lanes of_alpha, lanes of_gamma,
                             lanes of_beta)
{
    return vfma(filter->newest[0], of_alpha,
                filter->newest[1] * of_gamma + filter->newest[2] * of_beta);
}

/* The same, summed over the lags. */
INLINE lanes variance_lags(const step_input *in, lanes of_alpha, lanes of_gamma, lanes of_beta)
{
    lanes sum = vsplat(0);
    GPU_UNROLL
    for (int i = 0; i < in->order; i++)
        sum += variance_lag(in, i, of_alpha, of_gamma, of_beta);
    return sum;
}

/* E u is `alpha_share` E h + `alpha_offset` once weighed by alpha's scale, and E w likewise. */
INLINE void variance_filter_start(variance_filter *filter, const step_input *in, lanes omega,
                                  lanes alpha_share, lanes alpha_offset, lanes gamma_share,
                                  lanes beta)
{
    filter->persistence = variance_lags(in, alpha_share, gamma_share, beta);
    lanes mean =
        (omega + variance_lags(in, alpha_offset, vsplat(0), vsplat(0))) / (1 - filter->persistence);
    filter->omega = omega;
    UNROLL
    for (int i = 0; i < 3; i++)
        filter->newest[i] = table_at(in, i);
    filter->level = mean;
    lanes later = vsplat(0);
    GPU_UNROLL
    for (int i = in->order - 1; i >= 0; i--) {
        filter->pending[i] = later;
        later +=
            variance_lag(in, i, alpha_share * mean + alpha_offset, gamma_share * mean, beta * mean);
    }
}

/* Moves to the next level, given this step's u and w times their lists' scales. */
INLINE void variance_filter_step(variance_filter *filter, const step_input *in, lanes of_alpha,
                                 lanes of_gamma, lanes beta)
{
    lanes of_beta = beta * filter->level;
    filter->level =
        (filter->omega + filter->pending[0]) + variance_newest(filter, of_alpha, of_gamma, of_beta);
    GPU_UNROLL
    for (int i = 1; i < in->order; i++)
        filter->pending[i - 1] =
            filter->pending[i] + variance_lag(in, i, of_alpha, of_gamma, of_beta);
}

/* The same where u and w are in proportion to the level, and are given for a level of 1. */
INLINE void variance_filter_scale(variance_filter *filter, const step_input *in, lanes of_alpha,
                                  lanes of_gamma, lanes beta)
{
    lanes level = filter->level;
    filter->level = vfma(variance_newest(filter, of_alpha, of_gamma, beta), level,
                         filter->omega + filter->pending[0]);
    GPU_UNROLL
    for (int i = 1; i < in->order; i++)
        filter->pending[i - 1] =
            vfma(variance_lag(in, i, of_alpha, of_gamma, beta), level, filter->pending[i]);
}

/* For one lag. The arguments are those of variance_filter_scale. */
INLINE void variance_filter_scan(variance_filter *filter, lanes of_alpha, lanes of_gamma,
                                 lanes beta, scan_visit *scan)
{
    scan->slopes_vary = true;
    scan_scaled(scan, 0, &filter->level, variance_newest(filter, of_alpha, of_gamma, beta));
    scan_forgets(scan, filter->persistence);
}

#endif
#endif
