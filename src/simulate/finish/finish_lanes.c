/* Finishes a piece of one row on the CPU, with the vectors along it. */
#include "simulate/finish/work.h"

#include "base/size.h"
#include "numeric/cpu/elementary.h"

#define SHARED
#define TEAM LANES
#define TILE 4

INLINE mask team_has(int at, int length)
{
    return vfrom_int32(lane_indices()) < vsplat((real)(length - at));
}

INLINE lanes team_load(const real *values, int at, int length, real beyond)
{
    if (at + LANES <= length)
        return load_lanes(values + at);
    lanes part = vsplat(beyond);
    for (int lane = 0; at + lane < length; lane++)
        part[lane] = values[at + lane];
    return part;
}

INLINE real team_sum(lanes value, const real *cells)
{
    (void)cells;
    real sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += value[lane];
    return sum;
}

INLINE real team_max(lanes value, const real *cells)
{
    (void)cells;
    real most = 0;
    for (int lane = 0; lane < LANES; lane++)
        most = value[lane] > most ? value[lane] : most;
    return most;
}

#include "simulate/finish/portable/standard.h"

#if REAL_BITS == 32
#define float_bits(value) ((words)(value))
#define bits_float(bits) ((lanes)(bits))
#include "numeric/portable/half.h"
typedef uint16_t halves __attribute__((vector_size(VECTOR_BYTES / 2)));
#endif

INLINE void store(hst_dtype dtype, char *to, lanes values, size_t count)
{
#if REAL_BITS == 32
    if (dtype != HST_F32) {
        halves bits = __builtin_convertvector(
            dtype == HST_F16 ? f16_bits(values) : bf16_bits(values), halves);
        memcpy(to, &bits, count * sizeof bits[0]);
        return;
    }
#endif
    (void)dtype;
    memcpy(to, &values, count * sizeof(real));
}

void THIS_VARIANT(hst_finish_piece)(const hst_finish_work *work, int64_t item)
{
    const hst_finish_launch *launch = &work->launch;
    int64_t row = item / launch->pieces;
    int64_t path = row / launch->components;
    int64_t place = work->places ? work->places[launch->first_place + path] : path;
    if (place < 0)
        return;
    int component = (int)(row % launch->components);
    int first = (int)(item % launch->pieces) * launch->piece;
    int length = (int)hst_min(launch->piece, launch->length - first);
    const hst_dtype dtype = work->dtype;
    const bool standardize = work->standardize;
    int64_t size = (int64_t)hst_dtype_size(dtype);
    const real *from =
        (const real *)work->from + FINISH_ROW_AT(launch->from, path, component) + first;
    char *to = (char *)work->to + (FINISH_ROW_AT(launch->to, place, component) + first) * size;
    standard scores = standardize ? standard_of(from, length, NULL) : (standard){0};
    for (int at = 0; at < length; at += LANES) {
        lanes values = team_load(from, at, length, 0);
        values = standardize ? standard_score(scores, values) : values;
        if (at + LANES <= length)
            store(dtype, to + at * size, values, LANES);
        else
            store(dtype, to + at * size, values, (size_t)(length - at));
    }
}
