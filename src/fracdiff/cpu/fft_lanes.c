/* One piece by FFT, as portable/layout.h describes. It goes in rounds, of which ordinary data needs
 * one. A round leaves out the values that are not under its ceiling, at first just NaN and
 * infinity, and writes each result whose window holds none of them. Each step of a long
 * piece is shared with any idle threads. */
#include "fracdiff/cpu/piece.h"

#include "base/size.h"
#include "fracdiff/portable/layout.h"
#include "numeric/cpu/fft_lanes.h"
#include "numeric/cpu/ranges.h"

#include <stdatomic.h>

enum { CACHE_LINE = 64, PREFETCH_POINTS = 1 << 14 };

typedef struct round_state {
    const hst_diff_tables *tables;
    const hst_diff_piece *piece;
    const real *in;
    vcomplex *work;
    int64_t hop;
    int64_t base; /* the position of the first segment's first point, which may be negative */
    int64_t low;  /* the piece reads positions from here ... */
    int64_t high; /* ... up to here */
    real ceiling;
    real top; /* the largest size under the ceiling */
    bool leaves_out;
    real level;
    real scale;
} round_state;

INLINE bool is_under(real value, real ceiling)
{
    return value < ceiling && -value < ceiling;
}

/* The vector at `position`, with `filler` outside the piece. */
static lanes load_edge(const round_state *round, int64_t position, real filler)
{
    lanes value = vsplat(filler);
    if (position >= round->high || position + LANES <= round->low)
        return value;
    for (int lane = 0; lane < LANES; lane++)
        if (position + lane >= round->low && position + lane < round->high)
            value[lane] = round->in[position + lane];
    return value;
}

INLINE void survey_vector(lanes value, real ceiling, lanes *top, words *all_under)
{
    words under = (words)(vabs(value) < ceiling);
    *top = vmax(*top, WHERE(under, vabs(value)));
    *all_under &= under;
}

INLINE real largest_lane(lanes values)
{
    real largest = 0;
    for (int lane = 0; lane < LANES; lane++)
        largest = values[lane] > largest ? values[lane] : largest;
    return largest;
}

/* What the threads that share a step find. */
typedef struct findings {
    const round_state *round;
    _Atomic real top;
    atomic_bool leaves_out;
} findings;

static void raise_top(findings *found, real top)
{
    real known = atomic_load(&found->top);
    while (known < top && !atomic_compare_exchange_weak(&found->top, &known, top))
        continue;
}

static void survey_vectors(void *context, int64_t from, int64_t to)
{
    findings *found = context;
    const round_state *round = found->round;
    lanes tops[2] = {0};
    words all_under = ~(words){0};
    int64_t position = round->low + from * LANES;
    const int64_t end = hst_min(round->high, round->low + to * LANES);
    for (; position + 2 * (int64_t)LANES <= end; position += 2 * (int64_t)LANES) {
        survey_vector(load_lanes(round->in + position), round->ceiling, tops, &all_under);
        survey_vector(load_lanes(round->in + position + LANES), round->ceiling, tops + 1,
                      &all_under);
    }
    for (; position < end; position += LANES)
        survey_vector(load_edge(round, position, 0), round->ceiling, tops, &all_under);
    raise_top(found, largest_lane(vmax(tops[0], tops[1])));
    for (int lane = 0; lane < LANES; lane++)
        if (!all_under[lane])
            atomic_store(&found->leaves_out, true);
}

static void survey(round_state *round)
{
    findings found = {.round = round};
    hst_for_ranges(hst_divide_up(round->high - round->low, LANES), LANES, survey_vectors, &found);
    round->top = found.top;
    round->leaves_out = found.leaves_out;
    real first = round->in[round->piece->from];
    real huge = (real)ldexp(1, HUGE_BITS);
    round->level = is_under(first, round->ceiling) ? first : 0;
    round->scale = round->top < huge ? 1 : 1 / huge;
}

INLINE lanes load_plain(const round_state *round, int64_t position, lanes *top)
{
    lanes value = load_lanes(round->in + position);
    *top = vmax(*top, vabs(value));
    return value - round->level;
}

INLINE lanes load_deviation(const round_state *round, int64_t position)
{
    bool inside = position >= round->low && position + LANES <= round->high;
    lanes value =
        inside ? load_lanes(round->in + position) : load_edge(round, position, round->level);
    return WHERE(vabs(value) < round->ceiling, value * round->scale - round->level * round->scale);
}

/* Fetches one block's share of `count` values, so that memory works while we compute. */
INLINE void prefetch_share(const real *values, int64_t count, int64_t block)
{
    const int64_t share = 2 * (int64_t)LANES * LANES;
    if ((block + 1) * share <= count && count <= 2 * (int64_t)PREFETCH_POINTS)
        for (int64_t i = 0; i < share; i += CACHE_LINE / sizeof(real))
            __builtin_prefetch(values + block * share + i, 0, 2);
}

/* A plain load takes the values as they are, and gives their largest size, or infinity if
 * one is not finite. */
INLINE real load_rows(const round_state *shared, int64_t from, int64_t to, bool plain)
{
    lanes tops[2] = {0};
    lanes total = {0};
    /* A copy, so that stores cannot seem to change it. */
    const round_state round = *shared;
    const hst_fft *fft = &round.tables->fft;
    for (int64_t block = from; block < to; block++) {
        vcomplex v[LANES];
        prefetch_share(round.piece->out, round.piece->to - round.piece->from, block);
        UNROLL
        for (int k1 = 0; k1 < LANES; k1++) {
            int64_t position = round.base + k1 * fft->rows + block * LANES;
            v[k1] = plain ? vcomplex_of(load_plain(&round, position, tops),
                                        load_plain(&round, position + round.hop, tops + 1))
                          : vcomplex_of(load_deviation(shared, position),
                                        load_deviation(shared, position + round.hop));
        }
        fft_block_to_rows(fft, block, v);
        fft_copy_points(round.work + block * LANES, v, LANES);
        UNROLL
        for (int k1 = 0; k1 < LANES; k1++)
            total += v[k1].re + v[k1].im;
    }
    return isfinite(total[0]) ? largest_lane(vmax(tops[0], tops[1])) : INFINITY;
}

static void load_plain_blocks(void *context, int64_t from, int64_t to)
{
    findings *found = context;
    raise_top(found, load_rows(found->round, from, to, true));
}

static void load_blocks(void *round, int64_t from, int64_t to)
{
    load_rows(round, from, to, false);
}

INLINE void for_blocks(const round_state *round, hst_range_function *function, void *context)
{
    hst_for_ranges(round->tables->fft.rows / LANES, (int64_t)LANES * LANES, function, context);
}

/* Most pieces are full and hold ordinary values. They are surveyed as they are loaded. */
static bool load_plain_piece(round_state *round)
{
    const hst_diff_piece *piece = round->piece;
    if (round->base < 0 || piece->from != piece->start || piece->to - piece->from < 2 * round->hop)
        return false;
    round->level = round->in[piece->from];
    findings found = {.round = round};
    for_blocks(round, load_plain_blocks, &found);
    round->top = found.top;
    return round->top < (real)ldexp(1, HUGE_BITS);
}

/* The results of a plain piece, whose windows are all full, straight from a block's points. */
INLINE void write_block(const round_state *round, int64_t block, const vcomplex v[LANES])
{
    const hst_diff_tables *tables = round->tables;
    const int64_t rows = tables->fft.rows;
    const int64_t halo = tables->halo;
    const int64_t hop = round->hop;
    const lanes level = vsplat(round->level);
    const lanes gain = vsplat(((const real *)tables->gains)[tables->window - 1]);
    real *out = round->piece->out;
    UNROLL
    for (int k1 = 0; k1 < LANES; k1++) {
        int64_t at = k1 * rows + block * LANES - halo;
        if (at >= 0) {
            store_lanes(out + at, vfma(level, gain, v[k1].im));
            store_lanes(out + at + hop, vfma(level, gain, v[k1].re));
        }
    }
}

/* Writes a plain piece's results. Otherwise it leaves the points from k1 * rows + block * LANES on
 * in work[block * LANES + k1], parts swapped. */
INLINE void finish_rows(const round_state *round, int64_t from, int64_t to, bool plain)
{
    const hst_fft *fft = &round->tables->fft;
    int64_t ahead = hst_min(round->piece->length - round->high, 2 * round->hop);
    for (int64_t block = from; block < to; block++) {
        vcomplex v[LANES];
        prefetch_share(round->in + round->high, ahead, block);
        fft_copy_points(v, round->work + block * LANES, LANES);
        fft_rows_to_block(fft, block, v);
        if (plain)
            write_block(round, block, v);
        else
            fft_copy_points(round->work + block * LANES, v, LANES);
    }
}

static void finish_plain_blocks(void *round, int64_t from, int64_t to)
{
    const round_state copy = *(const round_state *)round;
    finish_rows(&copy, from, to, true);
}

static void finish_blocks(void *round, int64_t from, int64_t to)
{
    finish_rows(round, from, to, false);
}

INLINE void convolve(round_state *round, bool plain)
{
    THIS_VARIANT(hst_fft_convolve_rows)(&round->tables->fft, round->work, round->tables->spectrum);
    for_blocks(round, plain ? finish_plain_blocks : finish_blocks, round);
}

/* Writes the results from `from` up to `to` that lie in one segment. */
static void write_segment(const round_state *round, int segment, int64_t from, int64_t to)
{
    const int64_t base = round->base + segment * round->hop;
    const int64_t last_gain = round->tables->window - 1;
    const int64_t blocks = round->tables->fft.rows / LANES;
    const int block_bits = hst_log2_up(blocks);
    const real *gains = round->tables->gains;
    const lanes *parts = (const lanes *)round->work + 1 - segment;
    const lanes level = vsplat(round->level);
    const lanes unscale = vsplat(1 / round->scale);
    real *out = (real *)round->piece->out + (from - round->piece->from);
    for (int64_t position = from - from % LANES; position < to; position += LANES) {
        int64_t vector = (int64_t)((uint64_t)(position - base) / LANES);
        lanes deviation = parts[2 * ((vector & (blocks - 1)) * LANES + (vector >> block_bits))];
        lanes result =
            vfma(level, load_lanes(gains + hst_min(position, last_gain)), deviation * unscale);
        if (position >= from && position + LANES <= to) {
            store_lanes(out + (position - from), result);
            continue;
        }
        real values[LANES];
        store_lanes(values, result);
        for (int64_t i = hst_max(position, from); i < hst_min(position + LANES, to); i++)
            out[i - from] = values[i - position];
    }
}

typedef struct result_run {
    const round_state *round;
    int64_t first;
} result_run;

static void write_range(void *context, int64_t from, int64_t to)
{
    const result_run *run = context;
    const round_state *round = run->round;
    from += run->first;
    to += run->first;
    int64_t middle = round->piece->start + round->hop;
    if (from < hst_min(to, middle))
        write_segment(round, 0, from, hst_min(to, middle));
    if (hst_max(from, middle) < to)
        write_segment(round, 1, hst_max(from, middle), to);
}

static void write_results(const round_state *round, int64_t from, int64_t to)
{
    hst_for_ranges(to - from, 1, write_range, &(result_run){round, from});
}

static void write_round(const round_state *round)
{
    const hst_diff_piece *piece = round->piece;
    int64_t clean = piece->from;
    for (int64_t i = round->low; round->leaves_out && i < round->high; i++) {
        if (is_under(round->in[i], round->ceiling))
            continue;
        int64_t reach = hst_min(i + round->tables->window, piece->to);
        write_results(round, clean, i);
        for (int64_t j = hst_max(clean, i); j < reach && isinf(round->ceiling); j++)
            ((real *)piece->out)[j - piece->from] = NAN;
        clean = hst_max(clean, reach);
    }
    write_results(round, clean, piece->to);
}

/* Whether some result's window lies wholly under the ceiling. A value that does not rules out the
 * next `window` results, so this seldom looks at more than one value a window. */
static bool has_quiet_window(const round_state *round)
{
    int64_t window = round->tables->window;
    for (int64_t result = round->piece->from; result < round->piece->to;) {
        int64_t oldest = hst_max(0, result - window + 1);
        int64_t loud = result;
        while (loud >= oldest && is_under(round->in[loud], round->ceiling))
            loud--;
        if (loud < oldest)
            return true;
        result = loud + window;
    }
    return false;
}

void THIS_VARIANT(hst_diff_by_fft)(const hst_diff_tables *tables, const hst_diff_piece *piece,
                                   void *work)
{
    round_state round = {
        .tables = tables,
        .piece = piece,
        .in = piece->in,
        .work = work,
        .hop = tables->fft.size - tables->halo,
        .base = piece->start - tables->halo,
        .low = hst_max(0, piece->start - tables->halo),
        .high = piece->to,
        .ceiling = INFINITY,
    };
    do {
        if (isinf(round.ceiling) && load_plain_piece(&round)) {
            convolve(&round, true);
        } else {
            survey(&round);
            for_blocks(&round, load_blocks, &round);
            convolve(&round, false);
            write_round(&round);
        }
        round.ceiling = round.top / (1 << TRUST_BITS);
    } while (has_quiet_window(&round));
}
