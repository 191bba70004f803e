/* A simulation as the source, and differencing as a stage, against whole series done at once. */
#include "counting.h"
#include "support/device.h"

#include <math.h>
#include <string.h>

enum { PATHS = 7, LENGTH = 301, SEED = 5, FIRST_PATH = 1001 };

static const hst_parameter hurst = {"hurst", .value = 0.3};

/* Puts items back together: along time until the rows are full, and then the next rows. */
typedef struct collected {
    double values[PATHS][LENGTH];
    int64_t row;
    int64_t time;
} collected;

static hst_status collect(void *context, int64_t index, const hst_array *arrays, size_t count,
                          hst_error *error)
{
    (void)index, (void)error;
    collected *into = context;
    int64_t rows = arrays->shape[0];
    int64_t columns = arrays->shape[1];
    assert_true(count == 1 && into->row + rows <= PATHS && into->time + columns <= LENGTH);
    for (int64_t i = 0; i < rows * columns; i++)
        into->values[into->row + i / columns][into->time + i % columns] =
            arrays->dtype == HST_F32 ? ((float *)arrays->data)[i] : ((double *)arrays->data)[i];
    into->time = (into->time + columns) % LENGTH;
    into->row += into->time == 0 ? rows : 0;
    return HST_OK;
}

static hst_simulation_options model_of(hst_dtype dtype)
{
    return (hst_simulation_options){.size = sizeof(hst_simulation_options),
                                    .model = "fbm",
                                    .parameters = &hurst,
                                    .parameter_count = 1,
                                    .steps = LENGTH - 1,
                                    .dtype = dtype};
}

static hst_pipeline *simulated(hst_dtype dtype, int64_t paths, int64_t batch, int64_t piece)
{
    hst_pipeline *pipeline = NULL;
    hst_simulation_options model = model_of(dtype);
    hst_path_options range = {sizeof range, SEED, FIRST_PATH, paths, batch, piece};
    assert_ok(hst_pipeline_create(device, NULL, &pipeline, &test_error));
    assert_ok(hst_pipeline_add_simulation(pipeline, &model, &range, &test_error));
    return pipeline;
}

static collected run_and_collect(hst_pipeline *pipeline)
{
    collected found = {.row = 0};
    assert_ok(hst_pipeline_run(pipeline, collect, &found, &test_error));
    assert_int_equal(found.row, PATHS);
    return found;
}

static collected whole_paths(hst_dtype dtype)
{
    static double room[PATHS * LENGTH];
    hst_simulation *plan = NULL;
    hst_simulation_options model = model_of(dtype);
    hst_array out = hst_array_matrix(room, NULL, dtype, PATHS, LENGTH);
    assert_ok(hst_simulation_create(device, &model, &plan, &test_error));
    assert_ok(hst_simulation_run(plan, SEED, FIRST_PATH, &out, NULL, &test_error));
    hst_simulation_free(plan);
    collected paths = {.row = 0};
    collect(&paths, 0, &out, 1, NULL);
    return paths;
}

static void check_differences(const collected *found, const collected *paths,
                              const hst_diff_options *options, int passes)
{
    int64_t window = options->expanding ? LENGTH : options->window;
    bool is_partial = options->expanding || options->warmup == HST_WARMUP_PARTIAL;
    for (int row = 0; row < PATHS; row++) {
        for (int time = 0; time < LENGTH; time++) {
            double sum = 0;
            double weight = 1;
            for (int lag = 0; lag < window && lag <= time; lag++) {
                sum += weight * paths->values[row][time - lag];
                weight *= -(passes * options->d - lag) / (lag + 1);
            }
            if (time < window - 1 && !is_partial)
                assert_true(isnan(found->values[row][time]));
            else
                assert_near(found->values[row][time], sum,
                            options->dtype == HST_F32 ? 1e-5 : 1e-13);
        }
    }
}

static void batches_and_pieces_make_up_the_same_paths(void **state)
{
    (void)state;
    const collected paths = whole_paths(HST_F64);
    const int64_t cuts[][2] = {{0, 0}, {3, 0}, {PATHS, 100}, {2, 7}, {100, 1000}};
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts; i++) {
        HST_SCOPED(pipeline) pipeline = simulated(HST_F64, PATHS, cuts[i][0], cuts[i][1]);
        collected found = run_and_collect(pipeline);
        assert_memory_equal(found.values, paths.values, sizeof paths.values);
    }
}

static void history_is_carried_on_the_device(void **state)
{
    (void)state;
    const hst_diff_options cases[] = {
        {.size = sizeof *cases, .d = 0.4, .window = 40},
        {.size = sizeof *cases, .d = 0.4, .window = 40, .dtype = HST_F32},
        {.size = sizeof *cases, .d = 0.4, .window = 40, .warmup = HST_WARMUP_PARTIAL},
        {.size = sizeof *cases, .d = 0.4, .expanding = true, .length = LENGTH},
    };
    const int64_t pieces[] = {13, 39, 40, 41, 300};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const collected paths = whole_paths(cases[i].dtype);
        for (size_t j = 0; j < sizeof pieces / sizeof *pieces; j++) {
            HST_SCOPED(pipeline) pipeline = simulated(cases[i].dtype, PATHS, 4, pieces[j]);
            assert_ok(hst_pipeline_add_diff(pipeline, &cases[i], HST_SPAN_PIECE, &test_error));
            collected found = run_and_collect(pipeline);
            check_differences(&found, &paths, &cases[i], 1);
            assert_null(strstr(hst_pipeline_report(pipeline), "upload"));
        }
    }
}

static void items_may_be_whole_series_and_go_round(void **state)
{
    (void)state;
    const collected paths = whole_paths(HST_F64);
    const hst_diff_options options = {.size = sizeof options, .d = 0.2, .expanding = true};
    for (int rounds = 1; rounds <= 3; rounds += 2) {
        HST_SCOPED(pipeline) pipeline = simulated(HST_F64, PATHS, 3, 0);
        assert_ok(hst_pipeline_add_diff(pipeline, &options, HST_SPAN_SERIES, &test_error));
        assert_ok(hst_pipeline_feed_back(pipeline, 1, rounds, 0, &test_error));
        collected found = run_and_collect(pipeline);
        check_differences(&found, &paths, &options, rounds);
        assert_int_equal(part_named(pipeline, "differencing")->calls, 3 * rounds);
        assert_int_equal(part_named(pipeline, "simulation 'fbm'")->calls, 3);
    }
}

/* Gives `paths` in pieces of 1, 2, 3, ... values. With `row` set, item 5 has that many series. */
static hst_status growing_pieces(void *context, int64_t index, hst_item *item, hst_error *error)
{
    const collected *paths = context;
    int64_t time = index * (index + 1) / 2;
    if (time >= LENGTH) {
        hst_item_end(item);
        return HST_OK;
    }
    int64_t shape[] = {index == 5 ? paths->row : PATHS,
                       index + 1 < LENGTH - time ? index + 1 : LENGTH - time};
    void *data = NULL;
    hst_status status = hst_item_array(item, 0, shape, &data, error);
    for (int64_t i = 0; status == HST_OK && i < shape[0] * shape[1]; i++)
        ((double *)data)[i] = paths->values[i / shape[1]][time + i % shape[1]];
    return status;
}

static hst_pipeline *differencing_pieces(collected *paths, const hst_diff_options *options)
{
    hst_pipeline *pipeline = NULL;
    const hst_port rows = {HST_F64, 2, {0}};
    assert_ok(hst_pipeline_create(device, NULL, &pipeline, &test_error));
    assert_ok(hst_pipeline_add_source(pipeline, growing_pieces, paths, &rows, 1, &test_error));
    assert_ok(hst_pipeline_add_diff(pipeline, options, HST_SPAN_PIECE, &test_error));
    return pipeline;
}

static void history_of_a_host_source_starts_afresh_with_each_run(void **state)
{
    (void)state;
    collected paths = whole_paths(HST_F64);
    const hst_diff_options options = {.size = sizeof options, .d = 0.4, .window = 40};
    HST_SCOPED(pipeline) pipeline = differencing_pieces(&paths, &options);
    for (int run = 0; run < 2; run++) {
        collected found = run_and_collect(pipeline);
        check_differences(&found, &paths, &options, 1);
    }
    collected found = {.row = 0};
    paths.row = 2;
    assert_fails(hst_pipeline_run(pipeline, collect, &found, &test_error), HST_INVALID,
                 "differencing, item 5: the item has 2 series, but the history is of 7");
    assert_int_equal(found.time, 1 + 2 + 3 + 4 + 5);
}

static void the_log_and_the_rules_for_gaps_are_those_of_whole_series(void **state)
{
    (void)state;
    collected prices = whole_paths(HST_F64);
    for (int row = 0; row < PATHS; row++)
        for (int time = 0; time < LENGTH; time++)
            prices.values[row][time] = time % (50 + row) == 3 ? NAN : exp(prices.values[row][time]);
    prices.row = PATHS;
    hst_diff_options options = {.size = sizeof options, .d = 0.4, .window = 40, .log = true};
    const hst_missing rules[] = {HST_MISSING_PROPAGATE, HST_MISSING_SKIP, HST_MISSING_FFILL};
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        options.missing = rules[i];
        collected expected;
        hst_array in = hst_array_matrix(prices.values, NULL, HST_F64, PATHS, LENGTH);
        hst_array out = hst_array_matrix(expected.values, NULL, HST_F64, PATHS, LENGTH);
        hst_diff *plan = NULL;
        assert_ok(hst_diff_create(device, &options, &plan, &test_error));
        assert_ok(hst_diff_run(plan, &in, &out, NULL, &test_error));
        hst_diff_free(plan);
        assert_true(isfinite(expected.values[0][50]));
        HST_SCOPED(pipeline) pipeline = differencing_pieces(&prices, &options);
        for (int run = 0; run < 2; run++) {
            collected found = run_and_collect(pipeline);
            for (int at = 0; at < PATHS * LENGTH; at++) {
                double value = found.values[at / LENGTH][at % LENGTH];
                if (isnan(expected.values[at / LENGTH][at % LENGTH]))
                    assert_true(isnan(value));
                else
                    assert_near(value, expected.values[at / LENGTH][at % LENGTH], 1e-13);
            }
        }
    }
    prices.values[2][100] = -1;
    HST_SCOPED(pipeline) pipeline = differencing_pieces(&prices, &options);
    assert_fails(hst_pipeline_run(pipeline, collect, &(collected){.row = 0}, &test_error),
                 HST_INVALID, "item 13: the input, index [2, 100]: cannot take the log of -1");
}

static void an_expanding_window_refuses_more_than_it_was_planned_for(void **state)
{
    (void)state;
    collected paths = whole_paths(HST_F64);
    const hst_diff_options options = {
        .size = sizeof options, .d = 0.4, .expanding = true, .length = LENGTH - 1};
    HST_SCOPED(pipeline) pipeline = differencing_pieces(&paths, &options);
    collected found = {.row = 0};
    assert_fails(hst_pipeline_run(pipeline, collect, &found, &test_error), HST_INVALID,
                 "item 24: the series come to 301 values, but the expanding plan is for 300");
}

static hst_status take_many(void *context, int64_t index, const hst_array *arrays, size_t count,
                            hst_error *error)
{
    (void)context, (void)arrays, (void)count;
    return index < 100 ? HST_OK : fail_with(error, HST_CANCELLED, "enough");
}

static void a_simulation_need_not_end(void **state)
{
    (void)state;
    HST_SCOPED(pipeline) pipeline = simulated(HST_F64, 0, 2, 0);
    assert_fails(hst_pipeline_run(pipeline, take_many, NULL, &test_error), HST_CANCELLED,
                 "sink, item 100: enough");
}

static void mismatches_are_refused_at_once(void **state)
{
    (void)state;
    hst_error *e = &test_error;
    HST_SCOPED(pipeline) pipeline = simulated(HST_F64, 6, 3, 0);
    hst_diff_options options = {.size = sizeof options, .d = 0.4, .window = 400, .dtype = HST_F32};
    assert_fails(hst_pipeline_add_diff(pipeline, &options, HST_SPAN_SERIES, e), HST_INVALID,
                 "differencing is set to f32, but simulation 'fbm' gives f64[3][301]");
    options.dtype = HST_F64;
    assert_fails(hst_pipeline_add_diff(pipeline, &options, HST_SPAN_SERIES, e), HST_INVALID,
                 "the window is 400 values, but the series has only 301");
    assert_fails(hst_pipeline_add_diff(pipeline, &options, (hst_row_span)2, e), HST_INVALID,
                 "span 2");
    options.window = 40;
    assert_ok(hst_pipeline_add_diff(pipeline, &options, HST_SPAN_PIECE, e));
    assert_fails(hst_pipeline_feed_back(pipeline, 1, 2, 0, e), HST_INVALID, "carries history");

    HST_SCOPED(pipeline) empty = NULL;
    hst_simulation_options model = model_of(HST_F64);
    hst_path_options range = {sizeof range, .first_path = UINT64_MAX, .paths = 2};
    assert_ok(hst_pipeline_create(device, NULL, &empty, e));
    assert_fails(hst_pipeline_add_simulation(empty, &model, &range, e), HST_INVALID, "2^64");
    range.paths = -1;
    assert_fails(hst_pipeline_add_simulation(empty, &model, &range, e), HST_INVALID, "negative");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_and_pieces_make_up_the_same_paths),
        cmocka_unit_test(history_is_carried_on_the_device),
        cmocka_unit_test(items_may_be_whole_series_and_go_round),
        cmocka_unit_test(history_of_a_host_source_starts_afresh_with_each_run),
        cmocka_unit_test(the_log_and_the_rules_for_gaps_are_those_of_whole_series),
        cmocka_unit_test(an_expanding_window_refuses_more_than_it_was_planned_for),
        cmocka_unit_test(a_simulation_need_not_end),
        cmocka_unit_test(mismatches_are_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
