/* Two-step exact local Whittle (Shimotsu 2010) minimises log(mean of J[j]) - 2d mean(log w[j]) over
 * the first m Fourier frequencies, where J is the periodogram of (1 - B)^d (x - level). The level
 * moves from the mean, for d <= 1/2, to the first value, for d >= 3/4. The minimum is the one next
 * to a first estimate, by Hurvich and Chen's (2000) taper. For -1/2 < d < 2 it is normal, with a
 * variance that tends to 1 / 4m. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/portable/local_whittle.h"
#include "numeric/minimise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STRIDE 0.03

typedef struct elw_tables {
    const hst_prepared *sample;
    hst_real_plan plan; /* long enough that a convolution does not wrap round */
    double *spectrum;   /* of the series */
    double *filtered;
    double *weights;
    double *logs; /* centred, of the frequencies */
    double *tapered_logs;
    double *power;
    double mean_log_frequency;
} elw_tables;

static void destroy(void *context)
{
    elw_tables *tables = context;
    hst_real_plan_free(&tables->plan);
    free(tables->spectrum);
    free(tables);
}

static hst_status create(const hst_prepared *sample, void **made, hst_error *error)
{
    int64_t count = sample->frequencies;
    int64_t size = hst_power_of_two(hst_log2_up(2 * sample->length));
    elw_tables *tables = *made = calloc(1, sizeof *tables);
    if (tables)
        tables->spectrum =
            hst_allocate(2 * (size + 2) + sample->length + 3 * count, sizeof(double));
    if (!tables || !tables->spectrum)
        return HST_FAIL_MEMORY(error, "the estimator's tables");
    tables->sample = sample;
    tables->filtered = tables->spectrum + size + 2;
    tables->weights = tables->filtered + size + 2;
    tables->logs = tables->weights + sample->length;
    tables->tapered_logs = tables->logs + count;
    tables->power = tables->tapered_logs + count;
    hst_centred_logs(sample->team, count, 1, tables->logs);
    hst_centred_logs(sample->team, count, 1.5, tables->tapered_logs);
    tables->mean_log_frequency = log(2 * M_PI / (double)sample->length) - tables->logs[0];
    return hst_real_plan_create(size, &tables->plan, error);
}

/* The taper 1 - exp(2 pi i (t + 1/2) / n) on the differences mixes neighbouring terms. */
static double first_estimate(const elw_tables *tables)
{
    const hst_prepared *sample = tables->sample;
    double *steps = tables->filtered;
    steps[0] = 0;
    for (int64_t t = 1; t < sample->length; t++)
        steps[t] = sample->values[t] - sample->values[t - 1];
    const hst_complex *terms = hst_fourier_run(&sample->fourier, steps) + 1;
    double angle = M_PI / (double)sample->length;
    hst_complex turn = {cos(angle), -sin(angle)};
    for (int64_t j = 0; j < sample->frequencies; j++) {
        hst_complex next = hst_complex_multiply(terms[j + 1], turn);
        hst_complex tapered = {terms[j].re - next.re, terms[j].im - next.im};
        tables->power[j] = tapered.re * tapered.re + tapered.im * tapered.im;
    }
    return 1 + hst_local_whittle(sample->team, tables->power, tables->tapered_logs,
                                 sample->frequencies, 0, HST_LOCAL_MIN_D - 1, HST_LOCAL_MAX_D - 1);
}

static void transform_padded(const elw_tables *tables, const double *values, double *terms)
{
    int64_t length = tables->sample->length;
    memcpy(terms, values, (size_t)length * sizeof *terms);
    memset(terms + length, 0, (size_t)(tables->plan.size - length) * sizeof *terms);
    hst_real_plan_forward(&tables->plan, terms);
}

static void difference(const elw_tables *tables, double d, double level)
{
    int64_t length = tables->sample->length;
    double weight = 1;
    for (int64_t k = 0; k < length; k++) {
        tables->weights[k] = weight;
        weight *= ((double)k - d) / (double)(k + 1);
    }
    transform_padded(tables, tables->weights, tables->filtered);
    hst_complex *terms = (hst_complex *)tables->filtered;
    const hst_complex *spectrum = (const hst_complex *)tables->spectrum;
    for (int64_t k = 0; k <= tables->plan.size / 2; k++)
        terms[k] = hst_complex_multiply(terms[k], spectrum[k]);
    hst_real_plan_inverse(&tables->plan, tables->filtered);
    double weight_so_far = 0;
    for (int64_t t = 0; t < length; t++) {
        weight_so_far += tables->weights[t];
        tables->filtered[t] -= level * weight_so_far;
    }
}

static double objective(void *context, double d)
{
    const elw_tables *tables = context;
    const hst_prepared *sample = tables->sample;
    double first_share = (1 - cos(4 * M_PI * fmin(fmax(d, 0.5), 0.75))) / 2;
    difference(tables, d, first_share * sample->values[0]);
    const double *parts = (const double *)(hst_fourier_run(&sample->fourier, tables->filtered) + 1);
    return log(team_dot(sample->team, parts, parts, 2 * sample->frequencies)) -
           2 * d * tables->mean_log_frequency;
}

/* The moving level leaves a second minimum between 1/2 and 3/4, which a long stride would reach
 * first. So the search covers a short stretch at a time. */
static double nearest_minimum(elw_tables *tables, double start, double se)
{
    double stride = fmin(se, STRIDE);
    for (double side = 0;;) {
        hst_search search = {
            objective, tables, fmax(start - (side > 0 ? 0 : 3 * stride), HST_LOCAL_MIN_D),
            fmin(start + (side < 0 ? 0 : 3 * stride), HST_LOCAL_MAX_D), .tolerance = 1e-6};
        double d = hst_minimise_from(&search, start, stride).x;
        if (d == start || (d > search.lower && d < search.upper))
            return d;
        side = d - start;
        start = d;
    }
}

/* The periodogram that was fitted, with the filter's gain taken back out. */
static void draw(elw_tables *tables, double d, hst_estimate_curve *curve)
{
    const hst_prepared *sample = tables->sample;
    int64_t count = sample->frequencies;
    double level = exp(objective(tables, d)) / (double)count / (double)sample->length;
    const hst_complex *terms = hst_fourier_run(&sample->fourier, tables->filtered) + 1;
    double *fitted = tables->weights;
    for (int64_t j = 0; j < count; j++) {
        double power = terms[j].re * terms[j].re + terms[j].im * terms[j].im;
        double gain = exp(2 * d * (tables->logs[j] + tables->mean_log_frequency));
        tables->power[j] = power / (double)sample->length / gain;
        fitted[j] = level * exp(2 * d * tables->mean_log_frequency) / gain;
    }
    hst_curve_of_spectrum(sample, tables->power, fitted, curve);
}

static hst_series_status estimate(const hst_prepared *sample, void *context,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    elw_tables *tables = context;
    result->se = hst_local_whittle_error(sample->team, tables->logs, sample->frequencies);
    double start = first_estimate(tables);
    transform_padded(tables, sample->values, tables->spectrum);
    result->d = nearest_minimum(tables, start, result->se);
    result->at_bound = result->d == HST_LOCAL_MIN_D || result->d == HST_LOCAL_MAX_D;
    if (curve)
        draw(tables, result->d, curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_elw = {"elw", 0.65, create, destroy, .estimate = estimate};
