#include "features/alignment.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "features/warmup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum { INPUT, HISTORY };

/* A gap this many times the history's longest is more than a holiday. */
#define GAP_RATIO 1.5

typedef struct aligner {
    hst_call *call;
    const hst_pairing *pairing;
    bool are_differences;
    const hst_panel *panels[2];
    hst_instant *instants[2]; /* both or neither */
    hst_alignment *result;
} aligner;

/* Whether the readings disagree on the first date or the last. */
static bool is_ambiguous(const hst_panel *panel, unsigned readings)
{
    for (int reading = 0; reading < FIELD_ORDERS; reading++) {
        for (int end = 0; end < 2 && readings >> reading & 1; end++) {
            int64_t row = hst_panel_row(panel, -1, end * (panel->info.steps - 1));
            int years[] = {FIRST_NEARBY_YEAR, FIRST_NEARBY_YEAR};
            hst_instant first;
            hst_instant other;
            if (hst_column_instant(&panel->times, row, __builtin_ctz(readings), &years[0],
                                   &first) &&
                hst_column_instant(&panel->times, row, reading, &years[1], &other) &&
                hst_instant_compare(first, other) != 0)
                return true;
        }
    }
    return false;
}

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
        if (!shared && is_ambiguous(a->panels[i], readings[i]))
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

static double max_gap(const hst_instant *instants, int64_t steps)
{
    double longest = 0;
    for (int64_t step = 1; step < steps; step++)
        longest = fmax(longest, hst_instants_apart(instants[step], instants[step - 1]));
    return GAP_RATIO * longest;
}

/* Nothing can tell a long holiday from rows that are lost, so that is only a warning. The rows of a
 * long table's last time may be split between the two. */
static hst_status align_by_time(const aligner *a)
{
    const hst_reporter *to = &a->call->to;
    int64_t last = a->panels[HISTORY]->info.steps - 1;
    double gap = hst_instants_apart(a->instants[INPUT][0], a->instants[HISTORY][last]);
    bool follows = gap > 0 || (gap == 0 && a->panels[INPUT]->info.is_split);
    double limit = a->call->options.max_gap;
    if (limit > 0) {
        a->result->has_history = follows && gap <= limit && !a->result->is_by_labels;
        return a->result->has_history ? merge_by_time(a) : HST_OK;
    }
    char times[2][HST_TEXT_SIZE];
    hst_panel_time(a->panels[INPUT], 0, times[INPUT]);
    hst_panel_time(a->panels[HISTORY], last, times[HISTORY]);
    if (!follows && !a->are_differences)
        return HST_REFUSE(to, hst_about_table(HST_CODE_HISTORY_OVERLAPS),
                          "the history runs to %s; it must end before the first row, at %s",
                          times[HISTORY], times[INPUT]);
    HST_TRY(merge_by_time(a));
    limit = max_gap(a->instants[HISTORY], last + 1);
    if (limit > 0 && gap > limit)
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
    *start = hst_start_by_warmup(a->call, a->pairing);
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
    result->has_history = options->max_gap == 0;
    if (a->instants[INPUT])
        HST_TRY(align_by_time(a));
    if (!result->has_history)
        return HST_OK;
    HST_TRY(hst_call_fetch(a->call));
    HST_TRY(hst_pair_with_history(a->call, a->are_differences, pairing));
    if (a->instants[INPUT])
        return HST_OK;
    if (!options->has_start)
        HST_TRY(align_by_position(a, &start));
    result->input.shift = start;
    result->length += start;
    return HST_OK;
}

/* The reading of a panel's times that its refits go by, or -1. */
static int period_reading(const hst_panel *panel)
{
    unsigned dates = hst_panel_date_readings(panel);
    unsigned readings = dates ? dates : panel->table.is_index ? 0 : panel->readings;
    return readings && panel->info.steps > 0 ? __builtin_ctz(readings) : -1;
}

hst_status hst_period_ends(const hst_panel *panel, const int64_t *steps, int64_t count,
                           char (**texts)[HST_TEXT_SIZE], hst_error *error)
{
    int reading = period_reading(panel);
    hst_instant *instants = NULL;
    if (reading >= 0)
        HST_TRY(hst_panel_instants(panel, reading, &instants, error));
    bool is_dated = instants;
    *texts = is_dated ? hst_zeroed(count, sizeof **texts, "the refits", error) : NULL;
    for (int64_t i = 0; *texts && i < count; i++)
        if (reading < AS_NUMBER)
            hst_instant_format(instants[steps[i] - 1], (*texts)[i]);
        else
            hst_panel_time(panel, steps[i] - 1, (*texts)[i]);
    free(instants);
    return is_dated && !*texts ? HST_OUT_OF_MEMORY : HST_OK;
}

/* A fit from a table without dates goes by its count of steps, from the history's first. */
static hst_status find_periods(const hst_call *call, const hst_alignment *alignment,
                               hst_pairing *pairing)
{
    const hst_fit_contents *fit = &pairing->fit->contents;
    const hst_panel *panel = call->panel;
    int64_t *periods = hst_zeroed(fit->searches + 1, sizeof *periods, "the refits", call->to.error);
    int reading = period_reading(panel);
    bool is_dated = fit->fitted_until && fit->fitted_until[0];
    hst_instant *instants = NULL;
    if (!(pairing->periods = periods))
        return HST_OUT_OF_MEMORY;
    if (is_dated && reading >= 0 && is_ambiguous(panel, hst_panel_date_readings(panel)))
        return hst_panel_refuse_time(panel, HST_CODE_DATE_ORDER_AMBIGUOUS, 0, &call->to);
    if (is_dated && reading >= 0)
        HST_TRY(hst_panel_instants(panel, reading, &instants, call->to.error));
    bool is_placed = instants || !is_dated;
    for (int64_t i = 0, step = 0; is_placed && i < fit->searches; periods[i++] = step) {
        hst_instant end = {0};
        int year = FIRST_NEARBY_YEAR;
        is_placed =
            !is_dated || (fit->fitted_until[i] &&
                          hst_instant_of_text(fit->fitted_until[i],
                                              reading < AS_NUMBER ? 0 : reading, &year, &end));
        while (step < panel->info.steps &&
               (is_dated ? hst_instant_compare(instants[step], end) <= 0
                         : hst_placed(&alignment->input, step) < fit->fitted_rows[i]))
            step++;
    }
    periods[fit->searches] = panel->info.steps;
    free(instants);
    return is_placed ? HST_OK
                     : HST_REFUSE(&call->to, hst_about_table(HST_CODE_FIT_NEEDS_TIMES),
                                  "the fit's orders change with times such as %.60s, so the rows "
                                  "need such times too",
                                  fit->fitted_until[0]);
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
    return status == HST_OK && fit->contents.refit_every ? find_periods(call, alignment, pairing)
                                                         : status;
}

void hst_alignment_free(hst_alignment *alignment)
{
    free(alignment->columns);
}

int64_t hst_period_start(const hst_call *call, const hst_pairing *pairing,
                         const hst_alignment *alignment, int64_t period)
{
    int64_t steps = call->panel->info.steps;
    int64_t step = pairing->periods ? pairing->periods[period] : period * steps;
    return step < steps ? hst_placed(&alignment->input, step) : alignment->length;
}

hst_status hst_panel_max_gap(const hst_panel *panel, double *gap, hst_error *error)
{
    int reading = period_reading(panel);
    hst_instant *instants = NULL;
    if (reading >= 0)
        HST_TRY(hst_panel_instants(panel, reading, &instants, error));
    *gap = instants ? max_gap(instants, panel->info.steps) : 0;
    free(instants);
    return HST_OK;
}
