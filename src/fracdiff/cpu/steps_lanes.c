/* The log and the rules for missing values, in vectors. */
#include "fracdiff/steps.h"

#include "base/size.h"
#include "numeric/cpu/elementary.h"

#include "fracdiff/portable/log.h"

/* A log is one long chain of operations, so several are worked out side by side. */
enum { CHUNK = 512, CHAINS = 4, GROUP = CHAINS * LANES };

INLINE mask is_missing(lanes value)
{
    return vnot(vabs(value) >= 0);
}

static hst_census census(const void *given, int64_t count)
{
    const real *values = given;
    hst_census found = {0};
    mask no_log = vnot(EVERY_LANE);
    int64_t at = 0;
    /* A lane's count is emptied before it could overflow. */
    while (count - at >= LANES) {
        words missing = {0};
        for (int64_t end = hst_min(count, at + (1 << 24)); at + LANES <= end; at += LANES) {
            lanes value = load_lanes(values + at);
            missing -= (words)is_missing(value);
            no_log |= value <= 0;
        }
        for (int lane = 0; lane < LANES; lane++)
            found.missing += (int64_t)missing[lane];
    }
    found.has_no_log = vany(no_log);
    for (; at < count; at++) {
        found.missing += isnan(values[at]) != 0;
        found.has_no_log |= values[at] <= 0;
    }
    return found;
}

INLINE lanes log_of_normal(lanes x)
{
    words rounding = (words)vsplat(1) - (words)vsplat(REAL(M_SQRT1_2));
    words exponent = (((words)x + rounding) >> MANTISSA_BITS) - EXPONENT_BIAS;
    lanes f = (lanes)((words)x - (exponent << MANTISSA_BITS)) - 1;
    return log_of_parts(vfrom_int32(exponent), f, f / (2 + f));
}

#define MIN_NORMAL ((lanes)vsplat_word((word)1 << MANTISSA_BITS))

ROUTINE lanes log_by_lane(lanes x, mask wanted, lanes logs)
{
    for (int lane = 0; lane < LANES; lane++)
        if (wanted[lane])
            logs[lane] = (real)log(fmax(x[lane], 0));
    return logs;
}

/* Puts right the lanes where x is not a positive normal number. Only NaN is common. */
INLINE lanes mend_logs(lanes x, lanes logs)
{
    mask is_rare = (x < MIN_NORMAL) | (x == INFINITY);
    logs = vselect(is_missing(x), x, logs);
    return vany(is_rare) ? log_by_lane(x, is_rare, logs) : logs;
}

/* The one copy of the arithmetic, so that no value's log depends on how it was reached. */
ROUTINE void log_groups(const real *values, int64_t count, real *logs)
{
    for (int64_t at = 0; at < count; at += GROUP) {
        lanes results[CHAINS];
        mask all_normal = EVERY_LANE;
        UNROLL
        for (int64_t i = 0; i < CHAINS; i++) {
            lanes x = load_lanes(values + at + i * LANES);
            all_normal &= (x >= MIN_NORMAL) & (x < INFINITY);
            results[i] = log_of_normal(x);
        }
        if (__builtin_expect(vany(vnot(all_normal)), 0)) {
            UNROLL
            for (int64_t i = 0; i < CHAINS; i++)
                results[i] = mend_logs(load_lanes(values + at + i * LANES), results[i]);
        }
        UNROLL
        for (int64_t i = 0; i < CHAINS; i++)
            store_lanes(logs + at + i * LANES, results[i]);
    }
}

static void take_logs(const void *given, int64_t count, void *out)
{
    const real *values = given;
    real *logs = out;
    int64_t body = count - count % GROUP;
    log_groups(values, body, logs);
    if (body == count)
        return;
    real tail[GROUP];
    for (int i = 0; i < GROUP; i++)
        tail[i] = 1;
    memcpy(tail, values + body, (size_t)(count - body) * sizeof *tail);
    log_groups(tail, GROUP, tail);
    memcpy(logs + body, tail, (size_t)(count - body) * sizeof *tail);
}

static int64_t skip_gaps(const real *values, int64_t count, real *steps)
{
    int64_t kept = 0;
    for (int64_t at = 0; at < count;) {
        for (; at + LANES <= count && !vany(is_missing(load_lanes(values + at))); at += LANES) {
            store_lanes(steps + kept, load_lanes(values + at));
            kept += LANES;
        }
        for (int64_t end = hst_min(at + LANES, count); at < end; at++) {
            steps[kept] = values[at];
            kept += !isnan(values[at]);
        }
    }
    return kept;
}

static int64_t fill_gaps(const real *values, int64_t count, double *last, real *steps)
{
    int64_t first = 0;
    while (isnan(*last) && first < count && isnan(values[first]))
        first++;
    real latest = (real)*last;
    for (int64_t at = first; at < count;) {
        for (; at + LANES <= count && !vany(is_missing(load_lanes(values + at))); at += LANES) {
            store_lanes(steps + (at - first), load_lanes(values + at));
            latest = values[at + LANES - 1];
        }
        for (int64_t end = hst_min(at + LANES, count); at < end; at++)
            steps[at - first] = latest = isnan(values[at]) ? latest : values[at];
    }
    *last = latest;
    return count - first;
}

static int64_t close_gaps(const void *values, int64_t count, hst_missing rule, bool take_log,
                          double *last, void *steps)
{
    if (rule != HST_MISSING_SKIP && rule != HST_MISSING_FFILL) {
        if (take_log)
            take_logs(values, count, steps);
        else
            memcpy(steps, values, (size_t)count * sizeof(real));
        return count;
    }
    int64_t kept = 0;
    for (int64_t at = 0; at < count; at += CHUNK) {
        real chunk[CHUNK];
        int64_t size = hst_min(CHUNK, count - at);
        memcpy(chunk, (const real *)values + at, (size_t)size * sizeof *chunk);
        if (take_log)
            take_logs(chunk, size, chunk);
        kept += rule == HST_MISSING_SKIP ? skip_gaps(chunk, size, (real *)steps + kept)
                                         : fill_gaps(chunk, size, last, (real *)steps + kept);
    }
    return kept;
}

/* From the end backwards, so that no result is overwritten before it has moved. */
static void open_gaps(const void *given, int64_t count, hst_missing rule, const void *from,
                      int64_t steps, void *to)
{
    const real *values = given;
    const real *results = from;
    real *out = to;
    bool skips = rule == HST_MISSING_SKIP;
    while (count > 0 && steps > 0 && results + steps != out + count) {
        if (hst_min(count, steps) >= LANES &&
            !(skips && vany(is_missing(load_lanes(values + count - LANES))))) {
            count -= LANES;
            steps -= LANES;
            store_lanes(out + count, load_lanes(results + steps));
            continue;
        }
        for (int lane = 0; lane < LANES && count > 0 && steps > 0; lane++) {
            bool is_gap = skips && isnan(values[count - 1]);
            out[--count] = is_gap ? (real)NAN : results[steps - 1];
            steps -= !is_gap;
        }
    }
    for (int64_t at = 0; steps == 0 && at < count; at++)
        out[at] = NAN;
}

const hst_step_functions *THIS_VARIANT(hst_step_functions)(void)
{
    static const hst_step_functions functions = {census, take_logs, close_gaps, open_gaps};
    return &functions;
}
