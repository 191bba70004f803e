/* What "auto" finds out about a series: whether it is a path, its cycles, and whether fGn fits. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_CHOICE_H
#define HST_ESTIMATE_MEMORY_PORTABLE_CHOICE_H

#include "estimate/memory/portable/cycle.h"
#include "estimate/memory/portable/path.h"

enum { HST_MAX_CYCLES = 16 };
/* With less of the variance than this, what cycles leave may be only the error of their fit. */
#define MIN_SHARE_LEFT 1e-7
#define LIKELY_STRENGTH 0.15
#define ROUGH_D (-0.25)

typedef struct hst_choice {
    hst_side side;
    double period;  /* of the first cycle that was taken out, or NaN */
    bool is_cyclic; /* its cycles are too many, or leave nothing */
    int removed;    /* how many were taken out */
} hst_choice;

TEAM_INLINE hst_choice hst_choice_of(hst_fgn_fit *fit)
{
    hst_choice choice = {hst_side_of(fit, NULL, false), NAN, false, 0};
    return choice;
}

/* A slow cycle that is likely but not proved would also account for what looks like a rough path.
 */
TEAM_INLINE bool find_cycle(hst_side *side, hst_cycle *cycle)
{
    if (hst_cycle_find(side->fit, cycle))
        return true;
    if (!side->other)
        return false;
    if (hst_cycle_find(side->other, cycle))
        return true;
    const hst_estimate_result *chosen = &side->fit->result;
    if (chosen->increments && chosen->d < ROUGH_D && cycle->strength > LIKELY_STRENGTH)
        *side = hst_side_of(side->other, side->fit, true);
    return false;
}

/* Fits the series, and again after each cycle that it takes out. */
TEAM_CALL hst_choice fit_without_cycles(hst_fgn_fit fits[2], bool finds_path, bool increments,
                                        hst_series *series, GLOBAL hst_cycle *removed)
{
    hst_team team = fits->fitter.sample.team;
    hst_choice choice = hst_choice_of(&fits[increments]);
    for (double share_left = 1;; choice.removed++) {
        hst_cycle cycle;
        if (finds_path)
            choice.side = hst_path_find(fits, series);
        else
            hst_fgn_fit_run(choice.side.fit, series);
        if (choice.side.fit->result.status != HST_SERIES_OK || !find_cycle(&choice.side, &cycle))
            return choice;
        if (choice.removed == 0)
            choice.period = 2 * M_PI / cycle.frequency;
        share_left *= cycle.share_left;
        choice.is_cyclic = choice.removed == HST_MAX_CYCLES || share_left < MIN_SHARE_LEFT;
        if (choice.is_cyclic)
            return choice;
        if (team_leads(team))
            removed[choice.removed] = cycle;
        hst_cycle_add(team, cycle, -1, series);
    }
}

/* Chooses between `fits`, of the values and of the increments, as far as `options` leave that open.
 * It takes the cycles out of `series`, and `removed` is room for HST_MAX_CYCLES. */
TEAM_CALL hst_choice hst_choose(const hst_estimate_options *options, hst_fgn_fit fits[2],
                                hst_series *series, GLOBAL hst_cycle *removed)
{
    bool finds_path = !options->increments && !options->no_increments;
    hst_choice choice = fit_without_cycles(fits, finds_path, options->increments, series, removed);
    /* A cycle is measured well only on the side that is nearer white noise, which it may have
     * hidden. */
    bool increments = choice.side.fit == &fits[1] && choice.side.fit->result.d > ROUGH_D;
    bool was_misled = false;
    for (int i = 0; finds_path && i < choice.removed; i++)
        was_misled |= (bool)removed[i].in_increments != increments;
    if (!was_misled || choice.is_cyclic)
        return choice;
    for (int i = 0; i < choice.removed; i++)
        hst_cycle_add(fits->fitter.sample.team, removed[i], 1, series);
    choice = fit_without_cycles(fits, false, increments, series, removed);
    if (!choice.is_cyclic)
        choice.side = hst_path_find(fits, series);
    return choice;
}

#endif
