/* Ordinary differences. Neighbours within a factor of 2 subtract exactly, so a filter that follows
 * rounds at the size of the series' steps, not of its level. */
#include "fracdiff/cpu/piece.h"

#include "numeric/cpu/lanes.h"

/* From the end backwards, so that `out` may be `in`. */
static void difference_once(const real *in, int64_t count, real *out)
{
    int64_t end = count;
    for (; end > LANES; end -= LANES)
        store_lanes(out + end - LANES,
                    load_lanes(in + end - LANES) - load_lanes(in + end - LANES - 1));
    for (; end > 1; end--)
        out[end - 1] = in[end - 1] - in[end - 2];
    out[0] = in[0];
}

void THIS_VARIANT(hst_diff_integer)(const void *in, int64_t count, int64_t integer_order, void *out)
{
    for (int64_t taken = 0; taken < integer_order; taken++)
        difference_once(taken == 0 ? in : out, count, out);
}
