#include "estimate/agreement.h"

#include "estimate/walks.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>

enum { SEASON = 12 };

/* Its value at time t, given noise, the sums of that noise, fGn with H = 0.1 summed, and its own
 * past. */
static double value_of_kind(int kind, int64_t t, int64_t length, const double *noise, double walk,
                            double rough, const double *own)
{
    double time = (double)t;
    double e = noise[t];
    double before = t > 0 ? own[t - 1] : 0;
    const double values[TEST_KINDS] = {
        e,
        1000 + walk,
        100 + rough,
        e + 2 * sin(0.7 * time) + cos(0.21 * time),
        before + e + sin(0.5 * time),
        e + 5 * time / (double)length,
        e / (0.02 + fabs(noise[length - 1 - t])),
        0.6 * before + e,
        0.98 * before + e,
        (t >= SEASON ? 0.6 * own[t - SEASON] : 0) + e,
        fabs(e * exp(0.02 * walk)),
        t > 0 ? e - noise[t - 1] : 0,
        before + walk,
        t == length / 2 ? 1e4 : e,
        1e-200 * e,
        1e200 * walk,
        sin(0.3 * time) + 1e-4 * e,
        3,
        0,
        1 + 0.5 * time,
        t % 2 ? 1 : -1,
        NAN,
        t == length / 2 ? INFINITY : e,
        t < length / 3 ? NAN : 50 + e,
        t % 7 == 3 ? NAN : 1000 + walk,
        t == 1 ? NAN : 100 + rough,
    };
    return values[kind];
}

double *test_kinds_of_series(int64_t length, uint64_t seed)
{
    double *values = test_doubles(TEST_KINDS * length);
    double *noise = test_walks(TEST_KINDS, length, 0, seed);
    double *rough = test_doubles(length + 1);
    const hst_parameter hurst = {"hurst", .text = "0.1"};
    const hst_simulation_options fbm = {.size = sizeof fbm,
                                        .model = "fbm",
                                        .parameters = &hurst,
                                        .parameter_count = 1,
                                        .steps = length};
    hst_array path = hst_array_matrix(rough, NULL, HST_F64, 1, length + 1);
    HST_SCOPED(simulation) simulation = NULL;
    assert_ok(hst_simulation_create(test_device_open(0, NULL), &fbm, &simulation, &test_error));
    assert_ok(hst_simulation_run(simulation, seed, 0, &path, NULL, &test_error));
    for (int kind = 0; kind < TEST_KINDS; kind++) {
        double *own = values + kind * length;
        double walk = 0;
        for (int64_t t = 0; t < length; t++) {
            walk += noise[kind * length + t];
            own[t] = value_of_kind(kind, t, length, noise + kind * length, walk, rough[t], own);
        }
    }
    free(noise);
    free(rough);
    return values;
}

double *test_measure_fields(hst_device *device, test_measure measure, const hst_array *rows,
                            int *fields)
{
    HST_SCOPED(unitroot_plan) test = NULL;
    HST_SCOPED(estimate_plan) estimate = NULL;
    HST_SCOPED(order_plan) order = NULL;
    *fields = measure.test       ? HST_UNITROOT_FIELDS
              : measure.estimate ? HST_ESTIMATE_FIELDS
                                 : HST_ORDER_FIELDS;
    hst_array out = test_rows_create(device, HST_F64, rows->shape[0], *fields, NULL);
    if (measure.test) {
        assert_ok(hst_unitroot_plan_create(device, measure.test, &test, &test_error));
        assert_ok(hst_unitroot_plan_queue(test, rows, &out, NULL, &test_error));
    } else if (measure.estimate) {
        assert_ok(hst_estimate_plan_create(device, measure.estimate, &estimate, &test_error));
        assert_ok(hst_estimate_plan_queue(estimate, rows, &out, NULL, &test_error));
    } else {
        assert_ok(hst_order_plan_create(device, measure.order, &order, &test_error));
        assert_ok(hst_order_plan_queue(order, rows, &out, NULL, &test_error));
    }
    return test_rows_take(&out);
}

void assert_measures_agree(hst_device *device, test_measure measure, hst_dtype dtype,
                           const double *values, int64_t series, int64_t length)
{
    hst_device *devices[] = {device, test_device_open(0, NULL)};
    double *found[2];
    int fields = 0;
    for (int i = 0; i < 2; i++) {
        hst_array rows = test_rows_create(devices[i], dtype, series, length, values);
        found[i] = test_measure_fields(devices[i], measure, &rows, &fields);
        hst_buffer_free(rows.buffer);
    }
    int differences = 0;
    for (int64_t i = 0; i < series * fields; i++) {
        double expected = found[1][i];
        if (isnan(expected) ? isnan(found[0][i])
                            : fabs(found[0][i] - expected) <= 1e-8 * fmax(1, fabs(expected)))
            continue;
        print_error("%s series %d of length %d: field %d of %d is %.15g, and on the CPU %.15g\n",
                    hst_dtype_name(dtype), (int)(i / fields), (int)length, (int)(i % fields),
                    fields, found[0][i], expected);
        differences++;
    }
    free(found[0]);
    free(found[1]);
    assert_int_equal(differences, 0);
}
