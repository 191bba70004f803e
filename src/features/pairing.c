#include "features/pairing.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "base/size.h"
#include "features/names.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdlib.h>

/* Other names for the same series, which are used if they pair more of them. */
static hst_status try_aliases(const hst_names *aliases, const hst_names *theirs, int64_t repeats,
                              int64_t *partners, int64_t *paired, hst_error *error)
{
    int64_t *others = hst_zeroed(aliases->count, sizeof *others, "the series", error);
    int64_t count = 0;
    hst_status status =
        others ? hst_names_pair(aliases, theirs, others, &count, error) : HST_OUT_OF_MEMORY;
    if (status == HST_OK && count * repeats > *paired) {
        for (int64_t series = 0; series < aliases->count * repeats; series++)
            partners[series] = others[series / repeats];
        *paired = count * repeats;
    }
    free(others);
    return status;
}

/* By name, or else by `aliases`, one for each `repeats` series. If the counts agree they go by
 * position instead where one side has no names of its own, or there is only one series. */
static hst_status pair(const hst_call *call, hst_names ours, const hst_names *theirs,
                       const hst_names *aliases, int64_t repeats, const char *whose,
                       int64_t **result)
{
    hst_error *error = call->to.error;
    int64_t *partners = *result = hst_zeroed(ours.count, sizeof *partners, "the series", error);
    int64_t paired = 0;
    int made_up = hst_names_are_made_up(&ours) + hst_names_are_made_up(theirs);
    if (!partners)
        return HST_OUT_OF_MEMORY;
    for (int64_t series = 0; series < ours.count; series++)
        partners[series] = -1;
    /* A frame whose columns are 0, 1, 2 has no names, but one with them in another order has. */
    if (!ours.texts != !theirs->texts && hst_names_pair_by_number(&ours, theirs, partners))
        return HST_OK;
    if (!ours.texts && ours.count != theirs->count && !(aliases && aliases->texts))
        return HST_FAIL(error, HST_INVALID,
                        "the %s has %" PRId64 " series, but there are %" PRId64 " here", whose,
                        theirs->count, ours.count);
    if (made_up != 1 && (ours.texts || theirs->texts))
        HST_TRY(hst_names_pair(&ours, theirs, partners, &paired, error));
    int64_t by_own_names = paired;
    if (paired < ours.count && aliases && !hst_names_are_made_up(aliases))
        HST_TRY(try_aliases(aliases, theirs, repeats, partners, &paired, error));
    bool are_both_named = made_up == 0;
    if (paired == ours.count || paired > by_own_names || ours.count != theirs->count ||
        (are_both_named && (ours.count > 1 || call->needs_names ||
                            ours.texts == hst_names_by_key(call->panel).texts)))
        return HST_OK;
    for (int64_t series = 0; series < ours.count; series++)
        partners[series] = series;
    char name[HST_TEXT_SIZE];
    return are_both_named
               ? HST_NOTE_THAT(&call->to, hst_about(HST_CODE_PAIRED_BY_POSITION, 0, -1, NAN),
                               "it is taken for the %s's '%.100s'", whose,
                               hst_names_get(theirs, 0, name))
               : HST_OK;
}

static hst_status refuse_unpaired(const hst_call *call, hst_code code, const hst_name_list *lacking,
                                  const hst_names *theirs, const char *whose)
{
    hst_name_list present = {0};
    char name[HST_TEXT_SIZE];
    for (int64_t i = 0; i < hst_min(theirs->count, HST_NAMES_LISTED + 1); i++)
        hst_name_list_add(&present, hst_names_get(theirs, i, name));
    return HST_REFUSE(&call->to, hst_about_table(code), "the %s has no column for %s; it has %s",
                      whose, lacking->text, present.text);
}

/* A panel may have more series than the fit, or fewer, but not without a word. */
static hst_status report_unpaired(const hst_call *call, const hst_pairing *pairing,
                                  const hst_names *fitted, bool *is_used)
{
    int64_t count = call->panel->info.series;
    hst_name_list unfitted = {0};
    hst_name_list unordered = {0};
    char name[HST_TEXT_SIZE];
    for (int64_t series = 0; series < count; series++) {
        int64_t index = pairing->in_fit[series];
        if (index >= 0)
            is_used[index] = true;
        if (!hst_paired_order(pairing, series))
            hst_name_list_add(index < 0 ? &unfitted : &unordered,
                              hst_panel_name(call->panel, series, name));
    }
    if (unfitted.count > 0 && (unfitted.count == count || call->options.needs_all))
        return refuse_unpaired(call, HST_CODE_NOT_IN_FIT, &unfitted, fitted, "fit");
    if (count > 0 && unfitted.count + unordered.count == count)
        return HST_REFUSE(&call->to, hst_about_table(HST_CODE_NO_ORDER_IN_FIT),
                          "the fit has no order for %s", unordered.text);
    for (int64_t series = 0; unfitted.count + unordered.count > 0 && series < count; series++)
        if (pairing->in_fit[series] < 0)
            HST_TRY(HST_WARN(&call->to, hst_about(HST_CODE_NOT_IN_FIT, series, -1, NAN),
                             "not in the fit, and so without results"));
        else if (!hst_paired_order(pairing, series))
            HST_TRY(HST_WARN(&call->to, hst_about(HST_CODE_NO_ORDER_IN_FIT, series, -1, NAN),
                             "left empty, as the fit has no order for it"));
    for (int64_t index = 0; !call->options.needs_all && index < fitted->count; index++) {
        hst_diagnostic about = hst_about_table(HST_CODE_NOT_IN_TABLE);
        if (is_used[index])
            continue;
        about.name = hst_names_get(fitted, index, name);
        HST_TRY(HST_NOTE_THAT(&call->to, about, "in the fit, but not here"));
    }
    return HST_OK;
}

hst_status hst_pair_with_fit(const hst_call *call, const hst_fit *fit, hst_pairing *pairing)
{
    const hst_panel *panel = call->panel;
    const hst_names fitted = {fit->contents.series, fit->contents.names, NULL};
    /* The orders of a long table may go by its columns, for all of their keys. */
    const hst_names columns = {panel->info.series / panel->info.keys, panel->table.names, NULL};
    *pairing = (hst_pairing){fit, NULL, NULL, NULL};
    if (fitted.count == 0)
        return HST_OK;
    /* And those of a table with one key, by that. */
    const hst_names aliases = panel->info.is_split ? columns : hst_names_by_key(panel);
    HST_TRY(pair(call, hst_names_of_panel(panel), &fitted, panel->names ? &aliases : NULL,
                 panel->info.keys, "fit", &pairing->in_fit));
    bool *is_used = hst_zeroed(fitted.count, sizeof *is_used, "the series", call->to.error);
    hst_status status =
        is_used ? report_unpaired(call, pairing, &fitted, is_used) : HST_OUT_OF_MEMORY;
    free(is_used);
    return status;
}

/* Forecasts are often named by the model that made them, or not at all, while the fit has the names
 * of the prices. */
static hst_status pair_history(const hst_call *call, hst_names ours, const hst_names *theirs,
                               hst_pairing *pairing)
{
    const char *const *fitted = pairing->fit->contents.names;
    int64_t count = fitted && !call->panel->names ? call->panel->info.series : 0;
    const char **names = hst_zeroed(count, sizeof *names, "the series", call->to.error);
    for (int64_t series = 0; names && series < count; series++)
        names[series] = pairing->in_fit[series] < 0 ? "" : fitted[pairing->in_fit[series]];
    hst_status status =
        names ? pair(call, ours, theirs, count ? &(hst_names){count, names, NULL} : NULL, 1,
                     "history", &pairing->in_history)
              : HST_OUT_OF_MEMORY;
    free(names);
    return status;
}

hst_status hst_pair_with_history(const hst_call *call, bool is_needed, hst_pairing *pairing)
{
    const hst_panel *history = call->options.history;
    int64_t count = call->panel->info.series;
    /* One ticker must not go on from another's prices, though both columns are named close. */
    bool are_keyed = call->panel->names && history->names;
    hst_names (*names_of)(const hst_panel *) = are_keyed ? hst_names_by_key : hst_names_of_panel;
    const hst_names theirs = names_of(history);
    HST_TRY(pair_history(call, names_of(call->panel), &theirs, pairing));
    hst_name_list lacking = {0};
    int64_t paired = 0;
    char name[HST_TEXT_SIZE];
    for (int64_t series = 0; series < count; series++) {
        paired += hst_paired_order(pairing, series) && pairing->in_history[series] >= 0;
        if (hst_paired_order(pairing, series) && pairing->in_history[series] < 0)
            hst_name_list_add(&lacking, hst_panel_name(call->panel, series, name));
    }
    bool may_lack = are_keyed || call->panel->info.is_split || call->options.history_chooses;
    if (lacking.count == 0 || (may_lack && !is_needed))
        return HST_OK;
    if (paired == 0 || !may_lack)
        return refuse_unpaired(call, HST_CODE_NOT_IN_HISTORY, &lacking, &theirs, "history");
    if (!pairing->in_fit &&
        !(pairing->in_fit = hst_zeroed(count, sizeof(int64_t), "the series", call->to.error)))
        return HST_OUT_OF_MEMORY;
    for (int64_t series = 0; series < count; series++) {
        if (!hst_paired_order(pairing, series) || pairing->in_history[series] >= 0)
            continue;
        pairing->in_fit[series] = -1;
        HST_TRY(hst_diagnose(&call->to, call->options.history_chooses ? HST_NOTE : HST_WARNING,
                             hst_about(HST_CODE_NOT_IN_HISTORY, series, -1, NAN),
                             "not in the history, and so without results"));
    }
    return HST_OK;
}

void hst_pairing_free(hst_pairing *pairing)
{
    free(pairing->periods);
    free(pairing->in_history);
    free(pairing->in_fit);
}

const hst_fit_order *hst_paired_order(const hst_pairing *pairing, int64_t series)
{
    for (int64_t period = pairing->fit->periods - 1; period >= 0; period--)
        if (hst_paired_plan(pairing, series, period) >= 0)
            return pairing->fit->planned[hst_paired_plan(pairing, series, period)];
    return NULL;
}

int64_t hst_paired_run(const hst_pairing *pairing, int64_t first, int64_t count)
{
    int64_t run = pairing->in_fit || pairing->periods ? 1 : count;
    while (!pairing->periods && run < count &&
           hst_paired_plan(pairing, first + run, 0) == hst_paired_plan(pairing, first, 0))
        run++;
    return run;
}

void hst_paired_read_history(const hst_call *call, const hst_pairing *pairing, int64_t first,
                             const hst_placement *placement, const hst_array *block)
{
    for (int64_t i = 0; pairing->in_history && i < block->shape[0]; i++) {
        hst_array row = hst_rows_slice(block, i, 1);
        if (pairing->in_history[first + i] >= 0)
            hst_panel_read(call->options.history, &call->history, pairing->in_history[first + i],
                           placement, &row);
    }
}

static hst_status select_orders(const hst_call *call, const hst_pairing *pairing,
                                hst_fit **selected)
{
    hst_fit_contents contents = pairing->fit->contents;
    int64_t periods = pairing->fit->periods;
    int64_t count = (contents.series = call->panel->info.series) * periods;
    hst_error *error = call->to.error;
    hst_fit_order *orders = hst_zeroed(count, sizeof *orders, "a fit", error);
    hst_order_result *findings =
        hst_zeroed(contents.findings ? count : 0, sizeof *findings, "a fit", error);
    for (int64_t i = 0; orders && findings && i < count; i++) {
        int64_t index = pairing->in_fit ? pairing->in_fit[i / periods] : 0;
        int64_t from = index * periods + i % periods;
        orders[i] = index < 0 ? (hst_fit_order){.d = NAN} : contents.orders[from];
        if (contents.findings)
            findings[i] = index < 0 ? (hst_order_result){HST_SERIES_NO_VALUES, .d = NAN}
                                    : contents.findings[from];
    }
    contents.orders = orders;
    contents.findings = contents.findings ? findings : NULL;
    contents.names = hst_names_of_panel(call->panel).texts;
    contents.has_missing = true;
    contents.missing = call->options.missing;
    hst_status status =
        orders && findings ? hst_fit_create(&contents, selected, error) : HST_OUT_OF_MEMORY;
    free(findings);
    free(orders);
    return status;
}

hst_status hst_fit_select(const hst_fit *fit, const hst_panel *panel,
                          const hst_panel_options *options, hst_fit **selected, hst_error *error)
{
    if (!fit || !panel || !selected)
        return HST_FAIL_NULL(error, "the fit, the panel or the place for the new fit");
    *selected = NULL;
    hst_call call;
    hst_pairing pairing;
    HST_TRY(hst_call_open(&call, fit, panel, options, NULL, NULL, error));
    hst_status status = hst_pair_with_fit(&call, fit, &pairing);
    if (status == HST_OK)
        status = select_orders(&call, &pairing, selected);
    hst_pairing_free(&pairing);
    return hst_call_close(&call, status);
}
