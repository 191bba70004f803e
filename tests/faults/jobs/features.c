/* Jobs for tables, fits and the live filter. */
#include "base/error.h"
#include "base/text.h"
#include "job.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { SERIES = 3, STEPS = 160, ROWS = SERIES * STEPS, WINDOW = 8, PAST = 70 };

static const char *const NAMES[SERIES] = {"AA", "BB", "CC"};
static const char *const OTHER_NAMES[SERIES] = {"cc", "AA", "DD"};
static const hst_fit_order ORDERS[SERIES] = {
    {0.4, .window = WINDOW}, {0.7, .window = WINDOW}, {0.2, .window = WINDOW}};

/* A step that reports to `report`, whose diagnostics are among the results. */
#define REPORTED_STEP(step)                     \
    do {                                        \
        STEP((hst_report_clear(report), step)); \
        keep_report(run, report);               \
    } while (0)

static void keep_report(job_run *run, const hst_report *report)
{
    for (int64_t i = 0; hst_report_get(report, i); i++) {
        const hst_diagnostic *said = hst_report_get(report, i);
        job_keep_text(run, said->name ? said->name : "");
        job_keep_text(run, said->cause);
    }
}

static hst_status keep_fit(job_run *run, const hst_fit *fit)
{
    char *text = NULL;
    STEP(hst_fit_format(fit, &text, &run->error));
    job_keep_text(run, text);
    free(text);
    return HST_OK;
}

typedef struct calendar {
    char dates[STEPS][16];
    const char *texts[STEPS];
} calendar;

static void fill_calendar(calendar *days)
{
    for (int step = 0; step < STEPS; step++) {
        hst_format(days->dates[step], sizeof *days->dates, "2020-%02d-%02d", 1 + step / 28,
                   1 + step % 28);
        days->texts[step] = days->dates[step];
    }
}

static hst_status keep_arranged(job_run *run, const hst_table *table, hst_report *report)
{
    HST_SCOPED(panel) panel = NULL;
    double values[4] = {0};
    hst_array out = hst_array_matrix(values, NULL, HST_F64, 1, 4);
    REPORTED_STEP(hst_panel_create(table, &panel, report, &run->error));
    STEP(hst_panel_gather(panel, &out, &run->error));
    job_keep(run, values, sizeof values);
    STEP(hst_panel_seconds(panel, values, &run->error));
    job_keep(run, values, sizeof values);
    return HST_OK;
}

/* The time is spread over two columns. The rows are newest first, and then in no order. */
hst_status arrange_tables(job_run *run)
{
    double values[] = {1, 2, 3, 4};
    const char *months[] = {"4", "3", "2", "1"};
    const hst_column columns[] = {
        {"year", HST_COLUMN_TEXT, .texts = (const char *[]){"2020", "2020", "2020", "2020"}},
        {"month", HST_COLUMN_TEXT, .texts = months},
        {"price", HST_COLUMN_NUMBER, .data = values}};
    hst_role each[3] = {HST_ROLE_AUTO};
    hst_roles roles = {.size = sizeof roles};
    HST_SCOPED(report) report = NULL;
    STEP(hst_report_create(&report, &run->error));
    STEP(hst_roles_find(columns, 3, 4, each, &roles, &run->error));
    job_keep(run, each, sizeof each);
    hst_table table = {sizeof table, hst_array_matrix(values, NULL, HST_F64, 1, 4),
                       .times = {columns[0], [HST_PART_MONTH] = columns[1]}};
    HST_TRY(keep_arranged(run, &table, report));
    months[2] = "9";
    table.row_order = HST_ROWS_SORT;
    return keep_arranged(run, &table, report);
}

static hst_status save_and_load(job_run *run, const hst_fit *fit, hst_fit **loaded)
{
    char path[64];
    hst_format(path, sizeof path, "fit-%d-%p.json", (int)getpid(), (void *)run);
    STEP(hst_fit_save(fit, path, &run->error));
    STEP(hst_fit_load(path, loaded, &run->error));
    unlink(path);
    return keep_fit(run, *loaded);
}

static hst_status measure_panel(job_run *run, const hst_panel *panel,
                                const hst_panel_options *options)
{
    hst_report *report = options->report;
    const hst_estimate_options how = {sizeof how, .method = HST_ESTIMATOR_AUTO};
    const hst_unitroot_options test = {.size = sizeof test};
    hst_estimate_result estimates[2 * SERIES];
    hst_unitroot_result tests[2 * SERIES];
    REPORTED_STEP(hst_panel_estimate(&how, panel, options, estimates, NULL, 0, NULL, &run->error));
    REPORTED_STEP(hst_panel_unitroot(&test, panel, options, tests, NULL, &run->error));
    for (int i = 0; i < 2 * SERIES; i++) {
        job_keep(run, &estimates[i].d, sizeof estimates[i].d);
        job_keep(run, &tests[i].statistic, sizeof tests[i].statistic);
    }
    return HST_OK;
}

/* The second column is empty, so each call has warnings. */
hst_status walk_long_table(job_run *run)
{
    calendar days;
    const char *dates[ROWS];
    const char *keys[ROWS];
    double values[2][ROWS];
    double features[2][ROWS];
    double levels[2][ROWS];
    fill_calendar(&days);
    job_walk(values[0], ROWS);
    for (int row = 0; row < ROWS; row++) {
        dates[row] = days.texts[row % STEPS];
        keys[row] = NAMES[row / STEPS];
        values[1][row] = NAN;
    }
    hst_table table = {sizeof table, hst_array_matrix(values, NULL, HST_F64, 2, ROWS),
                       (const char *[]){"close", "open"},
                       .times = {{"date", HST_COLUMN_TEXT, .texts = dates}},
                       .keys = {"ticker", HST_COLUMN_TEXT, .texts = keys}};
    HST_SCOPED(report) report = NULL;
    HST_SCOPED(panel) panel = NULL;
    STEP(hst_report_create(&report, &run->error));
    REPORTED_STEP(hst_panel_create(&table, &panel, report, &run->error));
    hst_panel_options options = {sizeof options, run->device, report, .log = true};
    HST_TRY(measure_panel(run, panel, &options));
    for (int every = 0; every <= PAST; every += PAST) {
        const hst_search_options search = {sizeof search, .window = WINDOW, .until = "2020-03-20",
                                           .refit_every = every};
        HST_SCOPED(fit) found = NULL;
        HST_SCOPED(fit) fit = NULL;
        HST_SCOPED(panel) differences = NULL;
        table.values.data = features;
        options.history = NULL;
        REPORTED_STEP(hst_fit_search(&search, panel, &options, NULL, &found, &run->error));
        HST_TRY(save_and_load(run, found, &fit));
        REPORTED_STEP(hst_fit_transform(fit, panel, &options, &table.values, NULL, &run->error));
        job_keep(run, features, sizeof features);

        bool rows[ROWS];
        int64_t warmup = 0;
        REPORTED_STEP(hst_fit_warmup(fit, panel, &options, &warmup, rows, &run->error));
        job_keep(run, rows, sizeof rows);
        STEP(hst_fit_mark_history(fit, panel, rows, &run->error));
        job_keep(run, rows, sizeof rows);

        hst_array out = hst_array_matrix(levels, NULL, HST_F64, 2, ROWS);
        options.history = panel;
        STEP(hst_panel_create(&table, &differences, NULL, &run->error));
        REPORTED_STEP(hst_fit_invert(fit, differences, &options, &out, NULL, &run->error));
        job_keep(run, levels, sizeof levels);
    }
    return HST_OK;
}

/* The values are on the device, under names that are partly the fit's. */
hst_status continue_history(job_run *run)
{
    calendar days;
    double values[ROWS];
    double results[SERIES * PAST];
    fill_calendar(&days);
    job_walk(values, ROWS);
    HST_SCOPED(buffer) buffer = NULL;
    HST_SCOPED(report) report = NULL;
    HST_SCOPED(panel) history = NULL;
    HST_SCOPED(panel) panel = NULL;
    HST_SCOPED(fit) fit = NULL;
    HST_SCOPED(fit) selected = NULL;
    STEP(hst_buffer_create(run->device, sizeof values, NULL, &buffer, &run->error));
    STEP(hst_buffer_write(buffer, 0, values, sizeof values, NULL, &run->error));
    STEP(hst_report_create(&report, &run->error));
    const hst_fit_contents contents = {sizeof contents, SERIES, NAMES, .orders = ORDERS};
    STEP(hst_fit_create(&contents, &fit, &run->error));
    hst_table table = {sizeof table, hst_buffer_matrix(buffer, HST_F64, SERIES, PAST), NAMES,
                       .times = {{"date", HST_COLUMN_TEXT, .texts = days.texts}}};
    STEP(hst_panel_create(&table, &history, NULL, &run->error));
    table.names = OTHER_NAMES;
    table.times[0].texts += PAST;
    STEP(hst_panel_create(&table, &panel, NULL, &run->error));

    hst_array out = hst_array_matrix(results, NULL, HST_F64, SERIES, PAST);
    hst_panel_options options = {sizeof options, run->device, .report = report};
    REPORTED_STEP(hst_fit_select(fit, panel, &options, &selected, &run->error));
    HST_TRY(keep_fit(run, selected));
    REPORTED_STEP(hst_fit_transform(fit, panel, &options, &out, NULL, &run->error));
    job_keep(run, results, sizeof results);
    options.history = history;
    REPORTED_STEP(hst_fit_transform(fit, panel, &options, &out, NULL, &run->error));
    job_keep(run, results, sizeof results);
    REPORTED_STEP(hst_fit_invert(fit, panel, &options, &out, NULL, &run->error));
    job_keep(run, results, sizeof results);

    HST_SCOPED(fit) for_all = NULL;
    const hst_fit_contents one_order = {sizeof one_order, .orders = ORDERS};
    STEP(hst_fit_create(&one_order, &for_all, &run->error));
    options.history_chooses = true;
    REPORTED_STEP(hst_fit_invert(for_all, panel, &options, &out, NULL, &run->error));
    job_keep(run, results, sizeof results);
    return HST_OK;
}

/* One order serves a table that comes in two parts. Each has a series that is too short. */
static hst_status filter_in_parts(job_run *run, const hst_panel_options *options, hst_array in,
                                  hst_array out)
{
    hst_report *report = options->report;
    const hst_fit_contents contents = {sizeof contents, .orders = ORDERS};
    HST_SCOPED(fit) fit = NULL;
    HST_SCOPED(fit_filter) filter = NULL;
    STEP(hst_fit_create(&contents, &fit, &run->error));
    STEP(hst_fit_filter_create(fit, options, HST_F64, SERIES, STEPS, &filter, &run->error));
    for (int step = 1; step < STEPS; step++)
        ((double *)in.data)[step] = NAN;
    hst_report_clear(report);
    for (int next = SERIES; next >= 0; next -= SERIES) {
        STEP(hst_fit_filter_push(filter, &in, &out, &run->error));
        job_keep(run, out.data, ROWS * sizeof(double));
        STEP(hst_fit_filter_next(filter, next, &run->error));
    }
    keep_report(run, report);
    return HST_OK;
}

/* Each series has its own order, so a push that fails for one must be undone for the others. */
hst_status filter_live(job_run *run)
{
    double values[ROWS];
    double results[ROWS] = {0};
    job_walk(values, ROWS);
    HST_SCOPED(report) report = NULL;
    HST_SCOPED(fit) fit = NULL;
    HST_SCOPED(fit_filter) filter = NULL;
    HST_SCOPED(panel) panel = NULL;
    STEP(hst_report_create(&report, &run->error));
    const hst_fit_contents contents = {sizeof contents, SERIES, NAMES, .orders = ORDERS};
    const hst_panel_options options = {sizeof options, run->device, report, .has_missing = true,
                                       .missing = HST_MISSING_SKIP};
    STEP(hst_fit_create(&contents, &fit, &run->error));
    STEP(hst_fit_filter_create(fit, &options, HST_F64, SERIES, 0, &filter, &run->error));
    hst_array in = hst_array_matrix(values, NULL, HST_F64, SERIES, STEPS);
    hst_array out = hst_array_matrix(results, NULL, HST_F64, SERIES, STEPS);
    for (int push = 0; push < 3; push++) {
        in.shape[1] = out.shape[1] = (int[]){1, WINDOW - 2, STEPS}[push];
        STEP(hst_fit_filter_push(filter, &in, &out, &run->error));
        job_keep(run, results, sizeof results);
    }
    double state[SERIES * WINDOW];
    int64_t counts[SERIES];
    hst_array recent = hst_array_matrix(state, NULL, HST_F64, SERIES, WINDOW);
    STEP(hst_fit_filter_save(filter, &recent, counts, &run->error));
    STEP(hst_fit_filter_restore(filter, &recent, counts, &run->error));
    job_keep(run, counts, sizeof counts);
    const hst_table table = {sizeof table, in, .names = OTHER_NAMES};
    STEP(hst_panel_create(&table, &panel, NULL, &run->error));
    REPORTED_STEP(hst_fit_filter_push_panel(filter, panel, &out, &run->error));
    job_keep(run, results, sizeof results);
    return filter_in_parts(run, &options, in, out);
}
