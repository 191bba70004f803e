#include "allocate.h"
#include "arguments.h"
#include "commands.h"
#include "compute.h"
#include "dataset.h"
#include "formats/csv_write.h"
#include "formats/json.h"
#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NOTICES = 10 };

static const char *const test_names[] = {[HST_UNITROOT_ADF] = "adf", [HST_UNITROOT_KPSS] = "kpss"};
static const char *const fields[] = {"column", "test", "statistic", "p_value",
                                     "lags",   "nobs", "status"};

typedef struct job {
    int test;
    int regression; /* among n, c and ct */
    const char *lags;
    bool take_log;
    bool as_json;
    reading how;
    compute where;
    hst_unitroot_options options;
    dataset data;
    hst_unitroot_result *results;
} job;

static hst_status read_lags(const char *text, hst_unitroot_options *options, hst_error *error)
{
    static const char *const rules[] = {
        [HST_LAGS_AIC] = "aic", [HST_LAGS_BIC] = "bic", [HST_LAGS_TSTAT] = "tstat"};
    for (int rule = HST_LAGS_AIC; rule <= HST_LAGS_TSTAT; rule++) {
        if (strcmp(text, rules[rule]) == 0) {
            options->lag_rule = (hst_lag_rule)rule;
            return HST_OK;
        }
    }
    uint64_t lags = 0;
    if (!whole_number_parse(text, &lags) || lags > INT64_MAX)
        return FAIL(error, HST_INVALID,
                    "--lags is '%s'; it must be a whole number from 0, aic, bic or tstat", text);
    options->lag_rule = HST_LAGS_FIXED;
    options->lags = (int64_t)lags;
    return HST_OK;
}

static hst_status choose_options(job *run, hst_error *error)
{
    static const hst_regression regressions[] = {HST_REGRESSION_NONE, HST_REGRESSION_CONSTANT,
                                                 HST_REGRESSION_TREND};
    run->options = (hst_unitroot_options){
        .size = sizeof run->options,
        .test = (hst_unitroot_test)run->test,
        .regression = regressions[run->regression],
        .skip_missing = true,
    };
    if (run->lags)
        TRY(read_lags(run->lags, &run->options, error));
    /* A call with no series checks the options before the file is read. */
    hst_array nothing = hst_array_matrix(NULL, NULL, HST_F64, 0, 0);
    return hst_unitroot_run(&run->options, &nothing, NULL, error);
}

static hst_status test_series(job *run, hst_error *error)
{
    const dataset *data = &run->data;
    run->results = memory_new(data->series_count, sizeof *run->results, "the results", error);
    if (!run->results)
        return HST_OUT_OF_MEMORY;
    /* The type tells the library how much of the variation is rounding. */
    hst_dtype dtype = run->take_log ? HST_F64 : data->from.layout.dtype;
    int64_t count = data->series_count * data->length;
    for (int64_t i = 0; dtype == HST_F32 && i < count; i++)
        memcpy((char *)data->values + i * (int64_t)sizeof(float), &(float){(float)data->values[i]},
               sizeof(float));
    hst_array series =
        hst_array_matrix(data->values, NULL, dtype, data->series_count, data->length);
    TRY(hst_unitroot_run(&run->options, &series, run->results, error));
    compute_report(&run->where, test_names[run->test], count, dtype);
    return HST_OK;
}

static void explain(const job *run, int64_t series, hst_error *reason)
{
    char text[SOURCE_TEXT_SIZE];
    const char *name = source_series_name(&run->data.from, series, text);
    hst_series_status status = run->results[series].status;
    if (status == HST_SERIES_TOO_SHORT)
        error_set(reason, HST_INVALID, "'%s' is too short: it has %" PRId64 " value%s%s", name,
                  run->data.present[series], run->data.present[series] == 1 ? "" : "s",
                  run->options.lags > 0 ? "; lower --lags" : "");
    else if (status == HST_SERIES_NOT_FINITE)
        error_set(reason, HST_INVALID, "'%s' holds an infinite value", name);
    else
        error_set(reason, HST_INVALID,
                  "'%s' gives a degenerate regression: like a constant or a straight line, it has "
                  "no noise to test",
                  name);
}

/* Names the series that have no result. It is an error if none has one. */
static hst_status tell_untested(const job *run, hst_error *error)
{
    int64_t tested = 0;
    for (int64_t series = 0; series < run->data.series_count; series++)
        tested += run->results[series].status == HST_SERIES_OK;
    int64_t untested = 0;
    for (int64_t series = 0; series < run->data.series_count; series++) {
        /* The reader has named the empty ones. */
        if (run->results[series].status == HST_SERIES_OK || run->data.present[series] == 0 ||
            ++untested > MOST_NOTICES)
            continue;
        explain(run, series, error);
        if (tested == 0)
            return FAIL(error, HST_INVALID, "%s%s", error->message,
                        run->data.series_count > 1 ? "; nor can any other series be tested" : "");
        notice("%s", error->message);
    }
    if (untested > MOST_NOTICES)
        notice("%" PRId64 " more series cannot be tested", untested - MOST_NOTICES);
    return HST_OK;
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

static void print_json(const job *run)
{
    json out = {0};
    json_open(&out, NULL, '[');
    for (int64_t series = 0; series < run->data.series_count; series++) {
        char text[SOURCE_TEXT_SIZE];
        double numbers[4];
        numbers_of(&run->results[series], numbers);
        const char *const *field = fields;
        json_open(&out, NULL, '{');
        json_text(&out, *field++, source_series_name(&run->data.from, series, text));
        json_text(&out, *field++, test_names[run->test]);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            json_number(&out, *field++, numbers[i]);
        json_text(&out, *field, hst_series_status_name(run->results[series].status));
        json_close(&out, '}');
    }
    json_close(&out, ']');
}

static hst_status put_rows(const job *run, csv_writer *writer)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        csv_put_text(writer, fields[i]);
    TRY(csv_end_row(writer));
    for (int64_t series = 0; series < run->data.series_count; series++) {
        char text[SOURCE_TEXT_SIZE];
        double numbers[4];
        numbers_of(&run->results[series], numbers);
        csv_put_text(writer, source_series_name(&run->data.from, series, text));
        csv_put_text(writer, test_names[run->test]);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            csv_put_number(writer, numbers[i], HST_F64);
        csv_put_text(writer, hst_series_status_name(run->results[series].status));
        TRY(csv_end_row(writer));
    }
    return csv_flush(writer);
}

static hst_status print_csv(const job *run, hst_error *error)
{
    output out = {0};
    hst_status status = output_open(&out, NULL, error);
    if (status == HST_OK)
        status = put_rows(run, &(csv_writer){.out = &out, .error = error});
    if (status == HST_OK)
        status = output_commit(&out, error);
    output_close(&out);
    return status;
}

static hst_status test_file(job *run, const word_list *operands, hst_error *error)
{
    if (operands->count == 0)
        return FAIL(error, HST_INVALID, "give the file to test, or - for standard input");
    TRY(choose_options(run, error));
    TRY(compute_open_cpu(&run->where, "unitroot", error));
    TRY(dataset_load(&run->data, operands->words[0], &run->how, run->take_log, error));
    TRY(test_series(run, error));
    TRY(tell_untested(run, error));
    if (!run->as_json)
        return print_csv(run, error);
    print_json(run);
    return HST_OK;
}

hst_status command_unitroot(char **words, hst_error *error)
{
    job run = {.regression = 1};
    const flag flags[] = {
        {"--test", "adf|kpss", "adf (default) supposes a unit root, and kpss stationarity",
         .choice = &run.test},
        {"--regression", "n|c|ct", "no terms (adf only), a constant (default), or a trend too",
         .choice = &run.regression},
        {"--lags", "N|aic|bic|tstat", "a number, or adf's rule (default: aic; kpss has its own)",
         .text = &run.lags},
        {"--log", NULL, "take natural logarithms first", .given = &run.take_log},
        {"--json", NULL, "print JSON, not CSV", .given = &run.as_json},
        READING_FLAGS(&run.how),
        COMPUTE_FLAGS(&run.where),
    };
    const syntax rules = {
        .command = "unitroot",
        .usage = "FILE [FLAGS]",
        .description =
            "Tests each series in a CSV or NPY file. A small p-value is evidence against\n"
            "a unit root in adf, and against stationarity in kpss.",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .most_operands = 1,
    };
    word_list operands = {0};
    bool helped = false;
    compute_start(&run.where);
    hst_status status = arguments_parse(&rules, words, &operands, &helped, error);
    if (status == HST_OK && !helped)
        status = test_file(&run, &operands, error);
    free(run.results);
    dataset_free(&run.data);
    reading_free(&run.how);
    word_list_free(&operands);
    return status;
}
