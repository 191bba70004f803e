/* One call over more than 2^32 elements, of a simulation, of differencing and of a stage.
 *
 * A few rows far apart reach the same addresses with little work or memory. A second argument, such
 * as "*far_apart", picks some of the tests. */
#include "large/span.h"
#include "stage/compare.h"
#include "support/device.h"
#include "support/rows.h"

#include <math.h>
#include <stdlib.h>

enum { SEED = 5, ADJACENT = 0 };

static const float POISON = -0x1.5a5ap100F;

static hst_device *device;
static hst_array in;
static hst_array out;
static float found[WINDOW_COUNT];

static int free_spans(void **state)
{
    (void)state;
    test_span_free(&in);
    test_span_free(&out);
    return 0;
}

static void skip_on_a_slow_driver(void)
{
    if (test_compiles_slowly(device)) {
        print_message("skipped: OpenCL on a CPU would take many minutes\n");
        skip();
    }
}

static void poison_windows(void)
{
    for (int i = 0; i < WINDOW_COUNT; i++)
        found[i] = POISON;
    for (int window = 0; window < WINDOWS; window++)
        test_window_write(&out, window, found);
}

static bool holds(const hst_array *rows, int64_t at)
{
    return at / rows->strides[0] < rows->shape[0] && at % rows->strides[0] < rows->shape[1];
}

static void expect(int64_t at, double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance || (isnan(value) && isnan(expected))))
        fail_msg("element %lld is %.9g, and should be %.9g", (long long)at, value, expected);
}

/* ---- Simulation: the paths are those of a small call ---- */

static void check_paths(hst_simulation *plan, const hst_array *rows, int window)
{
    int64_t start = test_window_start(window);
    int64_t stride = rows->strides[0];
    int64_t first = start / stride;
    int64_t count = (start + WINDOW_COUNT - 1) / stride - first + 1;
    hst_array few = test_rows_create(device, HST_F32, count, rows->shape[1], NULL);
    assert_ok(hst_simulation_run(plan, SEED, (uint64_t)first, &few, NULL, &test_error));
    double *paths = test_rows_take(&few);
    test_window_read(&out, window, found);
    for (int64_t at = start; at < start + WINDOW_COUNT; at++) {
        int64_t index = (at / stride - first) * rows->shape[1] + at % stride;
        expect(at, found[at - start], holds(rows, at) ? paths[index] : POISON, 0);
    }
    free(paths);
}

static void check_simulation(const char *model, int64_t steps, int64_t stride)
{
    const hst_simulation_options options = {
        .size = sizeof options, .model = model, .steps = steps, .dtype = HST_F32};
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
    hst_simulation_info info = {.size = sizeof info};
    assert_ok(hst_simulation_describe(plan, &info, &test_error));
    hst_array rows = test_span_rows(&out, info.length, stride ? stride : info.length);
    poison_windows();
    assert_ok(hst_simulation_run(plan, SEED, 0, &rows, NULL, &test_error));
    for (int window = 0; window < WINDOWS; window++)
        check_paths(plan, &rows, window);
    hst_simulation_free(plan);
}

static void paths_lie_far_apart(void **state)
{
    (void)state;
    out = test_span_create(device, HST_F32, false);
    check_simulation("fbm", 1024, SPAN_MARK);
    check_simulation("fbm", 100000, SPAN_MARK);
    check_simulation("fou", 1024, SPAN_MARK);
}

static void paths_fill_the_span(void **state)
{
    (void)state;
    skip_on_a_slow_driver();
    out = test_span_create(device, HST_F32, true);
    check_simulation("fbm", 1024, ADJACENT);
    /* These are also more than 2^32 paths. */
    check_simulation("gn", 1, ADJACENT);
    /* Only a GPU has other code for these. */
    if (out.device) {
        check_simulation("fbm", 100000, ADJACENT);
        check_simulation("fou", 1024, ADJACENT);
    }
}

/* ---- Differencing: the input is zero but in its windows ---- */

static float input_at(int64_t at)
{
    uint64_t state = (uint64_t)at * UINT64_C(0x9E3779B97F4A7C15);
    state ^= state >> 29;
    return (float)test_uniform(&state);
}

static void create_series(bool is_filled)
{
    out = test_span_create(device, HST_F32, is_filled);
    in = test_span_create(device, HST_F32, false);
    for (int window = 0; window < WINDOWS; window++) {
        for (int i = 0; i < WINDOW_COUNT; i++)
            found[i] = input_at(test_window_start(window) + i);
        test_window_write(&in, window, found);
    }
}

static void check_differences(const hst_array *rows, const hst_diff_options *options, int window)
{
    enum { SPACING = 61 };
    int64_t start = test_window_start(window);
    test_window_read(&out, window, found);
    for (int64_t at = start; at < start + WINDOW_COUNT; at++) {
        float value = found[at - start];
        if (!holds(rows, at) || at % rows->strides[0] < options->window - 1) {
            expect(at, value, holds(rows, at) ? NAN : POISON, 0);
        } else if (at % SPACING == 0 || value == POISON) {
            double sum = 0;
            double weight = 1;
            for (int64_t lag = 0; lag < options->window && at - lag >= start; lag++) {
                sum += weight * input_at(at - lag);
                weight *= ((double)lag - options->d) / (double)(lag + 1);
            }
            expect(at, value, sum, 2e-5);
        }
    }
}

static void check_differencing(int64_t window, int64_t length, int64_t stride)
{
    const hst_diff_options options = {
        .size = sizeof options, .d = 0.4, .window = window, .dtype = HST_F32, .length = length};
    hst_array from = test_span_rows(&in, length, stride ? stride : length);
    hst_array to = test_span_rows(&out, length, from.strides[0]);
    hst_diff *plan = NULL;
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    poison_windows();
    assert_ok(hst_diff_run(plan, &from, &to, NULL, &test_error));
    hst_diff_free(plan);
    for (int i = 0; i < WINDOWS; i++)
        check_differences(&to, &options, i);
}

static void series_lie_far_apart(void **state)
{
    (void)state;
    create_series(false);
    check_differencing(8, 100003, SPAN_MARK);
    check_differencing(282, 100003, SPAN_MARK);
    check_differencing(20000, 100003, SPAN_MARK);
}

static void series_fill_the_span(void **state)
{
    (void)state;
    skip_on_a_slow_driver();
    create_series(true);
    check_differencing(8, 1021, ADJACENT);
    check_differencing(8, SPAN_COUNT, ADJACENT);
    check_differencing(282, SPAN_COUNT, ADJACENT);
    if (out.device) {
        check_differencing(282, 1021, ADJACENT);
        check_differencing(20000, SPAN_COUNT, ADJACENT);
    }
}

/* ---- A stage ---- */

static const char stages[] =
    "#include <hurstle/stage.h>\n"
    "HST_STAGE void one_loop(int h, int64_t w, const uint8_t in[h][w], uint8_t out[h][w]) {\n"
    "    HST_PARALLEL for (int64_t x = 0; x < w; x++)\n"
    "        out[0][x] = (uint8_t)(in[0][x] + (x >> 30) + x);\n"
    "}\n"
    "HST_STAGE void two_loops(int h, int w, const uint8_t in[h][w], uint8_t out[h][w]) {\n"
    "    HST_PARALLEL for (int y = 0; y < h; y++)\n"
    "        HST_PARALLEL for (int x = 0; x < w; x++)\n"
    "            out[y][x] = (uint8_t)(in[y][x] + (y >> 17) + x);\n"
    "}\n";

/* Both stages add to an element its index, and its index over 2^30. */
static void check_stage(const hst_program *program, const char *name, int64_t width)
{
    static uint8_t given[WINDOW_COUNT];
    static uint8_t bytes[WINDOW_COUNT];
    test_randomise(HST_U8, given, WINDOW_COUNT, (uint64_t)width);
    for (int window = 0; window < WINDOWS; window++)
        test_window_write(&in, window, given);
    hst_array from = test_span_rows(&in, width, width);
    hst_array to = test_span_rows(&out, width, width);
    HST_SCOPED(call) call = test_call(program, name, "");
    assert_ok(hst_call_set_array(call, "in", &from, &test_error));
    assert_ok(hst_call_set_array(call, "out", &to, &test_error));
    assert_ok(hst_call_launch(call, NULL, &test_error));
    for (int window = 0; window < WINDOWS; window++) {
        test_window_read(&out, window, bytes);
        for (int64_t i = 0, at = test_window_start(window); i < WINDOW_COUNT; i++, at++)
            expect(at, bytes[i], (uint8_t)(given[i] + at / SPAN_MARK + at), 0);
    }
}

static void a_stage_fills_the_span(void **state)
{
    (void)state;
    out = test_span_create(device, HST_U8, true);
    in = test_span_create(device, HST_U8, false);
    HST_SCOPED(program) program = test_build(device, stages, HST_CHECKS_UNPROVED);
    check_stage(program, "one_loop", SPAN_COUNT);
    check_stage(program, "two_loops", SPAN_MARK >> 17);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(paths_lie_far_apart, free_spans),
        cmocka_unit_test_teardown(series_lie_far_apart, free_spans),
        cmocka_unit_test_teardown(a_stage_fills_the_span, free_spans),
        cmocka_unit_test_teardown(paths_fill_the_span, free_spans),
        cmocka_unit_test_teardown(series_fill_the_span, free_spans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
