/* The polynomials of portable/blend.h, by interpolation at Chebyshev's points. */
#include "base/error.h"
#include "base/size.h"
#include "numeric/cpu/ranges.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/noise/fgn/portable/blend_terms.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TERMS = 18, STRIP = 16 };

/* Nearer to 0 or 1, an f32 exponent has too few digits to find its place. */
static const double NEAREST_END = 1e-6;
static const int64_t MAX_TABLE_BYTES = INT64_C(2) << 30;

/* For an exponent that is not seen, the panels on each side of 1/2: as many as fit in so many
 * values, but at least those for 0.007 to 0.993. */
enum { UNSEEN_VALUES = 1 << 22, FEWEST_UNSEEN = 5, MOST_UNSEEN = 14 };

/* A long embedding's amplitudes change faster with the exponent. */
int hst_blend_terms(hst_dtype dtype, int64_t size)
{
    return dtype == HST_F32 ? (size > 4096 ? BLEND_LONG_F32_TERMS : 8)
                            : (size > 4096 ? MAX_TERMS : 16);
}

/* The panel of a parameter as a device rounds it, which may err to the side of `direction`. */
static int panel_of(const hst_fgn *noise, double parameter, int direction)
{
    const double margin = 1e-5;
    double shift = noise->embedded->shift;
    if (noise->setup->grid.dtype == HST_F32)
        parameter = (float)parameter;
    return (int)floor(log((parameter + shift) / (1 - shift - parameter)) + direction * margin);
}

/* A panel's planes go from values at the nodes to Chebyshev's coefficients, and from those to the
 * powers'. As one product it would lose digits. */
typedef struct interpolation {
    int terms;
    int64_t count;
    double *planes;
    double to_chebyshev[MAX_TERMS][MAX_TERMS];
    double to_powers[MAX_TERMS][MAX_TERMS];
} interpolation;

static void multiply(double matrix[MAX_TERMS][MAX_TERMS], int terms, double from[][STRIP],
                     double to[][STRIP])
{
    for (int row = 0; row < terms; row++) {
        double sums[STRIP] = {0};
        for (int column = terms - 1; column >= 0; column--)
            for (int i = 0; i < STRIP; i++)
                sums[i] += matrix[row][column] * from[column][i];
        memcpy(to[row], sums, sizeof sums);
    }
}

static void interpolate(void *context, int64_t from, int64_t to)
{
    interpolation *self = context;
    double values[MAX_TERMS][STRIP] = {{0}};
    double coefficients[MAX_TERMS][STRIP];
    for (int64_t k = from * STRIP; k < to * STRIP; k += STRIP) {
        size_t bytes = (size_t)hst_min(STRIP, self->count - k) * sizeof(double);
        for (int term = 0; term < self->terms; term++)
            memcpy(values[term], self->planes + term * self->count + k, bytes);
        multiply(self->to_chebyshev, self->terms, values, coefficients);
        for (int term = BLEND_TERMS_FROM(self->terms, k, 2 * (self->count - 1)); term < self->terms;
             term++)
            memset(coefficients[term], 0, sizeof coefficients[term]);
        multiply(self->to_powers, self->terms, coefficients, values);
        for (int term = 0; term < self->terms; term++)
            memcpy(self->planes + term * self->count + k, values[term], bytes);
    }
}

hst_status hst_blend_fill(const hst_fgn *noise, int64_t size, int panel, int terms, double *planes,
                          hst_error *error)
{
    interpolation work = {terms, size / 2 + 1, planes, .to_powers = {{1}, {0, 1}}};
    for (int term = 2; term < terms; term++)
        for (int power = 0; power <= term; power++)
            work.to_powers[power][term] = (power ? 2 * work.to_powers[power - 1][term - 1] : 0) -
                                          work.to_powers[power][term - 2];
    for (int node = 0; node < terms; node++) {
        double angle = M_PI * (node + 0.5) / terms;
        for (int term = 0; term < terms; term++)
            work.to_chebyshev[term][node] = (term ? 2 : 1) * cos(term * angle) / terms;
        double hurst = 1 / (1 + exp(-(panel + (1 + cos(angle)) / 2)));
        double *amplitudes = NULL;
        hst_status status = hst_fgn_amplitudes(noise, hurst, 1, size, &amplitudes, error);
        if (status == HST_OK)
            memcpy(planes + node * work.count, amplitudes, (size_t)work.count * sizeof *planes);
        free(amplitudes);
        HST_TRY(status);
    }
    hst_for_ranges(hst_divide_up(work.count, STRIP), (int64_t)STRIP * terms, interpolate, &work);
    return HST_OK;
}

void hst_fgn_narrow_exponent(const hst_values *values, double *low, double *high)
{
    int64_t size = hst_fgn_size(values);
    int64_t fitting = UNSEEN_VALUES / (2 * size * hst_blend_terms(values->setup->grid.dtype, size));
    double reach = (double)hst_max(FEWEST_UNSEEN, hst_min(fitting, MOST_UNSEEN)) - 0.02;
    double nearest = fmax(1.01 * NEAREST_END, 1 / (1 + exp(reach)));
    *low = fmax(*low, nearest - values->needs.embedded.shift);
    *high = fmin(*high, 1 - nearest - values->needs.embedded.shift);
}

hst_status hst_blend_cover(const hst_fgn *noise, int64_t size, double low, double high,
                           hst_blend *blend, hst_error *error)
{
    const hst_embedded *embedded = noise->embedded;
    if (low + embedded->shift < NEAREST_END || high + embedded->shift > 1 - NEAREST_END)
        return HST_FAIL(error, HST_INVALID,
                        "%s runs from %.15g to %.15g; to vary it must stay in [%.15g, %.15g]",
                        embedded->exponent, low, high, NEAREST_END - embedded->shift,
                        1 - NEAREST_END - embedded->shift);
    blend->first_panel = panel_of(noise, low, -1);
    blend->panels = panel_of(noise, high, 1) - blend->first_panel + 1;
    int64_t bytes = (size / 2 + 1) * blend->panels * blend->terms * (int64_t)sizeof(double);
    if (bytes > MAX_TABLE_BYTES)
        return HST_FAIL(error, HST_INVALID,
                        "a %s for each path needs a table of %" PRId64
                        " MB, past the most of %" PRId64
                        "; take fewer steps, a narrower range or one value",
                        embedded->exponent, bytes >> 20, MAX_TABLE_BYTES >> 20);
    return HST_OK;
}
