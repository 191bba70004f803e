/* The direct sum adds its terms from the oldest to the newest, so most of each of the next few sums
 * can be added before their values arrive. A series keeps a tile of such pending sums. A tick adds
 * its term to each, which completes one, and when they run out the direct sum starts the next tile.
 * The results are the direct sum's bit for bit, and a window is read once a tile, not once a tick.
 * Series start in different slots, so that every tick does the same work. */
#include "fracdiff/cpu/tick.h"

#include "base/size.h"
#include "numeric/cpu/lanes.h"

enum { PENDING = HST_PENDING_VECTORS * LANES };
_Static_assert((int)PENDING <= (int)HST_MAX_PENDING, "rows have room for a tile");

/* What the weights multiply, for the last `count` steps before `end`. */
INLINE const real *filter_input(const hst_diff_tables *tables, const hst_tick *tick,
                                const real *end, int64_t count)
{
    if (tables->integer_order == 0 || count == 0)
        return end - count;
    THIS_VARIANT(hst_diff_integer)(end - count, count, tables->integer_order, tick->scratch);
    return tick->scratch;
}

static void start_tile(const hst_diff_tables *tables, const hst_tick *tick, int64_t row, real *sums)
{
    const hst_recent *recent = tick->recent;
    hst_series_state *state = &recent->states[row];
    state->slot = state->slot == HST_NO_SLOT ? (row + state->steps) % PENDING : 0;
    if (state->held + PENDING > recent->capacity)
        hst_recent_keep(recent, row, tick->window);
    /* The direct sum takes whatever lies past a series' end as zeros. */
    int64_t count = hst_min(state->held, tick->window - 1);
    const real *end = (const real *)hst_recent_at(recent, row, state->held);
    hst_diff_piece piece = {filter_input(tables, tick, end, count),
                            .length = count,
                            .start = count,
                            .from = count,
                            .to = count + PENDING - state->slot,
                            .out = sums + state->slot};
    memset(sums, 0, (size_t)state->slot * sizeof *sums);
    THIS_VARIANT(hst_diff_directly)(tables, &piece, NULL);
}

/* `weights` has a tile of zeros before it, and is padded with zeros to a tile. */
INLINE real take_step(const hst_diff_tables *tables, const hst_tick *tick, const real *weights,
                      int64_t row, real value)
{
    hst_series_state *state = &tick->recent->states[row];
    real *sums = (real *)tick->pending + row * PENDING;
    if (state->slot == HST_NO_SLOT || state->slot == PENDING)
        start_tile(tables, tick, row, sums);
    real *steps = (real *)tick->recent->rows + row * tick->recent->capacity;
    steps[state->held++] = value;
    if (tables->integer_order > 0) {
        int64_t count = hst_min(state->held, tables->integer_order + 1);
        value = filter_input(tables, tick, steps + state->held, count)[count - 1];
    }
    int64_t slot = state->slot++;
    UNROLL
    for (int64_t at = 0; at < PENDING; at += LANES)
        store_lanes(sums + at,
                    vfma(load_lanes(weights + at - slot), vsplat(value), load_lanes(sums + at)));
    /* The padding has carried a NaN or an infinity past the end of its window. */
    if (tables->window < PENDING && !isfinite(value))
        state->slot = HST_NO_SLOT;
    return state->steps++ < tick->warmup ? (real)NAN : sums[slot];
}

void THIS_VARIANT(hst_diff_tick)(const hst_diff_tables *tables, const hst_tick *given)
{
    /* A copy, so that stores cannot seem to change it. */
    const hst_tick tick = *given;
    real padded[2 * PENDING];
    UNROLL
    for (int at = 0; at < 2 * PENDING; at += LANES)
        store_lanes(padded + at, vsplat(0));
    memcpy(padded + PENDING, tables->weights,
           (size_t)hst_min(tables->window, PENDING) * sizeof(real));
    real *values = tick.values;
    for (int64_t row = 0; row < tick.recent->series; row++) {
        real value = values[row];
        if (isnan(value) && tick.missing != HST_MISSING_PROPAGATE) {
            int64_t held = tick.recent->states[row].held;
            if (tick.missing == HST_MISSING_SKIP || held == 0)
                continue;
            value = *(const real *)hst_recent_at(tick.recent, row, held - 1);
        }
        values[row] = take_step(tables, &tick, padded + PENDING, row, value);
    }
}
