/* Finds each series' least stationary order: once, or walking forward. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/text.h"
#include "features/measure.h"
#include "features/names.h"
#include "features/periods.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MIN_REFIT_WINDOW = 50, MAX_REFIT_WINDOW = 500 };

typedef struct searching {
    hst_search_options options;
    hst_call call;
    hst_order_plan *plan;
    int64_t searches;
    int64_t *steps;             /* that each search sees */
    hst_order_result *findings; /* as a fit has them */
    hst_order_result *latest;   /* of one search, for each series */
    hst_fit_order *orders;
    const char **until;
    char (*times)[HST_TEXT_SIZE];
    char preface[HST_TEXT_SIZE];
} searching;

static hst_status search_rows(void *context, int64_t first, const hst_array *rows,
                              hst_stream *stream, hst_error *error)
{
    const searching *s = context;
    int64_t count = rows->shape[0];
    for (int64_t search = 0; search < s->searches; search++) {
        bool has_curves = s->options.curves && search == s->searches - 1;
        int64_t drawn = has_curves ? hst_max(0, hst_min(s->options.curve_count - first, count)) : 0;
        hst_array seen = hst_matrix_columns(rows, 0, hst_min(s->steps[search], rows->shape[1]));
        hst_array some = hst_rows_slice(&seen, 0, drawn);
        hst_array rest = hst_rows_slice(&seen, drawn, count);
        double done = ((double)first + (double)(count * search) / (double)s->searches) /
                      (double)s->call.panel->info.series;
        if (search > 0)
            HST_TRY(hst_call_progress(&s->call, done, error));
        if (drawn > 0)
            HST_TRY(hst_order_plan_run(s->plan, &some, s->latest, s->options.curves + first, stream,
                                       error));
        if (drawn < count)
            HST_TRY(hst_order_plan_run(s->plan, &rest, s->latest + drawn, NULL, stream, error));
        for (int64_t i = 0; i < count; i++)
            s->findings[(first + i) * s->searches + search] = s->latest[i];
    }
    return HST_OK;
}

/* Neither the searches' steps nor their window depend on how many steps follow. */
static hst_status plan_searches(searching *s)
{
    const hst_panel *panel = s->call.panel;
    hst_search_options *options = &s->options;
    hst_error *error = s->call.to.error;
    int64_t every = options->refit_every;
    int64_t first = every ? every : panel->info.steps;
    if (every < 0 || (options->has_fallback && !isfinite(options->fallback)))
        return HST_FAIL(error, HST_INVALID, "refit_every is negative, or fallback is not finite");
    if (options->until)
        HST_TRY(hst_panel_steps_until(panel, options->until, &first, &s->call.to));
    if (first > panel->info.steps)
        return HST_FAIL(error, HST_INVALID,
                        "the first search would be after %" PRId64
                        " rows, and there are only %" PRId64,
                        first, panel->info.steps);
    if (every && options->window == 0)
        options->window = hst_max(MIN_REFIT_WINDOW, hst_min(first / 4, MAX_REFIT_WINDOW));
    s->searches = every ? 1 + (panel->info.steps - first) / every : 1;
    int64_t count = 0;
    if (!hst_checked_multiply(s->searches, panel->info.series, &count))
        return HST_FAIL_MEMORY(error, "the orders");
    s->steps = hst_zeroed(s->searches, sizeof *s->steps, "the orders", error);
    s->until = hst_zeroed(s->searches, sizeof *s->until, "the orders", error);
    s->findings = hst_zeroed(count, sizeof *s->findings, "the orders", error);
    s->orders = hst_zeroed(count, sizeof *s->orders, "the orders", error);
    s->latest = hst_zeroed(panel->info.series, sizeof *s->latest, "the orders", error);
    if (!s->steps || !s->until || !s->findings || !s->orders || !s->latest)
        return HST_OUT_OF_MEMORY;
    for (int64_t search = 0; search < s->searches; search++)
        s->steps[search] = first + search * every;
    const hst_order_options order = {sizeof order, options->criterion,
                                     s->call.options.missing != HST_MISSING_PROPAGATE,
                                     s->call.options.log, options->window};
    return hst_order_plan_create(s->call.options.device, &order, &s->plan, error);
}

static hst_fit_order order_of(const searching *s, const hst_order_result *found)
{
    double d = s->options.fallback;
    if (found->status == HST_SERIES_OK || !s->options.has_fallback)
        return (hst_fit_order){found->status == HST_SERIES_OK ? found->d : NAN,
                               .window = found->window, .whole_first = found->whole_first};
    /* An integer order needs no more weights than its own, and so no long warm-up. */
    return (hst_fit_order){d, .window = d == floor(d) ? 0 : s->options.window,
                           .whole_first = d > 1};
}

/* Before a series has enough values a walk has no order for it, which is no news. So it is judged
 * by its first failure after an order, or else by its last search. */
static hst_status judge(searching *s, int64_t series)
{
    const hst_order_result *found = s->findings + series * s->searches;
    int64_t search = 0;
    while (search < s->searches - 1 && found[search].status != HST_SERIES_OK)
        search++;
    bool has_order = found[search].status == HST_SERIES_OK;
    while (search < s->searches - 1 && found[search].status == HST_SERIES_OK)
        search++;
    HST_TRY(hst_call_judge(&s->call, series, s->steps[search], found[search].status,
                           ", as under 50 rows are left after the window", HST_NO_NOISE));
    s->call.verdict.tried += has_order || s->options.has_fallback;
    if (s->call.options.needs_all && s->call.verdict.failed > 0)
        return HST_REFUSE(&s->call.to, s->call.verdict.best, "%s", s->call.verdict.cause);
    if (!found[search].memory_warning)
        return HST_OK;
    return HST_WARN(&s->call.to,
                    hst_about(HST_CODE_MEMORY_REMAINS, series, -1, found[search].memory),
                    "ADF passes, but the estimated memory is still 1/2 or more, so the result may "
                    "not be stationary");
}

static hst_status run(searching *s, hst_fit **fit)
{
    hst_call *call = &s->call;
    const hst_panel *panel = call->panel;
    if (panel->info.series == 0)
        return HST_FAIL(call->to.error, HST_INVALID, "there are no series to search");
    HST_TRY(plan_searches(s));
    int64_t steps = s->steps[s->searches - 1];
    HST_TRY(
        hst_call_measure(call, steps, s->options.until || s->options.refit_every, search_rows, s));
    hst_format(s->preface, sizeof s->preface,
               "no order, so d is the fallback, %g: ", s->options.fallback);
    call->preface = s->options.has_fallback ? s->preface : "no order: ";
    for (int64_t series = 0; series < panel->info.series; series++)
        HST_TRY(judge(s, series));
    HST_TRY(hst_call_conclude(call));
    for (int64_t i = 0; i < panel->info.series * s->searches; i++)
        s->orders[i] = order_of(s, &s->findings[i]);
    char last[HST_TEXT_SIZE];
    if (s->options.refit_every)
        HST_TRY(hst_period_ends(panel, s->steps, s->searches, &s->times, call->to.error));
    else if (panel->info.has_times && steps > 0)
        s->until[0] = hst_panel_time(panel, steps - 1, last);
    for (int64_t search = 0; s->times && search < s->searches; search++)
        s->until[search] = s->times[search];
    const hst_fit_contents contents = {
        .size = sizeof contents,
        .series = panel->info.series,
        .names = hst_names_of_panel(panel).texts,
        .orders = s->orders,
        .log = call->options.log,
        .has_missing = true,
        .missing = call->options.missing,
        .searches = s->searches,
        .refit_every = s->options.refit_every,
        .criterion = s->options.criterion,
        .findings = s->findings,
        .fitted_until = s->until,
        .fitted_rows = s->steps,
    };
    return hst_fit_create(&contents, fit, call->to.error);
}

hst_status hst_fit_search(const hst_search_options *search, const hst_panel *panel,
                          const hst_panel_options *options, hst_stream *stream, hst_fit **fit,
                          hst_error *error)
{
    if (!panel || !fit)
        return HST_FAIL_NULL(error, "the panel or the place for the fit");
    *fit = NULL;
    searching s = {0};
    if (search)
        HST_TRY(
            hst_options_read(search, &s.options, sizeof s.options, "hst_search_options", error));
    if (!s.options.has_criterion)
        s.options.criterion = HST_CRITERION_ADF_MEMORY;
    HST_TRY(hst_call_open(&s.call, NULL, panel, options, NULL, stream, error));
    hst_status status = run(&s, fit);
    hst_order_plan_free(s.plan);
    free(s.times);
    free(s.latest);
    free(s.orders);
    free(s.findings);
    free(s.until);
    free(s.steps);
    return hst_call_close(&s.call, status);
}
