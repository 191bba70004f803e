#include "features/alignment.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "features/on_device.h"
#include "features/periods.h"
#include "features/table/gaps.h"
#include "features/warmup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum { INPUT, HISTORY };

typedef struct aligner {
    hst_call *call;
    const hst_pairing *pairing;
    bool are_differences;
    const hst_panel *panels[2];
    hst_instant *instants[2]; /* both or neither */
    hst_alignment *result;
} aligner;

/* Whether the fields come in one pattern, so that what orders one table's orders the other's. */
static bool are_spelt_alike(const hst_panel *const panels[2])
{
    char text[HST_TEXT_SIZE];
    hst_timestamp a;
    hst_timestamp b;
    return hst_timestamp_parse(hst_panel_time(panels[0], 0, text), &a) &&
           hst_timestamp_parse(hst_panel_time(panels[1], 0, text), &b) &&
           (a.fields[0].digits == 4) == (b.fields[0].digits == 4) &&
           (a.fields[0].digits == 0) == (b.fields[0].digits == 0) &&
           (a.fields[1].digits == 0) == (b.fields[1].digits == 0);
}

static bool are_named_alike(const hst_panel *const panels[2])
{
    const char *ours = panels[INPUT]->times.name;
    const char *theirs = panels[HISTORY]->times.name;
    return ours && theirs && *ours && strcasecmp(ours, theirs) == 0;
}

/* Leaves the instants NULL unless both panels have times of one kind. */
static hst_status read_instants(aligner *a)
{
    const hst_reporter reporters[] = {a->call->to, hst_history_reporter(a->call)};
    unsigned readings[2];
    for (int i = 0; i < 2; i++)
        readings[i] = hst_panel_date_readings(a->panels[i]);
    bool are_numbers = !readings[INPUT] && !readings[HISTORY];
    for (int i = 0; are_numbers && i < 2; i++)
        readings[i] = a->panels[i]->readings;
    if (!readings[INPUT] || !readings[HISTORY])
        return HST_OK;
    unsigned shared = are_spelt_alike(a->panels) ? readings[INPUT] & readings[HISTORY] : 0;
    for (int i = 0; i < 2; i++) {
        if (!shared && hst_panel_is_ambiguous(a->panels[i], readings[i]))
            return hst_panel_refuse_time(a->panels[i], HST_CODE_DATE_ORDER_AMBIGUOUS, 0,
                                         &reporters[i]);
        HST_TRY(hst_panel_instants(a->panels[i], __builtin_ctz(shared ? shared : readings[i]),
                                   &a->instants[i], a->call->to.error));
    }
    const hst_instant *ours = a->instants[INPUT];
    const hst_instant *theirs = a->instants[HISTORY];
    /* Numbers under other names may be years in one table and row numbers in the other, and a new
     * frame counts its rows from 0. So they tell a place only if the input's start later. */
    a->result->is_by_labels = are_numbers && !are_named_alike(a->panels);
    if (ours && theirs && (are_numbers || !ours->day == !theirs->day) &&
        (!a->result->is_by_labels || hst_instant_compare(*ours, *theirs) > 0))
        return HST_OK;
    free(a->instants[INPUT]);
    free(a->instants[HISTORY]);
    a->instants[INPUT] = a->instants[HISTORY] = NULL;
    a->result->is_by_labels = false;
    return HST_OK;
}

static int64_t count_alike(const hst_instant *instants, int64_t first, int64_t length,
                           hst_instant when)
{
    int64_t end = first;
    while (end < length && hst_instant_compare(instants[end], when) == 0)
        end++;
    return end - first;
}

static hst_status merge_by_time(const aligner *a)
{
    const hst_reporter *to = &a->call->to;
    const int64_t steps[] = {a->panels[INPUT]->info.steps, a->panels[HISTORY]->info.steps};
    const hst_instant *theirs = a->instants[HISTORY];
    int64_t *columns =
        hst_zeroed(steps[INPUT] + steps[HISTORY], sizeof *columns, "the history", to->error);
    if (!(a->result->columns = columns))
        return HST_OUT_OF_MEMORY;
    int64_t *earlier = columns + steps[INPUT];
    char time[HST_TEXT_SIZE];
    int64_t length = 0;
    int64_t shared = 0;
    int64_t other = 0;
    for (int64_t step = 0; step < steps[INPUT];) {
        hst_instant when = a->instants[INPUT][step];
        while (other < steps[HISTORY] && hst_instant_compare(theirs[other], when) < 0)
            earlier[other++] = length++;
        int64_t own = count_alike(a->instants[INPUT], step, steps[INPUT], when);
        int64_t alike = count_alike(theirs, other, steps[HISTORY], when);
        if (alike > 0 && alike != own)
            return HST_REFUSE(
                to, hst_about_table(HST_CODE_TIMES_DO_NOT_PAIR),
                "%s dates %" PRId64 " of the rows and %" PRId64
                " of the history's, so they cannot be paired; give each row its own date",
                hst_panel_time(a->panels[INPUT], step, time), own, alike);
        for (shared += alike; own > 0; own--, length++) {
            columns[step++] = length;
            if (alike > 0)
                earlier[other++] = length;
        }
    }
    /* Otherwise one day could count twice, as when only one table has times of day. */
    if (other > 0 && shared == 0 &&
        hst_instant_compare(a->instants[INPUT][0], theirs[steps[HISTORY] - 1]) < 0)
        return HST_REFUSE(to, hst_about_table(HST_CODE_TIMES_DO_NOT_PAIR),
                          "it starts at %s, before the history ends, yet they share no date; give "
                          "both the same dates and times of day",
                          hst_panel_time(a->panels[INPUT], 0, time));
    while (other < steps[HISTORY])
        earlier[other++] = length;
    a->result->length = length;
    a->result->input.columns = columns;
    a->result->history.columns = earlier;
    return HST_OK;
}

/* Nothing can tell a long holiday from rows that are lost, so that is only a warning. The rows of a
 * long table's last time may be split between the two. */
static hst_status align_by_time(const aligner *a)
{
    const hst_reporter *to = &a->call->to;
    int64_t last = a->panels[HISTORY]->info.steps - 1;
    double gap = hst_instants_apart(a->instants[INPUT][0], a->instants[HISTORY][last]);
    bool follows = gap > 0 || (gap == 0 && a->panels[INPUT]->info.is_split);
    bool must_follow = a->call->options.must_follow;
    hst_gap_kind kind = hst_gap_judge(a->instants[HISTORY], last + 1, a->instants[INPUT][0]);
    if (must_follow && (!follows || kind >= GAP_UNSEEN || a->result->is_by_labels))
        return HST_OK;
    a->result->has_history = true;
    char times[2][HST_TEXT_SIZE];
    hst_panel_time(a->panels[INPUT], 0, times[INPUT]);
    hst_panel_time(a->panels[HISTORY], last, times[HISTORY]);
    if (!follows && !a->are_differences)
        return HST_REFUSE(to, hst_about_table(HST_CODE_HISTORY_OVERLAPS),
                          "the history runs to %s; it must end before the first row, at %s",
                          times[HISTORY], times[INPUT]);
    HST_TRY(merge_by_time(a));
    if (must_follow && kind == GAP_LONG)
        return HST_WARN(to, hst_about_table(HST_CODE_HISTORY_ENDS_EARLY),
                        "the history ends at %s and the first row is at %s; the time between is "
                        "taken for a holiday, so the results are off if rows were left out there",
                        times[HISTORY], times[INPUT]);
    if (kind == GAP_FAR_TOO_LONG && last > 0)
        return HST_WARN(
            to, hst_about_table(HST_CODE_HISTORY_ENDS_EARLY),
            "the history ends at %s and the first row is at %s, further on than any step "
            "in the history; that is taken as one step",
            times[HISTORY], times[INPUT]);
    return HST_OK;
}

/* Labels of text place the input if its first is a later one of the history's; else -1. */
static hst_status start_by_labels(const aligner *a, int64_t *start)
{
    const hst_panel *const *panels = a->panels;
    char texts[2][HST_TEXT_SIZE];
    *start = -1;
    if (!panels[INPUT]->info.has_times || !panels[HISTORY]->info.has_times)
        return HST_OK;
    hst_panel_time(panels[INPUT], 0, texts[INPUT]);
    for (int64_t step = panels[HISTORY]->info.steps - 1; step >= 0; step--)
        if (strcmp(texts[INPUT], hst_panel_time(panels[HISTORY], step, texts[HISTORY])) == 0)
            *start = step > 0 && *start == -1 ? step : -2;
    for (int64_t step = 1; *start > 0 && step < hst_min(panels[INPUT]->info.steps,
                                                        panels[HISTORY]->info.steps - *start);
         step++)
        if (strcmp(hst_panel_time(panels[INPUT], step, texts[INPUT]),
                   hst_panel_time(panels[HISTORY], *start + step, texts[HISTORY])) != 0)
            return HST_REFUSE(
                &a->call->to, hst_about_table(HST_CODE_TIMES_DO_NOT_PAIR),
                "it has '%.60s' where the history has '%.60s'; give both the same labels",
                texts[INPUT], texts[HISTORY]);
    a->result->is_by_labels = *start > 0;
    return HST_OK;
}

static hst_status align_by_position(const aligner *a, int64_t *start)
{
    int64_t steps = a->panels[HISTORY]->info.steps;
    *start = steps;
    if (!a->are_differences)
        return HST_OK;
    HST_TRY(start_by_labels(a, start));
    if (*start > 0)
        return HST_OK;
    HST_TRY(hst_start_by_warmup(a->call, a->pairing, start));
    hst_diagnostic about = hst_about(HST_CODE_PLACED_BY_POSITION, -1, -1, (double)*start);
    if (*start == steps)
        return HST_NOTE_THAT(
            &a->call->to, about,
            "with no dates to go by, it is taken to follow the history's last row");
    return HST_NOTE_THAT(
        &a->call->to, about,
        "with no dates to go by, it is taken to start at the history's row %" PRId64, *start + 1);
}

static hst_status align_history(aligner *a, hst_pairing *pairing)
{
    const hst_panel_options *options = &a->call->options;
    hst_alignment *result = a->result;
    int64_t steps = a->panels[HISTORY]->info.steps;
    int64_t start = options->start;
    if (options->has_start && (start < 0 || start > steps))
        return HST_FAIL(a->call->to.error, HST_INVALID,
                        "start is %" PRId64 "; it must be from 0 to the history's length, %" PRId64,
                        start, steps);
    if (!options->has_start && steps > 0 && result->length > 0)
        HST_TRY(read_instants(a));
    result->has_history = !options->must_follow;
    if (a->instants[INPUT])
        HST_TRY(align_by_time(a));
    if (!result->has_history)
        return HST_OK;
    /* Forecasts may be named after their model, but later levels are named as earlier ones. */
    a->call->needs_names = !a->are_differences;
    HST_TRY(hst_pair_with_history(a->call, a->are_differences, pairing));
    if (a->instants[INPUT] || !hst_call_is_on_device(a->call, pairing))
        HST_TRY(hst_call_fetch(a->call));
    if (a->instants[INPUT])
        return HST_OK;
    if (!options->has_start)
        HST_TRY(align_by_position(a, &start));
    result->input.shift = start;
    result->length += start;
    return HST_OK;
}

hst_status hst_align(hst_call *call, const hst_fit *fit, bool are_differences, hst_pairing *pairing,
                     hst_alignment *alignment)
{
    *alignment = (hst_alignment){.length = call->panel->info.steps};
    HST_TRY(hst_pair_with_fit(call, fit, pairing));
    if (call->options.has_start && !call->options.history)
        return HST_FAIL(call->to.error, HST_INVALID,
                        "start is a place in the history, but there is none");
    aligner a = {
        call, pairing, are_differences, {call->panel, call->options.history}, .result = alignment};
    hst_status status = call->options.history ? align_history(&a, pairing) : HST_OK;
    free(a.instants[INPUT]);
    free(a.instants[HISTORY]);
    return status == HST_OK && fit->contents.refit_every
               ? hst_periods_find(call, alignment, pairing)
               : status;
}

void hst_alignment_free(hst_alignment *alignment)
{
    free(alignment->columns);
}
