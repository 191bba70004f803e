/* Fits on a device. Most tests run in each type, on values in host memory and on the device, with
 * and without a stream. */
#include "support/device.h"
#include "support/rows.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { SERIES = 3, STEPS = 401, VALUES = SERIES * STEPS, WINDOW = 17, PAST = 150, THREADS = 4 };

static const char *const NAMES[SERIES] = {"AA", "BB", "CC"};
static const hst_fit_order ORDERS[SERIES] = {
    {0.4, .window = WINDOW}, {0.7, .window = WINDOW}, {0.2, .window = WINDOW}};

static hst_device *device;
static hst_device *cpu;
static double levels[SERIES][STEPS]; /* exact in either type */
static int64_t days[STEPS];

/* The present variant. */
static hst_dtype dtype;
static hst_device *home;
static hst_stream *stream;
static hst_panel_options options;
static hst_array inputs[8];
static int input_count;

static double difference(int series, int step, double d, int64_t window)
{
    double sum = step < window - 1 ? NAN : 0;
    double weight = 1;
    for (int k = 0; k < window && k <= step; k++) {
        sum += weight * levels[series][step - k];
        weight *= (k - d) / (k + 1);
    }
    return sum;
}

static void check_value(double value, double expected)
{
    if (isnan(expected))
        assert_true(isnan(value));
    else
        assert_near(value, expected, 200 * test_epsilon(dtype));
}

/* On the device the values arrive by the stream, so a call that overtakes it reads poison. */
static hst_array input_of(const double *values, int64_t rows, int64_t columns)
{
    hst_array given = test_rows_create(home, dtype, rows, columns, values);
    if (home != device)
        return inputs[input_count++] = given;
    hst_array late = test_rows_create(home, dtype, rows, columns, NULL);
    assert_ok(hst_array_copy(&late, &given, stream, &test_error));
    hst_buffer_free(given.buffer);
    return inputs[input_count++] = late;
}

static double *take(hst_array *out)
{
    if (stream)
        assert_ok(hst_stream_wait(stream, &test_error));
    return test_rows_take(out);
}

static hst_panel *panel_of(hst_table table)
{
    hst_panel *panel = NULL;
    table.size = sizeof table;
    assert_ok(hst_panel_create(&table, &panel, NULL, &test_error));
    return panel;
}

static hst_column dates_of(const int64_t *first)
{
    return (hst_column){"date", HST_COLUMN_TIME, .data = first, .dtype = HST_I64,
                        .ticks_per_day = 1};
}

/* The steps from `begin` to `end` of `values`, which are shaped as `levels` is. */
static hst_panel *wide_panel(const double *values, int begin, int end)
{
    hst_table table = {.values = input_of(values, SERIES, STEPS),
                       .names = NAMES,
                       .times = {dates_of(days + begin)},
                       .is_array = true};
    table.values.offset += begin * (int64_t)hst_dtype_size(dtype);
    table.values.shape[1] = end - begin;
    return panel_of(table);
}

/* A row for each step and series, newest first. */
static hst_panel *long_panel(void)
{
    static const char *keys[VALUES];
    static int64_t dates[VALUES];
    double values[VALUES];
    for (int row = 0; row < VALUES; row++) {
        keys[row] = NAMES[row % SERIES];
        dates[row] = days[STEPS - 1 - row / SERIES];
        values[row] = levels[row % SERIES][STEPS - 1 - row / SERIES];
    }
    return panel_of((hst_table){.values = input_of(values, 1, VALUES),
                                .times = {dates_of(dates)},
                                .keys = {"ticker", HST_COLUMN_TEXT, .texts = keys}});
}

/* With 0 series, the first order serves all. */
static hst_fit *fit_of(int64_t series)
{
    const hst_fit_contents contents = {sizeof contents, series, series ? NAMES : NULL,
                                       .orders = ORDERS};
    hst_fit *fit = NULL;
    assert_ok(hst_fit_create(&contents, &fit, &test_error));
    return fit;
}

/* Checks and frees results that end with the last step. */
static void check_differences(hst_array *out, int64_t fit_series)
{
    int steps = (int)out->shape[1];
    double *found = take(out);
    for (int i = 0; i < SERIES * steps; i++)
        check_value(found[i], difference(i / steps, STEPS - steps + i % steps,
                                         ORDERS[fit_series ? i / steps : 0].d, WINDOW));
    free(found);
}

static void rows_are_differenced_though_the_fit_is_freed_first(void)
{
    for (int series = 0; series <= SERIES; series += SERIES) {
        HST_SCOPED(panel) panel = wide_panel(*levels, 0, STEPS);
        hst_array all = test_rows_create(home, dtype, SERIES, STEPS, NULL);
        hst_array last = test_rows_create(home, dtype, SERIES, 5, NULL);
        hst_fit *fit = fit_of(series);
        assert_ok(hst_fit_transform(fit, panel, &options, &all, stream, &test_error));
        assert_ok(hst_fit_transform(fit, panel, &options, &last, stream, &test_error));
        hst_fit_free(fit);
        check_differences(&all, series);
        check_differences(&last, series);
    }
}

static void a_long_table_keeps_its_rows(void)
{
    HST_SCOPED(panel) panel = long_panel();
    HST_SCOPED(fit) fit = fit_of(SERIES);
    hst_array out = test_rows_create(home, dtype, 1, VALUES, NULL);
    assert_ok(hst_fit_transform(fit, panel, &options, &out, stream, &test_error));
    double *found = take(&out);
    for (int row = 0; row < VALUES; row++)
        check_value(found[row], difference(row % SERIES, STEPS - 1 - row / SERIES,
                                           ORDERS[row % SERIES].d, WINDOW));
    free(found);
}

/* Checks that `differences`, after the first PAST levels, give the rest. */
static void check_inverse(const hst_fit *fit, const double *differences)
{
    HST_SCOPED(panel) history = wide_panel(*levels, 0, PAST);
    HST_SCOPED(panel) panel = wide_panel(differences, PAST, STEPS);
    hst_array out = test_rows_create(home, dtype, SERIES, STEPS - PAST, NULL);
    options.history = history;
    assert_ok(hst_fit_invert(fit, panel, &options, &out, stream, &test_error));
    options.history = NULL;
    double *found = test_rows_take(&out);
    for (int i = 0; i < SERIES * (STEPS - PAST); i++)
        assert_near(found[i], levels[i / (STEPS - PAST)][PAST + i % (STEPS - PAST)],
                    2000 * test_epsilon(dtype));
    free(found);
}

static void a_history_is_continued_and_inverted(void)
{
    for (int series = 0; series <= SERIES; series += SERIES) {
        HST_SCOPED(fit) fit = fit_of(series);
        HST_SCOPED(panel) history = wide_panel(*levels, 0, PAST);
        HST_SCOPED(panel) panel = wide_panel(*levels, PAST, STEPS);
        hst_array out = test_rows_create(home, dtype, SERIES, STEPS - PAST, NULL);
        options.history = history;
        assert_ok(hst_fit_transform(fit, panel, &options, &out, stream, &test_error));
        check_differences(&out, series);
        double differences[VALUES];
        for (int i = 0; i < VALUES; i++)
            differences[i] =
                difference(i / STEPS, i % STEPS, ORDERS[series ? i / STEPS : 0].d, WINDOW);
        check_inverse(fit, differences);
    }
}

static double least_order(int series, int steps)
{
    const hst_order_options how = {sizeof how, HST_CRITERION_ADF_MEMORY, .window = WINDOW};
    hst_array seen = hst_array_matrix(levels[series], NULL, HST_F64, 1, steps);
    hst_order_result found;
    assert_ok(hst_order_find(&how, &seen, &found, NULL, &test_error));
    assert_true(found.d > 0 && found.d <= 1);
    return found.d;
}

static void wide_and_long_tables_are_searched_and_estimated(void)
{
    const hst_search_options search = {sizeof search, .window = WINDOW};
    const hst_estimate_options how = {sizeof how, HST_ESTIMATOR_LW, .increments = true};
    hst_array all = hst_array_matrix(levels, NULL, HST_F64, SERIES, STEPS);
    hst_estimate_result expected[SERIES];
    assert_ok(hst_estimate_run(&how, &all, expected, NULL, &test_error));
    for (int is_long = 0; is_long <= 1; is_long++) {
        HST_SCOPED(panel) searched = is_long ? long_panel() : wide_panel(*levels, 0, STEPS);
        HST_SCOPED(fit) fit = NULL;
        assert_ok(hst_fit_search(&search, searched, &options, stream, &fit, &test_error));
        HST_SCOPED(panel) measured = is_long ? long_panel() : wide_panel(*levels, 0, STEPS);
        hst_estimate_result found[SERIES];
        assert_ok(
            hst_panel_estimate(&how, measured, &options, found, NULL, 0, stream, &test_error));
        for (int series = 0; series < SERIES; series++) {
            assert_string_equal(hst_fit_describe(fit)->names[series], NAMES[series]);
            assert_near(hst_fit_describe(fit)->orders[series].d, least_order(series, STEPS), 0);
            assert_near(found[series].d, expected[series].d, 1e-12);
        }
    }
}

static void a_walk_forward_uses_only_earlier_steps(void)
{
    const hst_search_options search = {sizeof search, .window = WINDOW, .refit_every = PAST};
    HST_SCOPED(panel) panel = wide_panel(*levels, 0, STEPS);
    HST_SCOPED(fit) fit = NULL;
    hst_array out = test_rows_create(home, dtype, SERIES, STEPS, NULL);
    assert_ok(hst_fit_search(&search, panel, &options, stream, &fit, &test_error));
    assert_ok(hst_fit_transform(fit, panel, &options, &out, stream, &test_error));
    double *found = take(&out);
    double d = NAN;
    for (int i = 0; i < VALUES; i++) {
        int step = i % STEPS;
        if (step % PAST == 0)
            d = step ? least_order(i / STEPS, step) : NAN;
        check_value(found[i], difference(i / STEPS, step, d, WINDOW));
    }
    check_inverse(fit, found);
    free(found);
}

/* Half way, a second filter takes over the state of the first. */
static void a_filter_gives_what_a_transform_gives(void)
{
    for (int series = 0; series <= SERIES; series += SERIES) {
        HST_SCOPED(fit) fit = fit_of(series);
        HST_SCOPED(fit_filter) first = NULL;
        HST_SCOPED(fit_filter) second = NULL;
        assert_ok(hst_fit_filter_create(fit, &options, dtype, SERIES, 0, &first, &test_error));
        assert_ok(hst_fit_filter_create(fit, &options, dtype, SERIES, 0, &second, &test_error));
        hst_array in = test_rows_create(cpu, dtype, SERIES, STEPS, *levels);
        in.shape[1] = 1;
        for (int step = 0; step < PAST; step++, in.offset += (int64_t)hst_dtype_size(dtype))
            assert_ok(hst_fit_filter_push(first, &in, NULL, &test_error));
        double state[SERIES * WINDOW];
        int64_t steps[SERIES];
        hst_array recent = hst_array_matrix(state, NULL, dtype, SERIES, WINDOW);
        assert_ok(hst_fit_filter_save(first, &recent, steps, &test_error));
        assert_ok(hst_fit_filter_restore(second, &recent, steps, &test_error));
        /* Its one bad series has the largest order, and must not leave the others changed. */
        assert_fails(hst_fit_filter_restore(second, &recent, (int64_t[]){0, -1, 0}, &test_error),
                     HST_INVALID, "-1 steps");

        in.shape[1] = STEPS - PAST;
        HST_SCOPED(panel) panel = panel_of((hst_table){.values = in, .names = NAMES});
        hst_array out = test_rows_create(cpu, dtype, SERIES, STEPS - PAST, NULL);
        assert_ok(hst_fit_filter_push(first, &in, &out, &test_error));
        check_differences(&out, series);
        out = test_rows_create(cpu, dtype, SERIES, STEPS - PAST, NULL);
        assert_ok(hst_fit_filter_push_panel(second, panel, &out, &test_error));
        check_differences(&out, series);
        hst_buffer_free(in.buffer);
    }
}

typedef struct sharer {
    const hst_fit *fit;
    const hst_panel *panel;
    hst_array out;
    hst_status status;
} sharer;

static void *transform_often(void *context)
{
    sharer *self = context;
    HST_SCOPED(stream) own = NULL;
    self->status = stream ? hst_stream_create(device, &own, NULL) : HST_OK;
    for (int i = 0; i < 10 && self->status == HST_OK; i++)
        self->status = hst_fit_transform(self->fit, self->panel, &options, &self->out, own, NULL);
    if (own && self->status == HST_OK)
        self->status = hst_stream_wait(own, NULL);
    return NULL;
}

static void threads_share_a_fit(void)
{
    HST_SCOPED(panel) panel = wide_panel(*levels, 0, STEPS);
    HST_SCOPED(fit) fit = fit_of(SERIES);
    sharer sharers[THREADS];
    pthread_t threads[THREADS];
    if (stream)
        assert_ok(hst_stream_wait(stream, &test_error));
    for (int i = 0; i < THREADS; i++) {
        sharers[i] =
            (sharer){fit, panel, .out = test_rows_create(home, dtype, SERIES, STEPS - i, NULL)};
        assert_int_equal(pthread_create(&threads[i], NULL, transform_often, &sharers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(sharers[i].status, HST_OK);
        check_differences(&sharers[i].out, SERIES);
    }
}

static bool goes_on(void *calls_left, double done)
{
    assert_true(done >= 0 && done < 1);
    return (*(int *)calls_left)-- > 0;
}

static void progress_cancels(void)
{
    const hst_search_options walk = {sizeof walk, .refit_every = PAST};
    const hst_estimate_options how = {.size = sizeof how};
    HST_SCOPED(panel) panel = wide_panel(*levels, 0, STEPS);
    HST_SCOPED(fit) fit = fit_of(SERIES);
    hst_array out = test_rows_create(home, dtype, SERIES, STEPS, NULL);
    hst_estimate_result results[SERIES];
    hst_fit *found = fit;
    int calls_left = 1;
    options.progress = goes_on;
    options.context = &calls_left;
    options.warmup = HST_WARMUP_PARTIAL;
    assert_fails(hst_fit_search(&walk, panel, &options, stream, &found, &test_error), HST_CANCELLED,
                 "cancelled");
    assert_null(found);
    assert_fails(hst_fit_transform(fit, panel, &options, &out, stream, &test_error), HST_CANCELLED,
                 "cancelled");
    assert_fails(hst_fit_invert(fit, panel, &options, &out, stream, &test_error), HST_CANCELLED,
                 "cancelled");
    assert_fails(hst_panel_estimate(&how, panel, &options, results, NULL, 0, stream, &test_error),
                 HST_CANCELLED, "cancelled");
    calls_left = 100;
    options.warmup = HST_WARMUP_DEFAULT;
    assert_ok(hst_fit_transform(fit, panel, &options, &out, stream, &test_error));
    check_differences(&out, SERIES);
}

static void a_refused_value_is_located(void)
{
    double values[SERIES][STEPS];
    for (int i = 0; i < VALUES; i++)
        values[i / STEPS][i % STEPS] = i == STEPS + 70 ? -2 : 1;
    const hst_fit_contents contents = {sizeof contents, .orders = ORDERS, .log = true};
    HST_SCOPED(panel) panel = wide_panel(*values, 0, STEPS);
    HST_SCOPED(fit) fit = NULL;
    HST_SCOPED(report) report = NULL;
    assert_ok(hst_fit_create(&contents, &fit, &test_error));
    assert_ok(hst_report_create(&report, &test_error));
    hst_array out = input_of(NULL, SERIES, STEPS);
    options.report = report;
    assert_fails(hst_fit_transform(fit, panel, &options, &out, stream, &test_error), HST_INVALID,
                 "log of -2");
    const hst_diagnostic *refusal = hst_report_get(report, 0);
    assert_true(refusal->code == HST_CODE_NOT_POSITIVE && refusal->series == 1 &&
                refusal->row == 70);
}

#define assert_refused(call, words) assert_fails(call, HST_INVALID, words)

static void bad_arguments_are_refused(void)
{
    hst_error *error = &test_error;
    HST_SCOPED(panel) panel = wide_panel(*levels, 0, STEPS);
    HST_SCOPED(fit) fit = fit_of(SERIES);
    hst_array out = input_of(NULL, SERIES, STEPS);
    hst_array wrong[] = {out, out, out};
    wrong[0].shape[0]--;
    wrong[1].shape[1]++;
    wrong[2].dtype = HST_I32;
    for (int i = 0; i < COUNT(wrong); i++)
        assert_refused(hst_fit_transform(fit, panel, &options, &wrong[i], stream, error),
                       "must be 3 x 401");
    assert_refused(hst_fit_transform(fit, panel, &options, inputs, stream, error), "overlaps");
    assert_refused(hst_fit_transform(NULL, panel, &options, &out, stream, error), "the fit");
    assert_refused(hst_fit_transform(fit, panel, &(hst_panel_options){0}, &out, stream, error),
                   "size");
    assert_refused(hst_fit_invert(fit, panel, &options, NULL, stream, error), "the output");
    assert_refused(hst_fit_invert(fit, panel, &options, &out, stream, error), "needs a history");
    assert_refused(hst_panel_estimate(&(hst_estimate_options){.size = sizeof(hst_estimate_options)},
                                      panel, &options, NULL, NULL, 0, stream, error),
                   "results");

    hst_fit *none = NULL;
    hst_search_options search = {sizeof search, .refit_every = STEPS + 1};
    assert_refused(hst_fit_search(&search, panel, &options, stream, &none, error), "only 401");
    hst_fit_contents contents = {sizeof contents, .orders = &(hst_fit_order){.d = INFINITY}};
    assert_refused(hst_fit_create(&contents, &none, error), "d ");
    assert_null(none);

    HST_SCOPED(fit_filter) filter = NULL;
    assert_refused(hst_fit_filter_create(fit, &options, dtype, 2, 0, &filter, error), "3 series");
    assert_refused(hst_fit_filter_create(fit, &options, HST_I8, SERIES, 0, &filter, error), "f32");
    assert_ok(hst_fit_filter_create(fit, &options, dtype, SERIES, PAST, &filter, error));
    hst_array host = hst_array_matrix(levels, NULL, dtype, SERIES, STEPS);
    assert_refused(hst_fit_filter_push(filter, &host, NULL, error), "150 steps");
    assert_refused(hst_fit_filter_push(filter, NULL, NULL, error), "the input");
    options.log = true;
    assert_refused(hst_fit_transform(fit, panel, &options, &out, stream, error), "logarithms");
}

static void in_every_variant(void **state)
{
    void (*const *test)(void) = *state;
    hst_device_info info = {.size = sizeof info};
    assert_ok(hst_device_describe(device, &info, &test_error));
    for (int variant = 0; variant < (info.has_f64 ? 8 : 4); variant++) {
        HST_SCOPED(stream) own = NULL;
        if (variant & 1)
            assert_ok(hst_stream_create(device, &own, &test_error));
        stream = own;
        home = variant & 2 ? device : cpu;
        dtype = variant & 4 ? HST_F64 : HST_F32;
        options = (hst_panel_options){sizeof options, .device = device};
        input_count = 0;
        (*test)();
        while (input_count > 0)
            hst_buffer_free(inputs[--input_count].buffer);
    }
}

#define VARIANTS(test)                                              \
    {                                                               \
#test, in_every_variant, .initial_state = &(void (*)(void)) \
        {                                                           \
            test                                                    \
        }                                                           \
    }

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    cpu = test_device_open(0, NULL);
    uint64_t seed = 1;
    for (int series = 0; series < SERIES; series++) {
        double level = 0;
        for (int step = 0; step < STEPS; step++) {
            levels[series][step] = (float)(level += test_uniform(&seed) / 8);
            days[step] = 18000 + step;
        }
    }
    const struct CMUnitTest tests[] = {
        VARIANTS(rows_are_differenced_though_the_fit_is_freed_first),
        VARIANTS(a_long_table_keeps_its_rows),
        VARIANTS(a_history_is_continued_and_inverted),
        VARIANTS(wide_and_long_tables_are_searched_and_estimated),
        VARIANTS(a_walk_forward_uses_only_earlier_steps),
        VARIANTS(a_filter_gives_what_a_transform_gives),
        VARIANTS(threads_share_a_fit),
        VARIANTS(progress_cancels),
        VARIANTS(a_refused_value_is_located),
        VARIANTS(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
