/* Plans of the measures and of the inverse: reuse, streams, device arrays and many threads. */
#include "device/cpu/pool.h"
#include "support/device.h"
#include "walks.h"

#include <stdlib.h>
#include <string.h>

enum { SERIES = 5, LONGEST = 700, CALLS = 12 };

static hst_device *device;
static const hst_estimate_options estimate_options = {.size = sizeof estimate_options};
static const hst_unitroot_options unitroot_options = {.size = sizeof unitroot_options};
static const hst_order_options order_options = {.size = sizeof order_options};
static const hst_diff_options diff_options = {
    .size = sizeof diff_options, .d = 0.3, .expanding = true};

typedef struct plans {
    hst_estimate_plan *estimate;
    hst_unitroot_plan *unitroot;
    hst_order_plan *order;
    hst_inverse *inverse;
    double *values;
    struct answers *answers;
} plans;

typedef struct answers {
    hst_estimate_result estimates[SERIES];
    hst_unitroot_result tests[SERIES];
    hst_order_result orders[SERIES];
    double levels[SERIES * LONGEST];
    bool has_failed;
} answers;

static int create_plans(void **state)
{
    static plans all;
    assert_ok(hst_estimate_plan_create(device, &estimate_options, &all.estimate, &test_error));
    assert_ok(hst_unitroot_plan_create(device, &unitroot_options, &all.unitroot, &test_error));
    assert_ok(hst_order_plan_create(device, &order_options, &all.order, &test_error));
    assert_ok(hst_inverse_create(device, &diff_options, &all.inverse, &test_error));
    all.values = test_walks(SERIES, LONGEST, 1, 3);
    all.answers = calloc(CALLS + 1, sizeof(answers));
    *state = &all;
    return all.answers == NULL;
}

static int free_plans(void **state)
{
    plans *all = *state;
    hst_estimate_plan_free(all->estimate);
    hst_unitroot_plan_free(all->unitroot);
    hst_order_plan_free(all->order);
    hst_inverse_free(all->inverse);
    free(all->values);
    free(all->answers);
    return 0;
}

static hst_array matrix_like(const hst_array *rows, double *values)
{
    return hst_array_matrix(values, NULL, HST_F64, rows->shape[0], rows->shape[1]);
}

/* The shapes both grow and shrink from call to call. */
static hst_array rows_of_call(const plans *all, int64_t call)
{
    return hst_array_matrix(all->values, NULL, HST_F64, 1 + call * 3 % SERIES,
                            LONGEST - call * 2 % 3 * 250);
}

/* `rows` are on the host, and `measured` are the same where the plans took them. */
static void assert_as_in_one_call(const plans *all, const hst_array *rows,
                                  const hst_array *measured, const answers *found)
{
    answers *expected = all->answers + CALLS;
    hst_array levels = matrix_like(rows, expected->levels);
    assert_false(found->has_failed);
    assert_ok(
        hst_estimate_run(&estimate_options, measured, expected->estimates, NULL, &test_error));
    assert_ok(hst_unitroot_run(&unitroot_options, measured, expected->tests, &test_error));
    assert_ok(hst_order_find(&order_options, measured, expected->orders, NULL, &test_error));
    hst_array out = measured->device
                        ? test_rows_create(device, HST_F64, rows->shape[0], rows->shape[1], NULL)
                        : levels;
    assert_ok(hst_diff_invert(&diff_options, measured, NULL, 0, &out, &test_error));
    if (measured->device) {
        assert_ok(hst_array_copy(&levels, &out, NULL, &test_error));
        hst_buffer_free(out.buffer);
    }
    for (int64_t i = 0; i < rows->shape[0]; i++) {
        assert_near(found->estimates[i].d, expected->estimates[i].d, 0);
        assert_near(found->estimates[i].se, expected->estimates[i].se, 0);
        assert_same_test(&found->tests[i], &expected->tests[i]);
        assert_near(found->orders[i].d, expected->orders[i].d, 0);
        assert_near(found->orders[i].memory, expected->orders[i].memory, 0);
    }
    for (int64_t i = 0; i < rows->shape[0] * rows->shape[1]; i++)
        assert_near(found->levels[i], expected->levels[i], 0);
}

static void run_call(void *context, int64_t call, int worker)
{
    (void)worker;
    const plans *all = context;
    answers *found = all->answers + call;
    hst_array rows = rows_of_call(all, call);
    hst_array levels = matrix_like(&rows, found->levels);
    found->has_failed =
        hst_estimate_plan_run(all->estimate, &rows, found->estimates, NULL, NULL, NULL) ||
        hst_unitroot_plan_run(all->unitroot, &rows, found->tests, NULL, NULL) ||
        hst_order_plan_run(all->order, &rows, found->orders, NULL, NULL, NULL) ||
        hst_inverse_run(all->inverse, &rows, NULL, 0, &levels, NULL, NULL);
}

static void one_plan_serves_many_shapes_and_threads(void **state)
{
    plans *all = *state;
    for (int workers = 1; workers <= 4; workers += 3) {
        memset(all->answers, 0, CALLS * sizeof(answers));
        hst_parallel_for(CALLS, workers, run_call, all);
        for (int64_t call = 0; call < CALLS; call++) {
            hst_array rows = rows_of_call(all, call);
            assert_as_in_one_call(all, &rows, &rows, all->answers + call);
        }
    }
}

/* Zeros now, and the walks only once the stream has done its work. */
static void queue_values(const plans *all, const hst_array *rows, hst_stream *stream)
{
    static double zeros[SERIES * LONGEST];
    hst_array before = matrix_like(rows, zeros);
    hst_array after = matrix_like(rows, all->values);
    assert_ok(hst_array_copy(rows, &before, NULL, &test_error));
    for (int i = 0; i < 20; i++)
        assert_ok(hst_array_copy(rows, &before, stream, &test_error));
    assert_ok(hst_array_copy(rows, &after, stream, &test_error));
}

static void runs_follow_the_work_on_their_stream(void **state)
{
    plans *all = *state;
    answers *found = all->answers;
    HST_SCOPED(stream) stream = NULL;
    assert_ok(hst_stream_create(device, &stream, &test_error));
    hst_array rows = test_rows_create(device, HST_F64, SERIES, LONGEST, NULL);
    hst_array out = test_rows_create(device, HST_F64, SERIES, LONGEST, NULL);
    queue_values(all, &rows, stream);
    assert_ok(
        hst_estimate_plan_run(all->estimate, &rows, found->estimates, NULL, stream, &test_error));
    queue_values(all, &rows, stream);
    assert_ok(hst_unitroot_plan_run(all->unitroot, &rows, found->tests, stream, &test_error));
    queue_values(all, &rows, stream);
    assert_ok(hst_order_plan_run(all->order, &rows, found->orders, NULL, stream, &test_error));
    queue_values(all, &rows, stream);
    assert_ok(hst_inverse_run(all->inverse, &rows, NULL, 0, &out, stream, &test_error));
    double *levels = test_rows_take(&out);
    memcpy(found->levels, levels, sizeof found->levels);
    hst_array on_host = matrix_like(&rows, all->values);
    assert_as_in_one_call(all, &on_host, &rows, found);
    free(levels);
    hst_buffer_free(rows.buffer);
}

static void queued_fields_are_the_results(void **state)
{
    plans *all = *state;
    HST_SCOPED(stream) stream = NULL;
    hst_unitroot_plan *brief = NULL;
    assert_ok(hst_stream_create(device, &stream, &test_error));
    assert_ok(hst_unitroot_plan_create(device, &unitroot_options, &brief, &test_error));
    hst_array rows = test_rows_create(device, HST_F64, SERIES, LONGEST, NULL);
    hst_array out[] = {test_rows_create(device, HST_F64, SERIES, HST_ESTIMATE_FIELDS, NULL),
                       test_rows_create(device, HST_F32, SERIES, HST_UNITROOT_FIELDS, NULL),
                       test_rows_create(device, HST_F64, SERIES, HST_ORDER_FIELDS, NULL)};
    queue_values(all, &rows, stream);
    assert_ok(hst_estimate_plan_queue(all->estimate, &rows, &out[0], stream, &test_error));
    assert_ok(hst_unitroot_plan_queue(brief, &rows, &out[1], stream, &test_error));
    hst_unitroot_plan_free(brief);
    assert_ok(hst_order_plan_queue(all->order, &rows, &out[2], stream, &test_error));
    assert_fails(hst_order_plan_queue(all->order, &rows, &out[0], stream, &test_error), HST_INVALID,
                 "the output is 5 x 11; it must be 5 x 18");
    assert_ok(hst_stream_wait(stream, &test_error));

    answers *expected = all->answers;
    assert_ok(hst_estimate_run(&estimate_options, &rows, expected->estimates, NULL, &test_error));
    assert_ok(hst_unitroot_run(&unitroot_options, &rows, expected->tests, &test_error));
    assert_ok(hst_order_find(&order_options, &rows, expected->orders, NULL, &test_error));
    double *found[] = {test_rows_take(&out[0]), test_rows_take(&out[1]), test_rows_take(&out[2])};
    for (int64_t i = 0; i < SERIES; i++) {
        const double *estimate = found[0] + i * HST_ESTIMATE_FIELDS;
        const double *test = found[1] + i * HST_UNITROOT_FIELDS;
        const double *order = found[2] + i * HST_ORDER_FIELDS;
        assert_near(estimate[HST_ESTIMATE_STATUS], HST_SERIES_OK, 0);
        assert_near(estimate[HST_ESTIMATE_D], expected->estimates[i].d, 0);
        assert_near(estimate[HST_ESTIMATE_SE], expected->estimates[i].se, 0);
        assert_near(estimate[HST_ESTIMATE_INCREMENTS], 1, 0);
        assert_near(test[HST_UNITROOT_P_VALUE], (float)expected->tests[i].p_value, 0);
        assert_near(test[HST_UNITROOT_LAGS], (double)expected->tests[i].lags, 0);
        assert_near(order[HST_ORDER_D], expected->orders[i].d, 0);
        assert_near(order[HST_ORDER_KPSS + HST_UNITROOT_STATISTIC],
                    expected->orders[i].kpss.statistic, 0);
    }
    for (int i = 0; i < COUNT(found); i++)
        free(found[i]);
    hst_buffer_free(rows.buffer);
}

static void bad_plans_are_refused(void **state)
{
    (void)state;
    HST_SCOPED(estimate_plan) estimate = NULL;
    HST_SCOPED(unitroot_plan) unitroot = NULL;
    HST_SCOPED(order_plan) order = NULL;
    HST_SCOPED(inverse) inverse = NULL;
    hst_order_options one_weight = {.size = sizeof one_weight, .window = 1};
    assert_fails(hst_estimate_plan_create(NULL, &estimate_options, &estimate, &test_error),
                 HST_INVALID, "the device is NULL");
    assert_fails(hst_unitroot_plan_create(device, &unitroot_options, NULL, &test_error),
                 HST_INVALID, "the place for the plan");
    assert_fails(hst_order_plan_create(device, &one_weight, &order, &test_error), HST_INVALID,
                 "window is 1");
    assert_fails(hst_inverse_create(device, NULL, &inverse, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_unitroot_plan_run(unitroot, NULL, NULL, NULL, &test_error), HST_INVALID,
                 "the plan is NULL");
    assert_fails(hst_inverse_run(inverse, NULL, NULL, 0, NULL, NULL, &test_error), HST_INVALID,
                 "the plan is NULL");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_plan_serves_many_shapes_and_threads),
        cmocka_unit_test(runs_follow_the_work_on_their_stream),
        cmocka_unit_test(queued_fields_are_the_results),
        cmocka_unit_test(bad_plans_are_refused),
    };
    return cmocka_run_group_tests(tests, create_plans, free_plans);
}
