#include "estimate/memory/noise_sums.h"

#include "numeric/cpu/elementary.h"

INLINE double total_of(lanes value)
{
    double total = 0;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        total += value[lane];
    return total;
}

static void moments(const double *data, int64_t count, double *totals)
{
    lanes sums[HST_OCTAVE_NODES] = {0};
    lanes offsets = vfrom_int32(lane_indices());
    double spacing = 2 / (double)(count - 1);
    for (int64_t k = 0; k < count; k += LANES) {
        lanes before = {0};
        if (k + LANES <= count)
            before = load_lanes(data + k);
        else
            memcpy(&before, data + k, (size_t)(count - k) * sizeof *data);
        lanes x = ((double)k + offsets) * spacing - 1;
        lanes term = before * x;
        sums[0] += before;
        UNROLL
        for (int degree = 1; degree < HST_OCTAVE_NODES; degree++) {
            lanes next = vfma(2 * x, term, -before);
            sums[degree] += term;
            before = term;
            term = next;
        }
    }
    for (int degree = 0; degree < HST_OCTAVE_NODES; degree++)
        totals[degree] = total_of(sums[degree]);
}

static void fill_signal(hst_noise_nodes *nodes, double s, const double *series, int terms)
{
    for (int i = 0; i < nodes->count; i += LANES) {
        lanes far = {0};
        for (int term = terms - 1; term >= 0; term--)
            far = vfma(far, load_lanes(nodes->from_middle + i), vsplat(series[term]));
        lanes near =
            vexp(-s * load_lanes(nodes->log_x + i)) + vexp(-s * load_lanes(nodes->log_rest + i));
        store_lanes(nodes->signal + i, load_lanes(nodes->sine_squares + i) * (near + far));
    }
}

static hst_noise_totals totals(const hst_noise_nodes *nodes, double ratio)
{
    lanes sums[4] = {0};
    for (int i = 0; i < nodes->count; i += LANES) {
        lanes spectrum =
            vfma(vsplat(ratio), load_lanes(nodes->noise + i), load_lanes(nodes->signal + i));
        lanes inverse = 1 / spectrum;
        sums[0] += inverse * load_lanes(nodes->constant_squares + i);
        sums[1] += inverse * load_lanes(nodes->squares + i);
        sums[2] += inverse * load_lanes(nodes->products + i);
        sums[3] += vlog_finite(spectrum) * load_lanes(nodes->ones + i);
    }
    return (hst_noise_totals){total_of(sums[0]), total_of(sums[1]), total_of(sums[2]),
                              total_of(sums[3])};
}

const hst_noise_sums *THIS_VARIANT(hst_noise_sums)(void)
{
    static const hst_noise_sums table = {moments, fill_signal, totals};
    return &table;
}
