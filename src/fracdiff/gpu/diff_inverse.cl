/* The inverse's recursion, as recursion.c and cpu/inverse.c have it: a block of one warp a series.
 *
 * The lags up to TILE are a systolic array. Thread i has RESULTS weights from lag i RESULTS + 1,
 * and the sums so far for as many steps from i RESULTS ahead. At each step every sum takes the new
 * value's term and moves one place nearer, so the first of thread 0 is complete. With FAR, about
 * every TILE steps the direct sum adds the longer lags' terms to them all.
 *
 * PoCL takes minutes to compile barriers in branches or in further loops, so only NVIDIA's devices
 * get the faster ways that have them. */
#include "fracdiff/gpu/inverse.clh"
#include "fracdiff/portable/growth.h"

#define THREADS 32
#define FILTERS 1

typedef struct source {
    GLOBAL double *past;
    int low;
    int high; /* the steps so far */
} source;

INLINE real source_read(source from, int index)
{
    return from.past[index];
}

INLINE real source_step(source from, real value)
{
    return value;
}

#include "fracdiff/gpu/direct.clh"

#if !defined(__CUDACC__)
#undef WARP_BARRIER
#define WARP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

typedef struct recursion {
    double weights[RESULTS];
    double sums[RESULTS];
    int lags;
    int whole;
    int spoiled; /* steps until the last value that is not finite leaves the window */
    int covered; /* the sums before this step have their far lags */
    source taken;
    GLOBAL const double *table;
    SHARED double *exchange; /* two rows of THREADS + 1, which end with 0 and take turns */
    SHARED double *staging;
} recursion;

INLINE void restart(recursion *r, wide *latest)
{
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        r->sums[i] = 0;
    for (int i = 0; i < r->whole; i++)
        latest[i] = wide_of(0, 0);
    r->spoiled = 0;
    r->taken.high = 0;
    r->covered = TILE;
}

/* Gives the sum for this step, and the one that moves in from the next thread. */
INLINE double pass_sums(recursion *r, int turn, double *incoming)
{
#if defined(__CUDACC__)
    double next = __shfl_down_sync(0xFFFFFFFFU, r->sums[0], 1);
    *incoming = THREAD < THREADS - 1 ? next : 0;
    return __shfl_sync(0xFFFFFFFFU, r->sums[0], 0);
#else
    SHARED double *row = r->exchange + turn % 2 * (THREADS + 1);
    row[THREAD] = r->sums[0];
    WARP_BARRIER();
    *incoming = row[THREAD + 1];
    return row[0];
#endif
}

INLINE void push(recursion *r, double value, double incoming)
{
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        r->sums[i] =
            fma(r->weights[i], value, i + 1 < RESULTS ? r->sums[(i + 1) % RESULTS] : incoming);
}

/* Takes a difference and gives its level, or takes a level and gives its difference. */
INLINE double take(recursion *r, wide *latest, bool is_difference, double value, double sum,
                   double incoming)
{
    sum = r->spoiled > 0 ? NAN : sum;
    wide level = wide_of(is_difference ? value - sum : value, 0);
    for (int i = 0; !is_difference && i < r->whole; i++) {
        wide before = latest[i];
        latest[i] = level;
        level = wide_add(level, wide_of(-before.high, -before.low));
    }
    double step = level.high;
    for (int i = r->whole - 1; is_difference && i >= 0; i--)
        latest[i] = level = wide_add(latest[i], level);
    r->spoiled = isfinite(step) ? r->spoiled - (r->spoiled > 0) : r->lags;
    push(r, isfinite(step) ? step : 0, incoming);
    if (FAR && THREAD == 0)
        r->taken.past[r->taken.high] = isfinite(step) ? step : 0;
    r->taken.high++;
    return is_difference ? level.high : sum + step;
}

#if defined(ON_NVIDIA)
/* Whether a step for each thread can be taken with no checks, given finite differences. */
INLINE bool is_plain(const recursion *r)
{
    return r->spoiled == 0 && r->whole == 0;
}

/* Gives each thread the level of its own difference. */
INLINE double take_plain(recursion *r, SHARED const double *differences, double *carried)
{
    double own = 0;
    UNROLL
    for (int i = 0; i < THREADS; i++) {
        double incoming;
        double step = differences[i] - pass_sums(r, i, &incoming);
        push(r, step, incoming);
        own = i == THREAD ? step : own;
        *carried = BACKWARD ? 0 : step;
    }
    if (FAR)
        r->taken.past[r->taken.high + THREAD] = own;
    r->taken.high += THREADS;
    return own;
}
#endif

/* Whether an impulse response keeps the rounding within its bound, given each thread's share of its
 * sum of squares. */
INLINE bool is_safe(const recursion *r, double d, SHARED const double *shares)
{
    double squares = 0;
    for (int i = 0; i < THREADS; i++)
        squares += shares[i];
    double weight = 0;
    for (int k = 0; k <= r->lags; k++)
        weight += fabs(r->table[k]);
    bool is_f32 = sizeof(element) == 4;
    return sqrt(squares) <=
           ERROR_LIMIT(is_f32, r->whole, d) / ldexp(weight, r->whole - (is_f32 ? 23 : 52));
}

/* What stands at a position. */
#define NOTHING 0
#define DIFFERENCE 1
#define LEVEL 2
#define FILLED 3

typedef struct position {
    double difference;
    double known;
    double level; /* these two only BACKWARD */
    double cotangent;
} position;

/* The threads' positions in turn. It gives each thread its level or, BACKWARD, its gradient.
 * `*carried` is the last level or, BACKWARD, the gradient of the gaps that the next step fills. */
INLINE double take_each(recursion *r, wide *latest, SHARED const int *kinds,
                        SHARED const double *values, double *carried)
{
    double own = NAN;
    for (int i = 0; i < THREADS; i++) {
        int kind = kinds[i];
        bool is_step = kind != NOTHING && (BACKWARD || kind != FILLED || !isnan(*carried));
        double value = BACKWARD ? values[i] + *carried : kind == FILLED ? *carried : values[i];
        double incoming;
        double sum = pass_sums(r, i, &incoming);
        if (is_step) {
            double result = take(r, latest, kind == DIFFERENCE,
                                 BACKWARD && kind != DIFFERENCE ? 0 : value, sum, incoming);
            if (kind != DIFFERENCE)
                result = BACKWARD ? value - result : value;
            *carried = !BACKWARD || kind == FILLED ? result : 0;
            own = i == THREAD ? result : own;
        }
    }
    return own;
}

/* Adds the longer lags' terms, if a step for each thread could reach a sum that lacks them. */
INLINE void add_far_lags(recursion *r)
{
    int at = r->taken.high;
    bool is_due = at + THREADS > r->covered;
    double sums[RESULTS] = {0};
#if defined(ON_NVIDIA)
    sum_tile(sums, r->staging, r->staging + TILE + CHUNK, r->table + TILE + 1, r->taken,
             at - TILE - 1, TILE, is_due ? r->lags - TILE : 0);
#else
    for (int i = 0; is_due && i < RESULTS; i++) {
        int step = at + THREAD * RESULTS + i;
        for (int k = min(r->lags, step); k > TILE; k--)
            sums[i] = fma(r->table[k], r->taken.past[step - k], sums[i]);
    }
#endif
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        r->sums[i] += at + THREAD * RESULTS + i < r->covered ? 0 : sums[i];
    r->covered = is_due ? at + TILE : r->covered;
}

/* The next position of each thread. `*uneven` is the last `turn` that was not all differences. */
INLINE double take_all(recursion *r, wide *latest, SHARED int *kinds, SHARED double *values,
                       SHARED uint32_t *uneven, uint32_t turn, int kind, double value,
                       double *carried)
{
    WARP_BARRIER();
    values[THREAD] = value;
    kinds[THREAD] = kind;
    if (kind != DIFFERENCE || !isfinite(value))
        atomic_max(uneven, turn);
    WARP_BARRIER();
    if (FAR)
        add_far_lags(r);
#if defined(ON_NVIDIA)
    if (*uneven < turn && is_plain(r) && !(BACKWARD && *carried != 0))
        return take_plain(r, values, carried);
#endif
    return take_each(r, latest, kinds, values, carried);
}

INLINE void set_value(GLOBAL element *values, hst_view view, int at, int count, double value)
{
    if (view.bits && is_between(at, 0, count))
        values[view.offset + BLOCK * view.stride + at * view.step] = (element)value;
}

/* A series' arrays. */
typedef struct arrays {
    GLOBAL const element *in;
    GLOBAL const element *history;
    GLOBAL const element *levels;
    GLOBAL const element *cotangent;
    GLOBAL element *out;
    GLOBAL element *history_gradient;
    GLOBAL hst_inverse_survey *survey;
} arrays;

INLINE int time_at(hst_inverse_layout layout, int done)
{
    return BACKWARD ? layout.length - 1 - done : done - layout.start;
}

INLINE position read_position(hst_inverse_layout layout, arrays own, int t)
{
    position found = {
        value_at(own.in, layout.in, t, layout.length),
        value_at(own.history, layout.history, layout.start + t, layout.history_length),
        BACKWARD ? value_at(own.levels, layout.levels, t, layout.length) : 0,
        BACKWARD ? value_at(own.cotangent, layout.cotangent, t, layout.length) : 0};
    return found;
}

INLINE int kind_of(hst_inverse_layout layout, position at, int t)
{
    if (!is_between(t, -layout.start, layout.length))
        return NOTHING;
    if (isfinite(at.difference) || (isnan(at.known) && !isnan(at.difference)))
        return DIFFERENCE;
    return !isnan(at.known)      ? LEVEL
           : layout.missing == 1 ? NOTHING
           : layout.missing == 2 ? FILLED
                                 : LEVEL;
}

INLINE double value_of(hst_inverse_layout layout, position at, int kind)
{
    if (BACKWARD)
        return isfinite(at.level) ? at.cotangent * (layout.takes_log ? at.level : 1) : 0;
    if (kind == LEVEL && layout.takes_log)
        return log(at.known < 0 ? 0 : at.known);
    return kind == DIFFERENCE ? at.difference : at.known;
}

INLINE void write_position(hst_inverse_layout layout, arrays own, position at, int t, int kind,
                           double result, int overlap)
{
    bool is_known = kind == LEVEL && !isnan(at.known);
    if (BACKWARD) {
        double scale = layout.takes_log ? at.known : 1;
        set_value(own.out, layout.out, t, layout.length, kind == DIFFERENCE ? result : 0);
        set_value(own.history_gradient, layout.history_gradient, layout.start + t,
                  layout.history_length,
                  is_known && isfinite(at.known) && scale > 0 ? result / scale : 0);
        return;
    }
    /* A level that is copied does not go through the log and back. */
    element level = (element)(is_known ? at.known : layout.takes_log ? exp(result) : result);
    set_value(own.out, layout.out, t, layout.length, level);
    if (t == overlap)
        own.survey->miss = level - at.known;
    if (layout.reviews && !isnan(at.difference) && !isfinite(level))
        own.survey->is_lost = 1;
}

/* After the series it takes an impulse, if the rounding could have grown too far. */
KERNEL(THREADS, 20)
void diff_inverse(hst_inverse_layout layout, GLOBAL const double *orders,
                  GLOBAL const int64_t *windows, GLOBAL const element *RESTRICT in,
                  GLOBAL const element *RESTRICT history, GLOBAL hst_inverse_survey *surveys,
                  GLOBAL int *refused, GLOBAL const double *RESTRICT weights, GLOBAL double *past,
                  GLOBAL const element *RESTRICT levels, GLOBAL const element *RESTRICT cotangent,
                  GLOBAL element *out, GLOBAL element *history_gradient)
{
    STATIC_SHARED double exchange[2 * (THREADS + 1)];
    STATIC_SHARED double staging[FAR ? TILE + 2 * CHUNK : 1];
    STATIC_SHARED double values[THREADS];
    STATIC_SHARED int kinds[THREADS];
    STATIC_SHARED uint32_t uneven;
    int total = layout.start + layout.length;
    arrays own = {in,
                  history,
                  levels,
                  cotangent,
                  out,
                  history_gradient,
                  surveys + layout.first_survey + BLOCK};
    diff_order given = order_of(layout.order, orders, windows, BLOCK);
    diff_order order = remainder_of(given, layout.order);
    recursion r = {{0},
                   {0},
                   min(order.window, total) - 1,
                   order.whole,
                   0,
                   0,
                   {past + (FAR ? (int64_t)BLOCK * total : 0), 0, 0},
                   weights + BLOCK * layout.table_stride,
                   exchange,
                   staging};
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        r.weights[i] = THREAD * RESULTS + i < r.lags ? r.table[THREAD * RESULTS + i + 1] : 0;
    if (THREAD == 0) {
        exchange[THREADS] = exchange[2 * THREADS + 1] = 0;
        uneven = 0;
    }
    int first = (int)own.survey->first_finite;
    int steps = layout.length - first;
    int overlap = layout.reviews ? (int)own.survey->first_overlap : NO_POSITION;
    bool is_sound =
        order.is_valid && !lacks_levels(layout, given.window, first, own.survey->levels);
    /* Of a history with no gaps, only the last window counts. */
    int unused = !BACKWARD && own.survey->levels == layout.start + first
                     ? max(0, layout.start - given.window)
                     : 0;
    wide latest[MAX_WHOLE];
    int turns = is_sound ? (total - unused + THREADS - 1) / THREADS : 0;
    int impulse = is_sound && !CANNOT_GROW(given.d, steps) ? steps : 0;
    double carried = 0;
    double squares = 0;
    position next = read_position(layout, own, time_at(layout, unused + THREAD));
    int turn = 0;
    do {
        if (turn == 0 || turn == turns) {
            restart(&r, latest);
            carried = BACKWARD ? 0 : NAN;
        }
        bool is_series = turn < turns;
        int done = (is_series ? unused + turn * THREADS : (turn - turns) * THREADS) + THREAD;
        int t = time_at(layout, done);
        position at = next;
        next = read_position(layout, own, time_at(layout, done + THREADS));
        int kind = is_series ? kind_of(layout, at, t) : done < impulse ? DIFFERENCE : NOTHING;
        double value = is_series ? value_of(layout, at, kind) : done == 0;
        double result = take_all(&r, latest, kinds, values, &uneven, ++turn, kind, value, &carried);
        if (is_series)
            write_position(layout, own, at, t, kind, result, overlap);
        else if (kind == DIFFERENCE)
            squares += result * result;
    } while ((turn - turns) * THREADS < impulse);
    WARP_BARRIER();
    values[THREAD] = squares;
    WARP_BARRIER();
    if (impulse > 0)
        is_sound = is_safe(&r, given.d, values);
    if (!is_sound && !order.is_left_out && THREAD == 0)
        *refused = 1;
    for (int at = (is_sound ? total : 0) + THREAD; at < max(total, layout.history_length);
         at += THREADS) {
        set_value(out, layout.out, at, is_sound ? 0 : layout.length, NAN);
        set_value(history_gradient, layout.history_gradient, at, layout.history_length,
                  is_sound ? 0 : NAN);
    }
}
