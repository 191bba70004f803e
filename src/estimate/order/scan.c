#include "estimate/order/scan.h"

#include "base/error.h"
#include "base/memory.h"
#include "estimate/measure.h"
#include "estimate/memory/fitter.h"

#include <hurstle/device.h>

#include <stdlib.h>
#include <string.h>

/* Series of about one length share a plan, which is tuned for the next multiple of this. */
enum { LENGTH_STEP = 1024 };

bool hst_scan_reserve(const hst_order_options *options, int64_t series, int64_t length,
                      hst_scan *scan)
{
    if (series <= scan->max_series && length == scan->length)
        return true;
    hst_scan_free(scan);
    const hst_estimate_options memory = {0};
    scan->scanner.tester.memory = hst_fitter_start(&memory, HST_ESTIMATOR_LW, false);
    scan->options = *options;
    scan->length = length;
    scan->series = hst_allocate(length, (size_t)series * sizeof(double));
    scan->room = hst_allocate(hst_scanner_room(length), sizeof(double));
    if (!scan->series || !scan->room)
        return false;
    hst_scanner_place(hst_sums_pick(), options->criterion, options->window, length, scan->room,
                      &scan->scanner);
    scan->max_series = series;
    return true;
}

void hst_scan_free(hst_scan *scan)
{
    hst_fitter_free(&scan->scanner.tester.memory);
    hst_diff_free(scan->plan);
    free(scan->series);
    free(scan->room);
    *scan = (hst_scan){0};
}

static hst_status make_plan(hst_scan *scan, const hst_order_search *one, int order,
                            hst_error *error)
{
    const hst_diff_options wanted = {
        .size = sizeof wanted,
        .d = (double)order / HST_ORDER_ONE,
        .window = one->result->window,
        .length = hst_round_up(one->sample.count, LENGTH_STEP),
    };
    if (scan->plan && wanted.d == scan->planned.d && wanted.window == scan->planned.window &&
        wanted.length == scan->planned.length)
        return HST_OK;
    hst_diff_free(scan->plan);
    scan->plan = NULL;
    scan->planned = wanted;
    hst_device *cpu = NULL;
    HST_TRY(hst_device_open("cpu", &cpu, error));
    return hst_diff_create(cpu, &wanted, &scan->plan, error);
}

void hst_scanner_filter(hst_scanner *scanner, const hst_order_search *one, int order)
{
    hst_scan *scan = (hst_scan *)scanner;
    int64_t count = one->sample.count;
    hst_array in = hst_array_matrix((void *)one->sample.values, NULL, HST_F64, 1, count);
    hst_array out =
        hst_array_matrix(scanner->result, NULL, HST_F64, 1, count - one->result->window + 1);
    scan->status = make_plan(scan, one, order, scan->error);
    if (scan->status == HST_OK)
        scan->status = hst_diff_run(scan->plan, &in, &out, NULL, scan->error);
    /* The order is still tested before the failure is seen. */
    if (scan->status != HST_OK)
        memset(scanner->result, 0, (size_t)out.shape[1] * sizeof(double));
}

/* Whether the latest step of a search could be done. */
static hst_status check_step(hst_scan *scan)
{
    hst_status status = hst_fitter_check(&scan->scanner.tester.memory, scan->error);
    return status == HST_OK ? scan->status : status;
}

static void start_curve(const hst_scan *scan, hst_order_search *one, hst_order_curve *curve)
{
    *curve = (hst_order_curve){.critical = hst_tester_critical(&scan->scanner.tester)};
    for (int i = 0; i < HST_ORDER_CURVE_POINTS; i++)
        curve->statistic[i] = curve->correlation[i] = NAN;
    one->curve = curve;
    one->has_curve = true;
}

hst_status hst_scan_group(hst_scan *scan, const hst_array *rows, hst_order_result *results,
                          hst_order_curve *curves, hst_error *error)
{
    hst_order_search searches[HST_SCAN_MAX_SERIES];
    int64_t count = rows->shape[0];
    scan->error = error;
    for (int64_t i = 0; i < count; i++) {
        hst_row row = hst_row_of(rows, i, scan->options.skip_missing, scan->options.log);
        searches[i] =
            hst_search_start(&scan->scanner, row, scan->series + i * row.length, &results[i]);
        if (curves)
            start_curve(scan, &searches[i], &curves[i]);
    }
    for (int order = HST_ORDER_ONE; order >= 0; order--) {
        for (int64_t i = 0; i < count; i++) {
            if (!searches[i].wants_orders)
                continue;
            hst_search_descend(&scan->scanner, &searches[i], order);
            HST_TRY(check_step(scan));
        }
    }
    for (int64_t i = 0; i < count; i++) {
        if (results[i].status != HST_SERIES_OK)
            continue;
        hst_search_report(&scan->scanner, &searches[i]);
        HST_TRY(check_step(scan));
    }
    return HST_OK;
}
