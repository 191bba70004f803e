/* What only C can ask of a mix: a stream, a position on the device, and options that are wrong.
 * tests/python/test_mix.py holds its paths to those of its models. */
#include "support/device.h"
#include "support/rows.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS = 12, LABELS = 2 };

static hst_device *device;

static const hst_simulation_options NOISE = {.size = sizeof NOISE,
                                             .model = "fgn",
                                             .parameters =
                                                 &(hst_parameter){"hurst", .text = "0.1..0.9"},
                                             .parameter_count = 1};
static const hst_simulation_options PROCESS = {.size = sizeof PROCESS, .model = "gbm"};
static const hst_simulation_options *const MEMBERS[] = {&NOISE, &PROCESS, &PROCESS};
static const double WEIGHTS[] = {2, 1, 0.01};

static hst_simulation_options mix_options(void)
{
    return (hst_simulation_options){.size = sizeof(hst_simulation_options),
                                    .steps = STEPS,
                                    .mix = MEMBERS,
                                    .mix_count = COUNT(MEMBERS),
                                    .mix_weights = WEIGHTS};
}

/* Queues paths or labels, and frees nothing before the wait. */
static double *queued(hst_simulation *plan, const hst_simulation_inputs *inputs, int64_t rows,
                      int64_t columns)
{
    HST_SCOPED(stream) stream = NULL;
    hst_array out = test_rows_create(device, HST_F64, rows, columns, NULL);
    assert_ok(hst_stream_create(device, &stream, &test_error));
    assert_ok((columns == STEPS ? hst_simulation_run_with : hst_simulation_label_with)(
        plan, inputs, &out, stream, &test_error));
    assert_ok(hst_stream_wait(stream, &test_error));
    return test_rows_take(&out);
}

static void compare_offsets(hst_simulation *plan, uint64_t first_path, int64_t paths)
{
    const uint64_t offsets[] = {UINT64_C(1) << 40, first_path - 1};
    HST_SCOPED(buffer) buffer = NULL;
    assert_ok(hst_buffer_create(device, sizeof offsets, NULL, &buffer, &test_error));
    assert_ok(hst_buffer_write(buffer, 0, offsets, sizeof offsets, NULL, &test_error));
    hst_array seed = hst_buffer_matrix(buffer, HST_U64, 1, 1);
    hst_array path = seed;
    path.offset = sizeof offsets[0];
    const hst_simulation_inputs plain = {sizeof plain, 7 + offsets[0], .first_path = first_path};
    const hst_simulation_inputs moved = {sizeof moved, 7, 1, .seed_offset = &seed,
                                         .path_offset = &path};
    const int widths[] = {STEPS, LABELS};
    for (int i = 0; i < COUNT(widths); i++) {
        double *expected = queued(plan, &plain, paths, widths[i]);
        double *found = queued(plan, &moved, paths, widths[i]);
        assert_memory_equal(found, expected, (size_t)(paths * widths[i]) * sizeof *found);
        free(expected);
        free(found);
    }
}

static void a_position_on_the_device_gives_the_same(void **state)
{
    (void)state;
    const int64_t runs[][2] = {{1, 1}, {255, 2}, {256, 256}, {3 * 256 - 1, 1031}, {100, 97}};
    for (int64_t sharing = 1; sharing <= 3; sharing += 2) {
        hst_simulation_options options = mix_options();
        options.paths_per_draw = sharing;
        HST_SCOPED(simulation) plan = NULL;
        assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
        for (int i = 0; i < COUNT(runs); i++)
            compare_offsets(plan, (uint64_t)runs[i][0], runs[i][1]);
    }
}

static void a_mix_describes_itself(void **state)
{
    (void)state;
    hst_simulation_options options = mix_options();
    hst_simulation_info info = {.size = sizeof info};
    HST_SCOPED(simulation) plan = NULL;
    assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
    assert_ok(hst_simulation_describe(plan, &info, &test_error));
    assert_string_equal(info.model->name, "mix");
    assert_int_equal(info.length, STEPS);
    assert_int_equal(info.label_count, LABELS);
    assert_string_equal(info.labels[0], "model");
    assert_string_equal(info.labels[1], "hurst");
    assert_near(hst_simulation_time(plan, 0), 1.0 / STEPS, 1e-16);

    const hst_simulation_inputs inputs = {
        .size = sizeof inputs, .parameters = NOISE.parameters, .parameter_count = 1};
    hst_array none = hst_array_matrix(NULL, NULL, HST_F64, 0, STEPS);
    assert_int_equal(hst_simulation_run_with(plan, &inputs, &none, NULL, &test_error), HST_INVALID);
    assert_non_null(strstr(test_error.message, "no parameters of its own"));
}

static void assert_refused(hst_simulation_options options, const char *words)
{
    hst_simulation *plan = NULL;
    assert_int_equal(hst_simulation_create(device, &options, &plan, &test_error), HST_INVALID);
    assert_non_null(strstr(test_error.message, words));
    assert_null(plan);
}

static void wrong_options_are_refused(void **state)
{
    (void)state;
    const hst_simulation_options whole = mix_options();
    hst_simulation_options options = whole;
    options.model = "gbm";
    assert_refused(options, "not both");
    options = whole;
    options.mix = NULL;
    assert_refused(options, "mix is NULL");
    options.mix = (const hst_simulation_options *[]){&PROCESS, NULL, &PROCESS};
    assert_refused(options, "model 1");
    options.mix = (const hst_simulation_options *[]){&PROCESS, &PROCESS, &whole};
    assert_refused(options, "model 2, it is a mix itself");
}

static void gradients_are_refused(void **state)
{
    (void)state;
    hst_simulation_options cases[] = {mix_options(), PROCESS, PROCESS};
    cases[1].standardize = 1;
    cases[2].model = "ar";
    cases[2].parameters = &(hst_parameter){"ar", .text = "0.1,0..0.2"};
    cases[2].parameter_count = 1;
    const hst_gradient_options sigma = {sizeof sigma, (const char *[]){"sigma"}, 1};
    for (int i = 0; i < COUNT(cases); i++) {
        HST_SCOPED(simulation) plan = NULL;
        hst_gradient *gradient = NULL;
        cases[i].steps = STEPS;
        assert_ok(hst_simulation_create(test_device_open(0, NULL), &cases[i], &plan, &test_error));
        assert_fails(hst_gradient_create(plan, &sigma, &gradient, &test_error), HST_INVALID,
                     "there are no gradients of");
    }
}

static void nothing_else_takes_16_bits(void **state)
{
    (void)state;
    uint16_t bits[2] = {0x3C00, 0x3C00};
    const hst_array halves = hst_array_matrix(bits, NULL, HST_F16, 2, 1);
    hst_simulation_options options = PROCESS;
    options.steps = STEPS;
    options.parameters = &(hst_parameter){"sigma", .array = &halves};
    options.parameter_count = 1;
    assert_refused(options, "sigma is f16");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_position_on_the_device_gives_the_same),
        cmocka_unit_test(a_mix_describes_itself),
        cmocka_unit_test(wrong_options_are_refused),
        cmocka_unit_test(gradients_are_refused),
        cmocka_unit_test(nothing_else_takes_16_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
