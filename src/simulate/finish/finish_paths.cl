/* Finishes a piece of one row in each block. STANDARDIZE is 0 or 1, and then a piece is a row. */
#include "numeric/gpu/prelude.clh"

#include "numeric/gpu/elementary.clh"
#include "simulate/finish/portable/launch.h"
#include "simulate/sinks/element.clh"

#define TEAM THREADS
#define TILE 8
#define GROUPS 8

INLINE mask team_has(int at, int length)
{
    return at + THREAD < length;
}

INLINE real team_load(GLOBAL const real *values, int at, int length, real beyond)
{
    return team_has(at, length) ? values[at + THREAD] : beyond;
}

INLINE real team_reduce(real value, int is_sum, SHARED real *cells)
{
    cells[THREAD] = value;
    BARRIER();
    if (THREAD < GROUPS) {
        UNROLL
        for (int i = GROUPS; i < THREADS; i += GROUPS)
            value = is_sum ? value + cells[THREAD + i] : vmax(value, cells[THREAD + i]);
        cells[THREADS + THREAD] = value;
    }
    BARRIER();
    value = cells[THREADS];
    UNROLL
    for (int i = 1; i < GROUPS; i++)
        value = is_sum ? value + cells[THREADS + i] : vmax(value, cells[THREADS + i]);
    return value;
}

#define team_sum(value, cells) team_reduce(value, 1, cells)
#define team_max(value, cells) team_reduce(value, 0, cells)
#include "simulate/finish/portable/standard.h"

/* `from` may be `to`. */
KERNEL(THREADS, 1)
void finish_paths(hst_finish_launch launch, GLOBAL const int *RESTRICT places,
                  GLOBAL const real *from, GLOBAL path_element *to)
{
    STATIC_SHARED real cells[THREADS + GROUPS];
    uint32_t row = BLOCK / launch.pieces;
    int64_t path = row / launch.components;
    int64_t place = launch.first_place < 0 ? path : places[launch.first_place + path];
    int first = BLOCK % launch.pieces * launch.piece;
    int length = place < 0 ? 0 : min(launch.piece, launch.length - first);
    from += FINISH_ROW_AT(launch.from, path, row % launch.components) + first;
    to += FINISH_ROW_AT(launch.to, max(place, (int64_t)0), row % launch.components) + first;
#if STANDARDIZE
    standard scores = standard_of(from, length, cells);
#endif
    /* Start before the row, so that no warp's write straddles two lines of memory. */
    int start = THREAD - (int)((size_t)to / sizeof *to % 32);
    for (; start < length; start += TILE * THREADS) {
        real values[TILE];
        UNROLL
        for (int i = 0; i < TILE; i++) {
            int at = start + i * THREADS;
            values[i] = (uint32_t)at < (uint32_t)length ? from[at] : 0;
#if STANDARDIZE
            values[i] = standard_score(scores, values[i]);
#endif
        }
        UNROLL
        for (int i = 0; i < TILE; i++) {
            int at = start + i * THREADS;
            if ((uint32_t)at < (uint32_t)length)
                to[at] = ELEMENT_OF(values[i]);
        }
    }
}
