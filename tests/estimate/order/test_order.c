#include "estimate/order/slow.h"

#include <math.h>
#include <stdlib.h>

static hst_order_result find(hst_order_options options, double *values, int64_t length,
                             hst_order_curve *curve)
{
    options.size = sizeof options;
    hst_array series = hst_array_matrix(values, NULL, HST_F64, 1, length);
    hst_order_result result;
    assert_ok(hst_order_find(&options, &series, &result, curve, &test_error));
    return result;
}

static void assert_same_order(const hst_order_result *found, const hst_order_result *expected)
{
    assert_int_equal(found->status, expected->status);
    assert_int_equal(found->window, expected->window);
    assert_int_equal(found->rows, expected->rows);
    assert_memory_equal(&found->d, &expected->d, sizeof(double));
    assert_memory_equal(&found->correlation, &expected->correlation, sizeof(double));
    assert_memory_equal(&found->memory, &expected->memory, sizeof(double));
    assert_same_test(&found->adf, &expected->adf);
    assert_same_test(&found->kpss, &expected->kpss);
}

static void assert_reports(const hst_order_result *found, const slow_point *point, int order)
{
    assert_int_equal(found->status, HST_SERIES_OK);
    assert_near(found->d, order / 100.0, 0);
    assert_int_equal(found->whole_first, order > 100);
    assert_int_equal(found->rows, point->rows);
    assert_near(found->correlation, point->correlation, 1e-9);
    assert_near(found->adf.statistic, point->adf.statistic, 1e-7);
    assert_int_equal(found->adf.lags, point->adf.lags);
    assert_near(found->kpss.statistic, point->kpss.statistic, 1e-7);
    assert_near(found->memory, point->memory.d, 1e-5);
    assert_near(found->memory_se, point->memory.se, 1e-9);
    assert_int_equal(found->memory_warning, point->adf.p_value < 0.05 && point->memory.d >= 0.5);
}

typedef struct seen {
    int past_one;
    int passes_below_the_answer;
} seen;

static void check_criterion(double *values, int64_t length, int64_t window,
                            const slow_point *points, hst_criterion criterion, seen *cases)
{
    hst_order_options options = {.criterion = criterion, .window = window};
    hst_order_curve curve;
    hst_order_result found = find(options, values, length, &curve);
    hst_order_result without_curve = find(options, values, length, NULL);
    assert_same_order(&without_curve, &found);

    int top = slow_passes(&points[100], criterion) ? 100 : 200;
    assert_int_equal(curve.points, top + 1);
    for (int order = 0; order <= top; order++) {
        assert_near(curve.statistic[order], slow_statistic(&points[order], criterion),
                    criterion >= HST_CRITERION_MEMORY ? 1e-5 : 1e-7);
        assert_near(curve.correlation[order], points[order].correlation, 1e-9);
        assert_int_equal(curve.statistic[order] < curve.critical,
                         slow_passes(&points[order], criterion));
    }
    assert_true(slow_passes(&points[top], criterion));
    int least = top;
    while (least > 0 && slow_passes(&points[least - 1], criterion))
        least--;
    assert_reports(&found, &points[least], least);
    cases->past_one += least > 100;
    for (int order = top - 100; order < least; order++)
        cases->passes_below_the_answer += slow_passes(&points[order], criterion);
}

static void the_answer_and_the_curve_are_those_of_the_definition(void **state)
{
    (void)state;
    static const struct {
        int64_t length;
        int64_t window;
        int sums;
    } shapes[] = {{200, 50, 0}, {200, 50, 1}, {201, 2, 1},  {307, 10, 1}, {1000, 250, 1},
                  {200, 50, 2}, {400, 90, 2}, {120, 30, 1}, {150, 37, 1}, {2300, 100, 1}};
    seen cases = {0};
    for (int i = 0; i < COUNT(shapes); i++) {
        double *values = test_walks(1, shapes[i].length, shapes[i].sums, (uint64_t)i + 1);
        slow_point points[HST_ORDER_CURVE_POINTS];
        for (int order = 0; order < COUNT(points); order++)
            points[order] = slow_measure(values, shapes[i].length, shapes[i].window, order);
        for (hst_criterion criterion = 0; criterion <= HST_CRITERION_ADF_MEMORY; criterion++)
            check_criterion(values, shapes[i].length, shapes[i].window, points, criterion, &cases);
        free(values);
    }
    /* The series above must include the cases that a bisection gets wrong. */
    assert_true(cases.past_one > 0);
    assert_true(cases.passes_below_the_answer > 0);
}

static void the_result_gives_the_options_of_the_series_that_was_tested(void **state)
{
    (void)state;
    enum { LENGTH = 600 };
    for (int sums = 1; sums <= 2; sums++) {
        double *values = test_walks(1, LENGTH, sums, 11);
        hst_order_result found = find((hst_order_options){0}, values, LENGTH, NULL);
        assert_int_equal(found.whole_first, sums == 2);
        const hst_diff_options options = {
            .size = sizeof options,
            .d = found.d,
            .window = found.window,
            .whole_first = found.whole_first,
        };
        hst_device *cpu = NULL;
        hst_diff *plan = NULL;
        double differenced[LENGTH];
        hst_array in = hst_array_matrix(values, NULL, HST_F64, 1, LENGTH);
        hst_array out = hst_array_matrix(differenced, NULL, HST_F64, 1, LENGTH);
        assert_ok(hst_device_open("cpu", &cpu, &test_error));
        assert_ok(hst_diff_create(cpu, &options, &plan, &test_error));
        assert_ok(hst_diff_run(plan, &in, &out, NULL, &test_error));
        const hst_unitroot_options adf = {.size = sizeof adf, .skip_missing = true};
        hst_unitroot_result tested;
        assert_ok(hst_unitroot_run(&adf, &out, &tested, &test_error));
        assert_near(tested.statistic, found.adf.statistic, 1e-8);
        assert_int_equal(tested.nobs + tested.lags + 1, found.rows);
        hst_diff_free(plan);
        free(values);
    }
}

static void the_window_and_the_rows_follow_from_the_length(void **state)
{
    (void)state;
    static const struct {
        int64_t length;
        int64_t given;
        int64_t window;
        int64_t rows;
    } cases[] = {{0, 0, 0, 0},         {1, 0, 2, 0},        {64, 0, 16, 49},
                 {65, 0, 16, 50},      {200, 0, 50, 151},   {1000, 0, 250, 751},
                 {2500, 0, 500, 2001}, {200, 151, 151, 50}, {200, 152, 152, 49},
                 {200, 999, 999, 0}};
    double *values = test_walks(1, 2500, 0, 12);
    for (int i = 0; i < COUNT(cases); i++) {
        hst_order_curve curve;
        hst_order_options options = {.window = cases[i].given};
        hst_order_result found = find(options, values, cases[i].length, &curve);
        bool is_short = cases[i].rows < 50;
        assert_int_equal(found.window, cases[i].window);
        assert_int_equal(found.rows, cases[i].rows);
        hst_series_status lack = cases[i].length ? HST_SERIES_TOO_SHORT : HST_SERIES_NO_VALUES;
        assert_int_equal(found.status, is_short ? lack : HST_SERIES_OK);
        assert_int_equal(curve.points, is_short ? 0 : 101);
    }
    free(values);

    /* The whole difference would take the fiftieth row. */
    values = test_walks(1, 65, 3, 12);
    hst_order_result found = find((hst_order_options){0}, values, 65, NULL);
    assert_int_equal(found.status, HST_SERIES_TOO_SHORT);
    assert_int_equal(found.rows, 49);
    free(values);
}

static void an_offset_or_a_unit_changes_nothing(void **state)
{
    (void)state;
    enum { LENGTH = 1000 };
    static const double changes[][2] = {{1000, 1}, {1e9, 1}, {0, 1e300}, {0, -1e-300}};
    double *values = test_walks(1, LENGTH, 1, 13);
    for (hst_criterion criterion = 0; criterion <= HST_CRITERION_ADF_MEMORY; criterion++) {
        hst_order_options options = {.criterion = criterion};
        hst_order_result expected = find(options, values, LENGTH, NULL);
        for (int change = 0; change < COUNT(changes); change++) {
            double moved[LENGTH];
            for (int i = 0; i < LENGTH; i++)
                moved[i] = changes[change][0] + changes[change][1] * values[i];
            hst_order_result found = find(options, moved, LENGTH, NULL);
            assert_near(found.d, expected.d, 0);
            assert_near(found.adf.statistic, expected.adf.statistic, 1e-6);
            assert_near(found.correlation, expected.correlation, 1e-6);
        }
    }
    free(values);
}

enum { MIXED_LENGTH = 400 };
enum { WALK, EXPLOSIVE, CONSTANT, LINE, PARABOLA, INFINITE, NEW, PADDED, MIXED_SERIES };

static double *mixed_series(void)
{
    double *values = test_walks(MIXED_SERIES, MIXED_LENGTH, 1, 14);
    double(*rows)[MIXED_LENGTH] = (double(*)[MIXED_LENGTH])values;
    for (int i = 0; i < MIXED_LENGTH; i++) {
        rows[EXPLOSIVE][i] += pow(1.04, i);
        rows[CONSTANT][i] = 1.9558;
        rows[LINE][i] = 1000 + 0.1 * i;
        rows[PARABOLA][i] = 0.1 * i * i;
        rows[NEW][i] = i < 350 ? NAN : rows[NEW][i];
        rows[PADDED][i] = i < 300 ? rows[PADDED][i] : NAN;
    }
    rows[INFINITE][7] = INFINITY;
    return values;
}

static void each_series_has_its_own_status(void **state)
{
    (void)state;
    static const hst_series_status statuses[MIXED_SERIES] = {
        [EXPLOSIVE] = HST_SERIES_NEVER_STATIONARY,
        [CONSTANT] = HST_SERIES_DEGENERATE,
        [LINE] = HST_SERIES_DEGENERATE,
        [PARABOLA] = HST_SERIES_DEGENERATE,
        [INFINITE] = HST_SERIES_NOT_FINITE,
        [NEW] = HST_SERIES_TOO_SHORT,
    };
    double *values = mixed_series();
    hst_array series = hst_array_matrix(values, NULL, HST_F64, MIXED_SERIES, MIXED_LENGTH);
    for (hst_criterion criterion = 0; criterion <= HST_CRITERION_ADF_MEMORY; criterion++) {
        hst_order_options options = {sizeof options, criterion, .skip_missing = true};
        hst_order_result results[MIXED_SERIES];
        hst_order_curve curves[MIXED_SERIES];
        assert_ok(hst_order_find(&options, &series, results, curves, &test_error));
        for (int row = 0; row < MIXED_SERIES; row++) {
            assert_int_equal(results[row].status, statuses[row]);
            assert_int_equal(!!isnan(results[row].d), statuses[row] != HST_SERIES_OK);
        }
        assert_int_equal(curves[EXPLOSIVE].points, 201);
        for (int order = 0; order <= 200; order++)
            assert_true(isfinite(curves[EXPLOSIVE].statistic[order]));
        options.skip_missing = false;
        double *padded = values + (int64_t)PADDED * MIXED_LENGTH;
        hst_order_result cut = find(options, padded, 300, NULL);
        assert_same_order(&results[PADDED], &cut);
        assert_int_equal(find(options, padded, MIXED_LENGTH, NULL).status, HST_SERIES_NOT_FINITE);
    }
    free(values);
}

static void a_result_does_not_depend_on_the_batch_or_the_threads(void **state)
{
    (void)state;
    enum { SERIES = 71, LENGTH = 160 };
    double *values = test_walks(SERIES, LENGTH, 1, 15);
    for (int64_t row = 0; row < SERIES; row += 3)
        for (int64_t i = 0; i < row; i++)
            values[row * LENGTH + i] = NAN;
    const hst_order_options options = {.size = sizeof options, .skip_missing = true};
    hst_array series = hst_array_matrix(values, NULL, HST_F64, SERIES, LENGTH);
    hst_order_result results[2][SERIES];
    for (int run = 0; run < 2; run++) {
        assert_ok(hst_cpu_set_threads(1 + 3 * run, &test_error));
        assert_ok(hst_order_find(&options, &series, results[run], NULL, &test_error));
    }
    assert_ok(hst_cpu_set_threads(0, &test_error));
    for (int64_t row = 0; row < SERIES; row++) {
        hst_order_result alone = find(options, values + row * LENGTH, LENGTH, NULL);
        assert_same_order(&results[0][row], &alone);
        assert_same_order(&results[1][row], &alone);
    }
    free(values);
}

/* A walk differenced by 0.2 has a memory of 0.8, and is not stationary. */
static void walks_that_pass_adf_are_flagged_for_their_memory(void **state)
{
    (void)state;
    enum { SERIES = 40, LENGTH = 3000 };
    double *values = test_walks(SERIES, LENGTH, 1, 16);
    hst_array series = hst_array_matrix(values, NULL, HST_F64, SERIES, LENGTH);
    hst_order_options options = {.size = sizeof options};
    hst_order_result results[SERIES];
    assert_ok(hst_order_find(&options, &series, results, NULL, &test_error));
    int passed = 0;
    int passed_with_one_lag = 0;
    double order_and_memory = 0;
    for (int64_t row = 0; row < SERIES; row++) {
        slow_point point = slow_measure(values + row * LENGTH, LENGTH, results[row].window, 20);
        passed_with_one_lag += point.adf_with_one_lag.p_value < 0.05;
        passed += results[row].d <= 0.2;
        order_and_memory += (results[row].d + results[row].memory) / SERIES;
        assert_true(results[row].d > 0.35 || results[row].memory_warning);
    }
    assert_in_range(passed_with_one_lag, SERIES * 9 / 10, SERIES);
    assert_in_range(passed, 1, passed_with_one_lag - 1);
    assert_near(order_and_memory, 1, 0.03);

    options.criterion = HST_CRITERION_MEMORY;
    series.shape[0] = 4;
    assert_ok(hst_order_find(&options, &series, results, NULL, &test_error));
    for (int row = 0; row < series.shape[0]; row++) {
        assert_near(results[row].d, 0.5, 0.15);
        assert_false(results[row].memory_warning);
    }
    free(values);
}

/* KPSS rejects one stationary series in twenty, which a little differencing then mends. */
static void white_noise_needs_little_or_no_differencing(void **state)
{
    (void)state;
    enum { SERIES = 60, LENGTH = 1000 };
    double *values = test_walks(SERIES, LENGTH, 0, 17);
    hst_array series = hst_array_matrix(values, NULL, HST_F64, SERIES, LENGTH);
    for (hst_criterion criterion = 0; criterion <= HST_CRITERION_ADF_MEMORY; criterion++) {
        const hst_order_options options = {.size = sizeof options, .criterion = criterion};
        hst_order_result results[SERIES];
        assert_ok(hst_order_find(&options, &series, results, NULL, &test_error));
        int differenced = 0;
        for (int row = 0; row < SERIES; row++) {
            assert_near(results[row].d, 0, 0.3);
            differenced += results[row].d > 0;
        }
        assert_in_range(differenced, 0, criterion == HST_CRITERION_KPSS ? SERIES / 6 : 0);
    }
    free(values);
}

static void bad_calls_are_refused(void **state)
{
    (void)state;
    double values[8] = {0};
    hst_array series = hst_array_matrix(values, NULL, HST_F64, 1, 8);
    hst_order_result result;
    const size_t size = sizeof(hst_order_options);
    const struct {
        hst_order_options options;
        const char *words;
    } cases[] = {
        {{.size = 0}, "size is 0"},
        {{.size = size, .criterion = (hst_criterion)4}, "criterion is 4"},
        {{.size = size, .window = -1}, "window is -1"},
        {{.size = size, .window = 1}, "window is 1"},
        {{.size = size, .window = INT64_MAX}, "from 2 to"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(hst_order_find(&cases[i].options, &series, &result, NULL, &test_error),
                     HST_INVALID, cases[i].words);
    const hst_order_options options = {.size = size};
    assert_fails(hst_order_find(&options, NULL, &result, NULL, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_order_find(&options, &series, NULL, NULL, &test_error), HST_INVALID, "NULL");
    series.shape[0] = 0;
    assert_ok(hst_order_find(&options, &series, NULL, NULL, &test_error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_answer_and_the_curve_are_those_of_the_definition),
        cmocka_unit_test(the_result_gives_the_options_of_the_series_that_was_tested),
        cmocka_unit_test(the_window_and_the_rows_follow_from_the_length),
        cmocka_unit_test(an_offset_or_a_unit_changes_nothing),
        cmocka_unit_test(each_series_has_its_own_status),
        cmocka_unit_test(a_result_does_not_depend_on_the_batch_or_the_threads),
        cmocka_unit_test(walks_that_pass_adf_are_flagged_for_their_memory),
        cmocka_unit_test(white_noise_needs_little_or_no_differencing),
        cmocka_unit_test(bad_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
