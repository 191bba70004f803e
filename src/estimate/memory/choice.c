#include "estimate/memory/choice.h"

#include "base/error.h"
#include "estimate/memory/cycle.h"

#include <math.h>

enum { MAX_CYCLES = 16 };
/* With less of the variance than this, what cycles leave may be only the error of their fit. */
#define MIN_SHARE_LEFT 1e-7
#define LIKELY_STRENGTH 0.15
#define ROUGH_D (-0.25)

typedef struct cycle_list {
    int count;
    hst_cycle cycles[MAX_CYCLES];
} cycle_list;

/* A slow cycle that is likely but not proved would also account for what looks like a rough path.
 */
static bool find_cycle(hst_side *side, hst_cycle *cycle)
{
    if (hst_cycle_find(side->fit, cycle))
        return true;
    if (!side->other)
        return false;
    if (hst_cycle_find(side->other, cycle))
        return true;
    const hst_estimate_result *chosen = &side->fit->result;
    if (chosen->increments && chosen->d < ROUGH_D && cycle->strength > LIKELY_STRENGTH)
        *side = (hst_side){side->other, side->fit, true};
    return false;
}

/* Fits the series, and again after each cycle that it takes out. */
static hst_status fit_without_cycles(hst_fgn_fit fits[2], bool finds_path, hst_series *series,
                                     hst_choice *choice, cycle_list *removed, hst_error *error)
{
    double share_left = 1;
    for (removed->count = 0;; removed->count++) {
        hst_cycle cycle;
        HST_TRY(finds_path ? hst_path_find(fits, series, &choice->side, error)
                           : hst_fgn_fit_run(choice->side.fit, series, error));
        if (choice->side.fit->result.status != HST_SERIES_OK || !find_cycle(&choice->side, &cycle))
            return HST_OK;
        if (removed->count == 0)
            choice->period = 2 * M_PI / cycle.frequency;
        share_left *= cycle.share_left;
        choice->is_cyclic = removed->count == MAX_CYCLES || share_left < MIN_SHARE_LEFT;
        if (choice->is_cyclic)
            return HST_OK;
        hst_cycle_add(&cycle, -1, series);
        removed->cycles[removed->count] = cycle;
    }
}

hst_status hst_choose(const hst_estimate_options *options, hst_fgn_fit fits[2], hst_series *series,
                      hst_choice *choice, hst_error *error)
{
    *choice = (hst_choice){.side.fit = &fits[options->increments], .period = NAN};
    cycle_list removed;
    bool finds_path = !options->increments && !options->no_increments;
    HST_TRY(fit_without_cycles(fits, finds_path, series, choice, &removed, error));
    /* A cycle is measured well only on the side that is nearer white noise, which it may have
     * hidden. */
    bool increments = choice->side.fit == &fits[1] && choice->side.fit->result.d > ROUGH_D;
    bool was_misled = false;
    for (int i = 0; finds_path && i < removed.count; i++)
        was_misled |= removed.cycles[i].in_increments != increments;
    if (!was_misled || choice->is_cyclic)
        return HST_OK;
    for (int i = 0; i < removed.count; i++)
        hst_cycle_add(&removed.cycles[i], 1, series);
    *choice = (hst_choice){.side.fit = &fits[increments], .period = NAN};
    HST_TRY(fit_without_cycles(fits, false, series, choice, &removed, error));
    return choice->is_cyclic ? HST_OK : hst_path_find(fits, series, &choice->side, error);
}
