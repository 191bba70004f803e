#include "fracdiff/filter.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/cpu/ranges.h"
#include "numeric/real_fft.h"

#include <inttypes.h>
#include <stdlib.h>

static const int64_t LONG_SERIES = INT64_C(1) << 40;

int64_t hst_filter_halo(int64_t window)
{
    return hst_round_up(window - 1, PIECE_ALIGNMENT);
}

int hst_filter_best_bits(const hst_filter *filter, int min_bits, int max_bits, int segments,
                         double (*point_cost)(hst_dtype dtype, int bits))
{
    int64_t length = filter->length > 0 ? hst_min(filter->length, LONG_SERIES) : LONG_SERIES;
    /* Past this a larger transform gains little, and its memory matters to a streamed run. */
    max_bits =
        (int)hst_min(max_bits, hst_max(hst_max(min_bits, 16), hst_log2_up(filter->window) + 1));
    int best = 0;
    double least = 0;
    for (int bits = min_bits; bits <= max_bits; bits++) {
        int64_t size = hst_power_of_two(bits);
        int64_t span = 2 * size - segments * hst_filter_halo(filter->window);
        if (span * segments < size)
            continue;
        double cost =
            (double)(hst_divide_up(length, span) * size) * point_cost(filter->dtype, bits);
        if (best == 0 || cost < least) {
            best = bits;
            least = cost;
        }
    }
    return best;
}

static hst_diff_layout lay_out(const hst_filter_rows *rows, int64_t window, int64_t span,
                               int64_t from, int64_t to)
{
    int64_t element_bytes = (int64_t)hst_dtype_size(rows->in.dtype);
    int64_t origin = from - from % PIECE_ALIGNMENT;
    return (hst_diff_layout){
        .in_offset = rows->in.offset / element_bytes,
        .in_stride = rows->in.strides[0],
        .out_offset = rows->out.offset / element_bytes - rows->begin,
        .out_stride = rows->out.strides[0],
        .length = rows->in.shape[1],
        .from = from,
        .to = to,
        .origin = origin,
        .span = span,
        .pieces = from < to ? hst_divide_up(to - origin, span) : 0,
        .window = window,
        .halo = hst_filter_halo(window),
        .begin = rows->begin,
    };
}

hst_diff_layout hst_filter_head(const hst_filter_rows *rows, int64_t window, int64_t span)
{
    return lay_out(rows, window, span, rows->begin, rows->split);
}

hst_diff_layout hst_filter_body(const hst_filter_rows *rows, int64_t window, int64_t span)
{
    return lay_out(rows, window, span, rows->split, rows->in.shape[1]);
}

void *hst_filter_weights(const hst_filter *filter)
{
    void *table = hst_allocate(filter->window, hst_dtype_size(filter->dtype));
    for (int64_t k = 0; table && k < filter->window; k++)
        hst_store_real(table, filter->dtype, k, filter->weights[k]);
    return table;
}

void *hst_filter_gains(const hst_filter *filter)
{
    int64_t count = filter->window + PIECE_ALIGNMENT;
    void *table = hst_allocate(count, hst_dtype_size(filter->dtype));
    long double sum = 0;
    for (int64_t k = 0; table && k < count; k++) {
        sum += k < filter->window ? filter->weights[k] : 0;
        hst_store_real(table, filter->dtype, k, (double)sum);
    }
    return table;
}

typedef struct padded_weights {
    const hst_filter *filter;
    int64_t size;
    double *values;
} padded_weights;

/* The inverse transform's 1 / size is folded in here. */
static void pad_weights(void *context, int64_t from, int64_t to)
{
    const padded_weights own = *(const padded_weights *)context;
    const double scale = 1 / (double)own.size;
    for (int64_t k = from; k < to; k++)
        own.values[k] = k < own.filter->window ? own.filter->weights[k] * scale : 0;
}

hst_status hst_filter_spectrum(const hst_filter *filter, int64_t size, double **spectrum,
                               hst_error *error)
{
    double *values = hst_allocate(size + 2, sizeof *values);
    if (!values)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a spectrum of %" PRId64 " values",
                        size);
    hst_for_ranges(size, 1, pad_weights, &(padded_weights){filter, size, values});
    hst_status status = hst_real_fft(values, size, error);
    if (status == HST_OK)
        *spectrum = values;
    else
        free(values);
    return status;
}
