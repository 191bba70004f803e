#include "base/error.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/size.h"
#include "commands/commands.h"
#include "csv/write.h"
#include "io/dataset.h"
#include "support/arguments.h"
#include "support/compute.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const test_names[] = {[HST_UNITROOT_ADF] = "adf", [HST_UNITROOT_KPSS] = "kpss"};
static const char *const fields[] = {"column", "test", "statistic", "p_value",
                                     "lags",   "nobs", "status"};

typedef struct unitroot_command {
    int test;
    int regression; /* among n, c and ct */
    const char *lags;
    bool as_json;
    compute where;
    hst_unitroot_options options;
    dataset data;
    hst_unitroot_result *results;
} unitroot_command;

static hst_status read_lags(const char *text, hst_unitroot_options *options, hst_error *error)
{
    static const char *const spec[] = {
        [HST_LAGS_AIC] = "aic", [HST_LAGS_BIC] = "bic", [HST_LAGS_TSTAT] = "tstat"};
    for (int rule = HST_LAGS_AIC; rule <= HST_LAGS_TSTAT; rule++) {
        if (strcmp(text, spec[rule]) == 0) {
            options->lag_rule = (hst_lag_rule)rule;
            return HST_OK;
        }
    }
    uint64_t lags = 0;
    if (!integer_parse(text, &lags) || lags > INT64_MAX)
        return HST_FAIL(error, HST_INVALID,
                        "--lags is '%s'; it must be a whole number from 0, aic, bic or tstat",
                        text);
    options->lag_rule = HST_LAGS_FIXED;
    options->lags = (int64_t)lags;
    return HST_OK;
}

static hst_status choose_options(unitroot_command *run, hst_error *error)
{
    static const hst_regression regressions[] = {HST_REGRESSION_NONE, HST_REGRESSION_CONSTANT,
                                                 HST_REGRESSION_TREND};
    run->options = (hst_unitroot_options){
        .size = sizeof run->options,
        .test = (hst_unitroot_test)run->test,
        .regression = regressions[run->regression],
    };
    if (run->lags)
        HST_TRY(read_lags(run->lags, &run->options, error));
    /* A call with no series checks the options before the file is read. */
    hst_array nothing = hst_array_matrix(NULL, NULL, HST_F64, 0, 0);
    return hst_unitroot_run(&run->options, &nothing, NULL, error);
}

static hst_status test_series(unitroot_command *run, hst_error *error)
{
    const dataset *data = &run->data;
    run->results = hst_zeroed(data->series_count, sizeof *run->results, "the results", error);
    if (!run->results)
        return HST_OUT_OF_MEMORY;
    hst_status status = hst_panel_unitroot(&run->options, data->from.panel, &data->options,
                                           run->results, NULL, error);
    return dataset_tell(data, &run->where, test_names[run->test],
                        run->options.lags > 0 ? "lower --lags" : NULL, status, error);
}

/* The fields from "statistic" to "nobs". */
static void numbers_of(const hst_unitroot_result *result, double numbers[4])
{
    bool is_tested = result->status == HST_SERIES_OK;
    numbers[0] = result->statistic;
    numbers[1] = result->p_value;
    numbers[2] = is_tested ? (double)result->lags : NAN;
    numbers[3] = is_tested ? (double)result->nobs : NAN;
}

static void print_json(const unitroot_command *run)
{
    hst_json out = {.file = stdout};
    hst_json_open(&out, NULL, '[');
    for (int64_t series = 0; series < run->data.series_count; series++) {
        char text[SOURCE_TEXT_SIZE];
        double numbers[4];
        numbers_of(&run->results[series], numbers);
        const char *const *field = fields;
        hst_json_open(&out, NULL, '{');
        hst_json_text(&out, *field++, source_series_name(&run->data.from, series, text));
        hst_json_text(&out, *field++, test_names[run->test]);
        for (size_t i = 0; i < HST_COUNT(numbers); i++)
            hst_json_number(&out, *field++, numbers[i]);
        hst_json_text(&out, *field, hst_series_status_name(run->results[series].status));
        hst_json_close(&out, '}');
    }
    hst_json_close(&out, ']');
}

static hst_status put_rows(const void *context, csv_writer *writer)
{
    const unitroot_command *run = context;
    for (size_t i = 0; i < HST_COUNT(fields); i++)
        csv_put_text(writer, fields[i]);
    HST_TRY(csv_end_row(writer));
    for (int64_t series = 0; series < run->data.series_count; series++) {
        char text[SOURCE_TEXT_SIZE];
        double numbers[4];
        numbers_of(&run->results[series], numbers);
        csv_put_text(writer, source_series_name(&run->data.from, series, text));
        csv_put_text(writer, test_names[run->test]);
        for (size_t i = 0; i < HST_COUNT(numbers); i++)
            csv_put_number(writer, numbers[i], HST_F64);
        csv_put_text(writer, hst_series_status_name(run->results[series].status));
        HST_TRY(csv_end_row(writer));
    }
    return HST_OK;
}

static hst_status test_file(unitroot_command *run, const word_list *operands, hst_error *error)
{
    if (operands->count == 0)
        return HST_FAIL(error, HST_INVALID, "give the file to test, or - for standard input");
    HST_TRY(choose_options(run, error));
    HST_TRY(compute_open_cpu(&run->where, "unitroot", error));
    HST_TRY(dataset_load(&run->data, operands->words[0], &run->where, error));
    HST_TRY(test_series(run, error));
    if (!run->as_json)
        return csv_print(put_rows, run, error);
    print_json(run);
    return HST_OK;
}

hst_status command_unitroot(char **argv, hst_error *error)
{
    unitroot_command run = {.regression = 1};
    const flag flags[] = {
        {"--test", "adf|kpss", "adf (default) supposes a unit root, and kpss stationarity",
         .choice = &run.test},
        {"--regression", "n|c|ct", "no terms (adf only), a constant (default), or a trend too",
         .choice = &run.regression},
        {"--lags", "N|aic|bic|tstat", "a number, or adf's rule (default: aic; kpss has its own)",
         .text = &run.lags},
        {"--json", NULL, "print JSON, not CSV", .given = &run.as_json},
        DATASET_FLAGS(&run.data),
        COMPUTE_FLAGS(&run.where),
    };
    const option_spec spec = {
        .command = "unitroot",
        .usage = "FILE [FLAGS]",
        .description =
            "Tests each series in a CSV or NPY file. A small p-value is evidence against\n"
            "a unit root in adf, and against stationarity in kpss.",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = 1,
    };
    word_list operands = {0};
    bool helped = false;
    compute_start(&run.where);
    hst_status status = arguments_parse(&spec, argv, &operands, &helped, error);
    if (status == HST_OK && !helped)
        status = test_file(&run, &operands, error);
    free(run.results);
    dataset_free(&run.data);
    word_list_free(&operands);
    return status;
}
