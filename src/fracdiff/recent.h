/* The latest steps of each series of a streaming filter. */
#ifndef HST_FRACDIFF_RECENT_H
#define HST_FRACDIFF_RECENT_H

#include <hurstle/array.h>

typedef struct hst_series_state {
    int64_t steps; /* since the series began */
    int64_t held;  /* the latest of them, at the start of its row: a window or more, or all */
    int64_t
        slot; /* of the next tick among the series' pending sums; HST_NO_SLOT if they are stale */
} hst_series_state;

enum { HST_NO_SLOT = -1 };

typedef struct hst_recent {
    int64_t series;
    hst_series_state *states;
    char *rows;
    int64_t capacity; /* of a row, in values */
    int64_t value_bytes;
} hst_recent;

static inline char *hst_recent_at(const hst_recent *recent, int64_t row, int64_t index)
{
    return recent->rows + (row * recent->capacity + index) * recent->value_bytes;
}

/* Forgets all but a series' last `count` steps, which it holds. */
static inline void hst_recent_keep(const hst_recent *recent, int64_t row, int64_t count)
{
    hst_series_state *state = &recent->states[row];
    __builtin_memmove(hst_recent_at(recent, row, 0),
                      hst_recent_at(recent, row, state->held - count),
                      (size_t)(count * recent->value_bytes));
    state->held = count;
}

#endif
