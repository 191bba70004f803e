/* The coefficients of portable/series.h, and its values on the CPU. */
#include "simulate/noise/fgn/spectrum.h"

#include "base/size.h"
#include "numeric/cpu/elementary.h"
#include "simulate/noise/fgn/portable/eigenvalue.h"

enum { STRIP = 32 };

/* The integral is by the trapezoid rule in u, where n x = exp(u - exp(-u)). */
enum { NODES = 48, NODE_VECTORS = NODES / LANES };
static const double FIRST_NODE = -3.5;
static const double NODE_STEP = 5.0 / 32;

INLINE lanes counting_from(int64_t first)
{
    return vfrom_int32(lane_indices() + (word)first);
}

INLINE real lane_sum(lanes values)
{
    real sum = 0;
    for (int i = 0; i < LANES; i++)
        sum += values[i];
    return sum;
}

/* sin(pi x) for x from 0 to 2, with all its digits near the zeros. */
static double sin_pi(double x)
{
    return x < 0.5 ? sin(M_PI * x) : x < 1.5 ? sin(M_PI * (1 - x)) : sin(M_PI * (x - 2));
}

/* `scale` times Riemann's zeta at 1 + `excess`: nine terms, and Euler and Maclaurin's formula. */
INLINE lanes scaled_zeta(lanes excess, double scale)
{
    static const double corrections[] = {1.0 / 12,          -1.0 / 720,
                                         1.0 / 30240,       -1.0 / 1209600,
                                         1.0 / 47900160,    -691.0 / 1307674368000,
                                         1.0 / 74724249600, -3617.0 / 10670622842880000.0};
    lanes s = 1 + excess;
    lanes two = vexp(s * -M_LN2);
    lanes three = vexp(s * -log(3));
    lanes five = vexp(s * -log(5));
    lanes rest = vsplat(0.5);
    lanes factor = s / 10;
    UNROLL
    for (int i = 0; i < 8; i++) {
        rest += corrections[i] * factor;
        factor *= (s + (2 * i + 1)) * (s + (2 * i + 2)) * 0.01;
    }
    lanes sum = two * five * rest + three * three + two * two * two + vexp(s * -log(7)) +
                two * three + five + two * two + three + two + 1;
    return scale * sum + scale / excess * (10 * two * five);
}

static void find_aliases(double a, hst_fgn_series *series)
{
    for (int m = 0; m < ALIAS_TERMS; m += LANES)
        store_lanes(series->aliases + m, scaled_zeta(a + 2 * counting_from(m), series->density));
    double binomial = 2;
    UNROLL
    for (int m = 0; m < ALIAS_TERMS; m++) {
        series->aliases[m] *= binomial;
        binomial *= (a + (2 * m + 1)) * (a + (2 * m + 2)) / ((2 * m + 1) * (2 * m + 2));
    }
}

static void find_tails(double a, double n, double gamma, hst_fgn_series *series)
{
    double scale = -sin_pi(a) * gamma / M_PI * pow(n, a) * NODE_STEP;
    lanes weights[NODE_VECTORS];
    lanes squares[NODE_VECTORS];
    for (int i = 0; i < NODE_VECTORS; i++) {
        lanes u = FIRST_NODE + NODE_STEP * counting_from((int64_t)i * LANES);
        lanes squeeze = vexp(-u);
        lanes y = vexp(u - squeeze);
        lanes rise = vexpm1(y / n);
        lanes half_over = 0.5 * rise / (1 + rise);
        squares[i] = 0.5 * rise * half_over;
        weights[i] =
            (1 + squeeze) * vexp(-a * (u - squeeze) - y) * (rise + 2) * half_over * squares[i];
    }
    for (int k = 0; k < LOW_FREQUENCIES; k += LANES) {
        lanes sine = vcispi(vmax(counting_from(k), vsplat(1)) * series->inverse_size).im;
        lanes sum = vsplat(0);
        for (int i = 0; i < NODE_VECTORS; i++)
            for (int j = 0; j < LANES; j++)
                sum += weights[i][j] / (squares[i][j] + sine * sine);
        store_lanes(series->low_tails + k, scale * sum);
    }
    for (int term = 0; term < TAIL_TERMS; term++) {
        lanes sum = vsplat(0);
        for (int i = 0; i < NODE_VECTORS; i++) {
            sum += weights[i];
            weights[i] *= -squares[i];
        }
        series->tails[term] = scale * lane_sum(sum);
    }
}

void THIS_VARIANT(hst_fgn_expand)(double hurst, int64_t size, hst_fgn_series *series)
{
    double a = 2 * hurst;
    double n = (double)size / 2;
    double gamma = tgamma(1 + a);
    series->inverse_size = 1 / (double)size;
    series->power = 1 - a;
    series->density = 2 / M_PI * sin_pi(hurst) * gamma * pow(2 * M_PI, -a);
    series->first = pow(n - 1, a) * expm1(a * log1p(2 / (n - 1))) / 2;
    find_aliases(a, series);
    find_tails(a, n, gamma, series);
}

void THIS_VARIANT(hst_fgn_evaluate)(void *context, int64_t from, int64_t to)
{
    const hst_fgn_evaluation work = *(const hst_fgn_evaluation *)context;
    const hst_fgn_series *series = &work.series;
    for (int64_t first = from * HST_FGN_ITEM; first < to * HST_FGN_ITEM;
         first += (int64_t)STRIP * LANES) {
        int64_t count = hst_min(STRIP, (to * HST_FGN_ITEM - first) / LANES);
        lanes ks[STRIP];
        lanes sines[STRIP];
        lanes values[STRIP];
        for (int64_t i = 0; i < count; i++) {
            ks[i] = counting_from(first + i * LANES);
            values[i] = vlog_finite(fgn_frequency(series, ks[i]));
        }
        for (int64_t i = 0; i < count; i++)
            values[i] = fgn_power(series, values[i]);
        for (int64_t i = 0; i < count; i++) {
            lanes angle = M_PI * fgn_frequency(series, ks[i]);
            sines[i] = angle * alternating_series(angle * angle, 1, SINE_TERMS);
        }
        for (int64_t i = 0, k = first; i < count; i++, k += LANES) {
            lanes low = k < LOW_FREQUENCIES ? load_lanes(series->low_tails + k) : vsplat(0);
            values[i] = fgn_eigenvalue(series, ks[i], sines[i], values[i], low, work.summed);
        }
        for (int64_t i = 0; i < count; i++)
            store_lanes(work.out + first + i * LANES,
                        work.as_roots ? work.scale * vsqrt(values[i]) : values[i]);
    }
}
