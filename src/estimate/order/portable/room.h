/* Where a GPU keeps the search's arrays, in doubles. */
#ifndef HST_ESTIMATE_ORDER_PORTABLE_ROOM_H
#define HST_ESTIMATE_ORDER_PORTABLE_ROOM_H

#include "estimate/gpu/portable/fitter_room.h"
#include "estimate/order/portable/search.h"

/* After the common tables, a row for each lag has its weight at every order under 1. */
enum { HST_WEIGHTS_STRIDE = HST_ORDER_ONE };

/* The longest that a series of the run can use. */
TEAM_INLINE int64_t hst_longest_window(const hst_team_launch *launch)
{
    return hst_min(hst_search_window(launch->span, launch->length), launch->length);
}

/* From the start of a team's room. */
typedef struct hst_search_layout {
    int64_t spectrum;
    int64_t series;
    int64_t screen;
    int64_t scanner;
    int64_t end;
} hst_search_layout;

TEAM_INLINE hst_search_layout hst_search_layout_of(const hst_team_launch *launch)
{
    hst_search_layout at;
    at.spectrum = hst_fitter_room(launch, 1);
    at.series = at.spectrum + 2 * launch->fourier_size;
    at.screen = at.series + launch->padded;
    at.scanner = at.screen + 2 * launch->padded;
    at.end = at.scanner + hst_scanner_room(launch->padded);
    return at;
}

#endif
