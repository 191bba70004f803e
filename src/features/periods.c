#include "features/periods.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"

#include <stdlib.h>

/* The reading of a panel's times, or of its index, that its refits go by; or -1. */
static int period_reading(const hst_panel *panel)
{
    unsigned dates = hst_panel_date_readings(panel);
    unsigned readings = dates ? dates : panel->readings;
    return readings && panel->info.steps > 0 ? __builtin_ctz(readings) : -1;
}

/* `*instants` is NULL if the panel has no times that rise. */
static hst_status read_times(const hst_panel *panel, hst_instant **instants, const hst_reporter *to)
{
    int reading = period_reading(panel);
    *instants = NULL;
    if (reading >= 0 && hst_panel_is_ambiguous(panel, hst_panel_date_readings(panel)))
        return hst_panel_refuse_time(panel, HST_CODE_DATE_ORDER_AMBIGUOUS, 0, to);
    return reading < 0 ? HST_OK : hst_panel_instants(panel, reading, instants, to->error);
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

/* The time of a search's last row, in the terms of the panel's own. */
static bool search_end(const hst_fit_contents *fit, int64_t search, const hst_panel *panel,
                       hst_instant *end)
{
    int reading = period_reading(panel);
    int year = FIRST_NEARBY_YEAR;
    const char *until = fit->fitted_until ? fit->fitted_until[search] : NULL;
    return until && reading >= 0 &&
           hst_instant_of_text(until, reading < AS_NUMBER ? 0 : reading, &year, end);
}

/* Whether the fit's table had no times, or only the numbers of its rows, from 0 or 1. */
static bool counts_rows(const hst_fit_contents *fit)
{
    double last = 0;
    const char *until = fit->fitted_until ? fit->fitted_until[0] : NULL;
    return !until || (hst_number_parse(until, &last) &&
                      fabs(last + 0.5 - (double)fit->fitted_rows[0]) <= 0.5);
}

/* A fit that counts rows counts from the history's first, unless an index numbers them from later
 * on, as that of a slice does. */
static int64_t row_number(const hst_call *call, const hst_alignment *alignment, int64_t step)
{
    const hst_panel *panel = call->panel;
    char text[HST_TEXT_SIZE];
    double first = 0;
    double own = 0;
    bool is_numbered = panel->table.is_index &&
                       hst_number_parse(hst_panel_time(panel, 0, text), &first) && first > 1 &&
                       hst_number_parse(hst_panel_time(panel, step, text), &own) &&
                       own == first + (double)step && own < 1e15;
    return is_numbered ? (int64_t)own : hst_placed(&alignment->input, step);
}

hst_status hst_periods_find(const hst_call *call, const hst_alignment *alignment,
                            hst_pairing *pairing)
{
    const hst_fit_contents *fit = &pairing->fit->contents;
    const hst_panel *panel = call->panel;
    int64_t *periods = hst_zeroed(fit->searches + 1, sizeof *periods, "the refits", call->to.error);
    hst_instant *instants = NULL;
    if (!(pairing->periods = periods))
        return HST_OUT_OF_MEMORY;
    if (fit->fitted_until && fit->fitted_until[0])
        HST_TRY(read_times(panel, &instants, &call->to));
    bool is_placed = true;
    for (int64_t i = 0, step = 0; is_placed && i < fit->searches; periods[i++] = step) {
        hst_instant end = {0};
        bool is_dated = instants && search_end(fit, i, panel, &end);
        is_placed = is_dated || counts_rows(fit);
        while (step < panel->info.steps &&
               (is_dated ? hst_instant_compare(instants[step], end) <= 0
                         : row_number(call, alignment, step) < fit->fitted_rows[i]))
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

hst_status hst_periods_check_latest(const hst_call *call, const hst_fit *fit)
{
    const hst_fit_contents *contents = &fit->contents;
    hst_instant end = {0};
    hst_instant *instants = NULL;
    if (!contents->refit_every || !search_end(contents, contents->searches - 1, call->panel, &end))
        return HST_OK;
    HST_TRY(read_times(call->panel, &instants, &call->to));
    bool is_early = instants && hst_instant_compare(instants[call->panel->info.steps - 1], end) < 0;
    free(instants);
    return is_early ? HST_REFUSE(&call->to, hst_about_table(HST_CODE_FIT_NEEDS_TIMES),
                                 "the rows end before the fit's last search, at %.60s, so its "
                                 "orders would look ahead; search only the rows so far",
                                 contents->fitted_until[contents->searches - 1])
                    : HST_OK;
}

int64_t hst_period_start(const hst_call *call, const hst_pairing *pairing,
                         const hst_alignment *alignment, int64_t period)
{
    int64_t steps = call->panel->info.steps;
    int64_t step = pairing->periods ? pairing->periods[period] : period * steps;
    return step < steps ? hst_placed(&alignment->input, step) : alignment->length;
}
