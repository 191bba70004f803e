#include "commands/estimate/estimate.h"

#include "base/error.h"
#include "base/json_write.h"
#include "base/size.h"
#include "csv/write.h"

#include <math.h>
#include <stdio.h>

static void json_numbers(hst_json *out, const char *key, const double *numbers, int count)
{
    hst_json_open(out, key, '[');
    for (int i = 0; i < count; i++)
        hst_json_number(out, NULL, numbers[i]);
    hst_json_close(out, ']');
}

static double bandwidth_of(const hst_estimate_result *result)
{
    return result->bandwidth > 0 ? (double)result->bandwidth : NAN;
}

void estimates_print_json(const estimates *found)
{
    const hst_estimate_options *options = &found->options;
    hst_json out = {.file = stdout};
    hst_json_open(&out, NULL, '[');
    for (int64_t series = 0; series < found->data.series_count; series++) {
        char text[SOURCE_TEXT_SIZE];
        const hst_estimate_result *result = &found->results[series];
        hst_json_open(&out, NULL, '{');
        hst_json_text(&out, "column", source_series_name(&found->data.from, series, text));
        hst_json_text(&out, "method", hst_estimator_name(result->method));
        hst_json_number(&out, "n", (double)result->n);
        hst_json_number(&out, "d", result->d);
        hst_json_number(&out, "hurst", result->hurst);
        hst_json_number(&out, "se", result->se);
        if (options->method == HST_ESTIMATOR_WHITTLE_NOISE)
            hst_json_number(&out, "noise", result->noise);
        if (options->method == HST_ESTIMATOR_ARFIMA) {
            json_numbers(&out, "ar", result->ar, options->ar_order);
            json_numbers(&out, "ar_se", result->ar_se, options->ar_order);
            json_numbers(&out, "ma", result->ma, options->ma_order);
            json_numbers(&out, "ma_se", result->ma_se, options->ma_order);
        }
        hst_json_bool(&out, "increments", result->increments);
        hst_json_number(&out, "bandwidth", bandwidth_of(result));
        hst_json_number(&out, "period", result->period);
        hst_json_bool(&out, "poor_fit", result->poor_fit);
        hst_json_bool(&out, "at_bound", result->at_bound);
        hst_json_bool(&out, "path_warning", result->path_warning);
        hst_json_text(&out, "status", hst_series_status_name(result->status));
        hst_json_close(&out, '}');
    }
    hst_json_close(&out, ']');
}

static void put_coefficient_names(csv_writer *writer, const char *part, int order)
{
    for (int i = 0; i < 2 * order; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d%s", part, i / 2 + 1, i % 2 ? "_se" : "");
        csv_put_text(writer, name);
    }
}

static void put_coefficients(csv_writer *writer, const double *values, const double *se, int order)
{
    for (int i = 0; i < order; i++) {
        csv_put_number(writer, values[i], HST_F64);
        csv_put_number(writer, se[i], HST_F64);
    }
}

static const char *const last_names[] = {"status",   "increments", "bandwidth",   "period",
                                         "poor_fit", "at_bound",   "path_warning"};

static void put_flag(csv_writer *writer, bool is_set)
{
    csv_put_text(writer, is_set ? "true" : "false");
}

static void put_last_cells(csv_writer *writer, const hst_estimate_result *result)
{
    csv_put_text(writer, hst_series_status_name(result->status));
    put_flag(writer, result->increments);
    csv_put_number(writer, bandwidth_of(result), HST_F64);
    csv_put_number(writer, result->period, HST_F64);
    put_flag(writer, result->poor_fit);
    put_flag(writer, result->at_bound);
    put_flag(writer, result->path_warning);
}

static hst_status put_rows(const void *context, csv_writer *writer)
{
    const estimates *found = context;
    static const char *const names[] = {"column", "method", "n", "d", "hurst", "se", "noise"};
    const hst_estimate_options *options = &found->options;
    size_t left_out = options->method != HST_ESTIMATOR_WHITTLE_NOISE;
    for (size_t i = 0; i < HST_COUNT(names) - left_out; i++)
        csv_put_text(writer, names[i]);
    put_coefficient_names(writer, "ar", options->ar_order);
    put_coefficient_names(writer, "ma", options->ma_order);
    for (size_t i = 0; i < HST_COUNT(last_names); i++)
        csv_put_text(writer, last_names[i]);
    HST_TRY(csv_end_row(writer));
    for (int64_t series = 0; series < found->data.series_count; series++) {
        char text[SOURCE_TEXT_SIZE];
        const hst_estimate_result *result = &found->results[series];
        double numbers[] = {(double)result->n, result->d, result->hurst, result->se, result->noise};
        csv_put_text(writer, source_series_name(&found->data.from, series, text));
        csv_put_text(writer, hst_estimator_name(result->method));
        for (size_t i = 0; i < HST_COUNT(numbers) - left_out; i++)
            csv_put_number(writer, numbers[i], HST_F64);
        put_coefficients(writer, result->ar, result->ar_se, options->ar_order);
        put_coefficients(writer, result->ma, result->ma_se, options->ma_order);
        put_last_cells(writer, result);
        HST_TRY(csv_end_row(writer));
    }
    return HST_OK;
}

hst_status estimates_print_csv(const estimates *found, hst_error *error)
{
    return csv_print(put_rows, found, error);
}
