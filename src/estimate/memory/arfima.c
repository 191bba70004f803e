/* Whittle's likelihood of ARFIMA(p, d, q) (Fox and Taqqu 1986) minimises the sum of I[j] / f[j]
 * over the Fourier frequencies, with f = |2 sin(w / 2)|^-2d |MA(exp iw)|^2 / |AR(exp iw)|^2, whose
 * logarithm integrates to 0. It is consistent for -1/2 < d < 1.
 *
 * The search is over angles whose sines give d and the partial autocorrelations of each polynomial,
 * so that every point is stationary and invertible. A root near 1 can stand in for memory, so there
 * are several minima, and several starts. The covariance is the inverse of the sum of the outer
 * products of the centred gradients of log f. */
#include "base/error.h"
#include "base/memory.h"
#include "estimate/memory/curve.h"
#include "numeric/descend.h"
#include "numeric/portable/nested_fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ORDER = HST_ESTIMATE_MAX_ORDER,
    PARAMETERS = 1 + 2 * ORDER,
    FREQUENCIES_A_PARAMETER = 4,
};
#define MIDDLE_D 0.25
#define REACH_OF_D 0.75
#define LARGEST_PARTIAL 0.999
#define NEAR_BOUND 1e-6

/* Parameters are in the order d, AR, MA, and both polynomials are 1 - c[0] z - c[1] z^2 - .... */
typedef struct likelihood {
    const hst_prepared *sample;
    int p;
    int q;
    double *log_gains;  /* log 4 sin^2(w / 2) */
    hst_complex *turns; /* exp(i w) */
    double *shape;
    hst_nested_fit regression;
    double room[];
} likelihood;

static void destroy(void *context)
{
    likelihood *fit = context;
    free(fit->log_gains);
    free(fit);
}

static hst_status create(const hst_prepared *sample, void **made, hst_error *error)
{
    int64_t count = sample->frequencies;
    size_t room = (size_t)hst_nested_fit_room(PARAMETERS) * sizeof(double);
    likelihood *fit = *made = calloc(1, sizeof *fit + room);
    if (fit)
        fit->log_gains = hst_allocate(count, 4 * sizeof(double));
    if (!fit || !fit->log_gains)
        return HST_FAIL_MEMORY(error, "the estimator's tables");
    fit->regression = hst_nested_fit_in(sample->team, PARAMETERS, fit->room);
    fit->sample = sample;
    fit->p = sample->options.ar_order;
    fit->q = sample->options.ma_order;
    fit->shape = fit->log_gains + count;
    fit->turns = (hst_complex *)(fit->shape + count);
    for (int64_t j = 0; j < count; j++) {
        double angle = 2 * M_PI * (double)(j + 1) / (double)sample->length;
        fit->log_gains[j] = 2 * log(2 * sin(angle / 2));
        fit->turns[j] = (hst_complex){cos(angle), sin(angle)};
    }
    return HST_OK;
}

/* Durbin and Levinson's recursion, which is linear in each partial autocorrelation. */
static void expand(const double *partials, int order, double *coefficients)
{
    double earlier[ORDER] = {0};
    for (int k = 0; k < order; k++) {
        memcpy(earlier, coefficients, (size_t)k * sizeof *earlier);
        for (int i = 0; i < k; i++)
            coefficients[i] -= partials[k] * earlier[k - 1 - i];
        coefficients[k] = partials[k];
    }
}

/* The coefficients, with the angle `moved`, if any, having a partial autocorrelation 1 greater. */
static void polynomial_at(const double *angles, int order, int moved, double *coefficients)
{
    double partials[ORDER] = {0};
    for (int k = 0; k < order; k++)
        partials[k] = LARGEST_PARTIAL * sin(angles[k]) + (k == moved);
    expand(partials, order, coefficients);
}

static void parameters_at(const likelihood *fit, const double *angles, double *parameters)
{
    parameters[0] = MIDDLE_D + REACH_OF_D * sin(angles[0]);
    polynomial_at(angles + 1, fit->p, -1, parameters + 1);
    polynomial_at(angles + 1 + fit->p, fit->q, -1, parameters + 1 + fit->p);
}

/* Turns a gradient by a polynomial's coefficients into one by its angles. */
static void chain(const double *angles, const double *coefficients, int order, const double *slopes,
                  double *gradient)
{
    for (int k = 0; k < order; k++) {
        double moved[ORDER] = {0};
        polynomial_at(angles, order, k, moved);
        gradient[k] = 0;
        for (int i = 0; i < order; i++)
            gradient[k] += slopes[i] * (moved[i] - coefficients[i]);
        gradient[k] *= LARGEST_PARTIAL * cos(angles[k]);
    }
}

/* A polynomial's squared magnitude at z, and the gradient of its logarithm times `sign`. */
static double gain_at(const double *coefficients, int order, hst_complex z, double sign,
                      double *scores)
{
    if (order == 0)
        return 1;
    hst_complex powers[ORDER];
    hst_complex value = {1, 0};
    for (int k = 0; k < order; k++) {
        powers[k] = k == 0 ? z : hst_complex_multiply(powers[k - 1], z);
        value.re -= coefficients[k] * powers[k].re;
        value.im -= coefficients[k] * powers[k].im;
    }
    double gain = value.re * value.re + value.im * value.im;
    double factor = -2 * sign / gain;
    for (int k = 0; k < order; k++)
        scores[k] = factor * (powers[k].re * value.re + powers[k].im * value.im);
    return gain;
}

/* 1 / f[j], and the gradient of its logarithm. */
static double whitening_at(const likelihood *fit, const double *parameters, int64_t j,
                           double *scores)
{
    scores[0] = fit->log_gains[j];
    double ar = gain_at(parameters + 1, fit->p, fit->turns[j], 1, scores + 1);
    double ma = gain_at(parameters + 1 + fit->p, fit->q, fit->turns[j], -1, scores + 1 + fit->p);
    return exp(parameters[0] * fit->log_gains[j]) * ar / ma;
}

static double objective(void *context, const double *angles, double *gradient)
{
    const likelihood *fit = context;
    int count = 1 + fit->p + fit->q;
    double parameters[PARAMETERS] = {0};
    double scores[PARAMETERS] = {0};
    double slopes[PARAMETERS] = {0};
    double sum = 0;
    parameters_at(fit, angles, parameters);
    for (int64_t j = 0; j < fit->sample->frequencies; j++) {
        double term = fit->sample->power[j] * whitening_at(fit, parameters, j, scores);
        sum += term;
        for (int i = 0; i < count; i++)
            slopes[i] += term * scores[i];
    }
    for (int i = 0; i < count; i++)
        slopes[i] /= sum;
    int ma = 1 + fit->p;
    gradient[0] = slopes[0] * REACH_OF_D * cos(angles[0]);
    chain(angles + 1, parameters + 1, fit->p, slopes + 1, gradient + 1);
    chain(angles + ma, parameters + ma, fit->q, slopes + ma, gradient + ma);
    return log(sum);
}

/* A root that the sample cannot tell from one on the unit circle, where it is worth 1 in
 * d. Under a unit root, n times the distance of an estimate from 1 is seldom over 10. */
static bool has_unit_root(const likelihood *fit, const double *angles)
{
    double near = fmax(3 * (1 - LARGEST_PARTIAL), 10 / (double)fit->sample->length);
    for (int k = 1; k <= fit->p + fit->q; k++)
        if (1 - LARGEST_PARTIAL * fabs(sin(angles[k])) < near)
            return true;
    return false;
}

/* Says whether the best fit has such a root. */
static bool search(likelihood *fit, double *parameters)
{
    bool at_root = false;
    /* The angles of d and of each polynomial's first partial autocorrelation. */
    static const double starts[][3] = {{0, 0, 0},     {-0.9, 1.1, 0},  {0.9, 0, 1.1},
                                       {0, 1.1, 0.9}, {0, -1.1, -0.9}, {0, 0.9, 1.1}};
    hst_descent descent = {objective, fit, 1 + fit->p + fit->q, .tolerance = 1e-7};
    double least = INFINITY;
    for (size_t i = 0; i < sizeof starts / sizeof starts[0]; i++) {
        if ((fit->p == 0 && starts[i][1] != 0) || (fit->q == 0 && starts[i][2] != 0))
            continue;
        double angles[PARAMETERS] = {starts[i][0], starts[i][1]};
        angles[1 + fit->p] = starts[i][2];
        double value = hst_descend(&descent, angles);
        if (i == 0 || value < least) {
            least = value;
            parameters_at(fit, angles, parameters);
            at_root = has_unit_root(fit, angles);
        }
    }
    return at_root;
}

/* A parameter's information is what is left of its score by a regression on the others and a
 * constant. Where almost nothing is left, as when roots cancel, there is no standard error. */
static void standard_errors(likelihood *fit, const double *parameters, double *errors)
{
    int count = 1 + fit->p + fit->q;
    int columns = count + 1;
    double products[PARAMETERS + 1][PARAMETERS + 1] = {0};
    double scores[PARAMETERS + 1] = {1};
    for (int64_t j = 0; j < fit->sample->frequencies; j++) {
        fit->shape[j] = 1 / whitening_at(fit, parameters, j, scores + 1);
        for (int a = 0; a < columns; a++)
            for (int b = 0; b < columns; b++)
                products[a][b] += scores[a] * scores[b];
    }
    hst_nested_fit *regression = &fit->regression;
    regression->regressors = count;
    for (int i = 0; i < count; i++) {
        /* The columns are rotated so that this parameter's, i + 1, is the last. */
        for (int a = 0; a < columns; a++) {
            int from = (a + i + 2) % columns;
            regression->scales[a] = products[from][from];
            for (int b = 0; b < columns; b++)
                regression->matrix[a * columns + b] = products[from][(b + i + 2) % columns];
        }
        bool known = hst_nested_fit_gram(regression, 0);
        errors[i] = known ? 1 / sqrt(regression->residuals[count - 1]) : NAN;
    }
}

static hst_series_status estimate(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    likelihood *fit = tables;
    if (sample->frequencies / FREQUENCIES_A_PARAMETER < 1 + fit->p + fit->q)
        return HST_SERIES_TOO_SHORT;
    double parameters[PARAMETERS] = {0};
    double errors[PARAMETERS] = {0};
    bool at_root = search(fit, parameters);
    result->at_bound = fabs(parameters[0] - MIDDLE_D) > REACH_OF_D - NEAR_BOUND;
    if (result->at_bound)
        parameters[0] = MIDDLE_D + copysign(REACH_OF_D, parameters[0] - MIDDLE_D);
    result->at_bound |= at_root;
    standard_errors(fit, parameters, errors);
    result->d = parameters[0];
    result->se = errors[0];
    for (int k = 0; k < fit->p; k++) {
        result->ar[k] = parameters[1 + k];
        result->ar_se[k] = errors[1 + k];
    }
    for (int k = 0; k < fit->q; k++) {
        result->ma[k] = -parameters[1 + fit->p + k];
        result->ma_se[k] = errors[1 + fit->p + k];
    }
    if (curve)
        hst_curve_of_shape(sample, fit->shape, curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_arfima = {"arfima", 1, create, destroy, .estimate = estimate};
