/* A stage's draws and the labels of ranges and mixes, for good, and each release's image of that
 * stage. The answers were worked out from the formulas of docs/randomness.md, without the library.
 */
#include "base/file.h"
#include "stored/job.h"
#include "support/device.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DRAWS = 5, KEY_SIZE = 3 };
enum { UNIFORM, UNIFORM_F32, NORMAL, NORMAL_F32, KINDS };

static hst_device *device;

static uint64_t keys[DRAWS][KEY_SIZE] = {
    {0, 0, 0},
    {1, 0, 1},
    {1, 7, (UINT64_C(1) << 32) + 1},
    {UINT64_C(0xFEDCBA9876543210), UINT64_C(1) << 31, UINT32_MAX},
    {UINT64_MAX, UINT32_MAX, UINT64_MAX},
};

static const double known[DRAWS][NORMAL + 1] = {
    {0.2929420204600319, 0.29294198751449585, 1.0599793233215944},
    {0.7337101470911875, 0.7337101101875305, 2.414114046335401},
    {0.25064311700407416, 0.2506430745124817, 1.6682592283566842},
    {0.7698841925011948, 0.7698841691017151, 0.63318370237207},
    {0.248387758503668, 0.24838775396347046, 1.2558239874018227},
};

static void check_stage(const hst_program *program)
{
    double found[DRAWS][KINDS] = {0};
    hst_array in = hst_array_matrix(keys, NULL, HST_U64, DRAWS, KEY_SIZE);
    hst_array out = hst_array_matrix(found, NULL, HST_F64, DRAWS, KINDS);
    HST_SCOPED(call) call = NULL;
    assert_ok(hst_call_create(hst_program_stage_at(program, 0), &call, &test_error));
    assert_ok(hst_call_set_array(call, "keys", &in, &test_error));
    assert_ok(hst_call_set_array(call, "out", &out, &test_error));
    assert_ok(hst_call_launch(call, NULL, &test_error));
    for (int i = 0; i < DRAWS; i++) {
        assert_near(found[i][UNIFORM], known[i][UNIFORM], 0);
        assert_near(found[i][UNIFORM_F32], known[i][UNIFORM_F32], 0);
        assert_near(found[i][NORMAL], known[i][NORMAL], 1e-13);
        assert_near(found[i][NORMAL_F32], (float)known[i][NORMAL], 0);
    }
}

static void a_stage_draws_what_it_drew(void **state)
{
    (void)state;
    const hst_program_options options = {.size = sizeof options, .checks = HST_CHECKS_ALL};
    for (int level = 0; test_use_level(device, level); level++) {
        HST_SCOPED(program) program = NULL;
        assert_ok(hst_program_build_file(device, STORED_FOLDER "/programs/draws.c", &options,
                                         &program, &test_error));
        check_stage(program);
    }
}

static void check_image(const char *path)
{
    hst_bytes image = {0};
    assert_ok(hst_file_read(path, &image, &test_error));
    HST_SCOPED(program) program = NULL;
    assert_ok(hst_program_load(device, image.data, image.size, &program, &test_error));
    check_stage(program);

    hst_program *later = NULL;
    image.data[strlen("hurstle stages ")] = '9';
    assert_fails(hst_program_load(device, image.data, image.size, &later, &test_error),
                 HST_UNSUPPORTED, "of version 9, and this release reads");
    hst_bytes_free(&image);
}

static void stored_images_run_and_later_ones_are_refused(void **state)
{
    (void)state;
    glob_t files;
    assert_int_equal(glob(STORED_FOLDER "/samples/*/stages.image", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        check_image(files.gl_pathv[i]);
    globfree(&files);
}

static void check_labels(hst_dtype dtype)
{
    enum { ROWS = 2, LABELS = 2 };
    static const double labels[ROWS * LABELS] = {0.35624230533721857, 1.2909154498483986,
                                                 0.15058477586717345, 2.8668656379450113};
    test_job job;
    test_job_parse(&job, "rbergomi hurst=0.125..0.375 eta=1..3 --steps 40");
    job.options.dtype = dtype;
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(device, &job.options, &plan, &test_error));
    hst_array out = test_rows_create(device, dtype, ROWS, LABELS, NULL);
    assert_ok(hst_simulation_label(plan, UINT64_C(0xFEDCBA9876543210), UINT32_MAX, &out, NULL,
                                   &test_error));
    hst_simulation_free(plan);
    double *found = test_rows_take(&out);
    for (int i = 0; i < ROWS * LABELS; i++)
        assert_near(found[i], labels[i], dtype == HST_F32 ? test_epsilon(dtype) * labels[i] : 0);
    free(found);
}

static void check_mix(hst_dtype dtype)
{
    enum { ROWS = 6, LABELS = 4 };
    static const double labels[ROWS][LABELS] = {
        {0, 0.3, 1, NAN},
        {1, NAN, 0.18016290468145907, 0.35114180491655134},
        {1, NAN, 0.7137258102538989, 0.18341973298811354},
        {1, NAN, 0.08732335028654836, 0.20239923123153858},
        {1, NAN, 0.02092629260335019, 0.2436935998557601},
        {1, NAN, 0.02120190398871687, 0.14734367848723195},
    };
    test_job noise;
    test_job series;
    test_job_parse(&noise, "fgn hurst=choice:0.1,0.3,0.7");
    test_job_parse(&series, "ar sigma=log:0.01..1 ar=0.2,0.125..0.375");
    const hst_simulation_options options = {
        .size = sizeof options,
        .steps = 8,
        .dtype = dtype,
        .mix = (const hst_simulation_options *[]){&noise.options, &series.options},
        .mix_count = 2,
        .mix_weights = (double[]){2, 1.7}};
    HST_SCOPED(simulation) plan = NULL;
    assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
    union {
        float narrow[ROWS][LABELS];
        double wide[ROWS][LABELS];
    } found;
    hst_array out = hst_array_matrix(&found, NULL, dtype, ROWS, LABELS);
    assert_ok(hst_simulation_label(plan, UINT64_C(0xFEDCBA9876543210), UINT32_MAX - 1, &out, NULL,
                                   &test_error));
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < LABELS; i++) {
            double label = dtype == HST_F32 ? found.narrow[row][i] : found.wide[row][i];
            if (isnan(labels[row][i]))
                assert_true(isnan(label));
            else
                assert_near(label, labels[row][i], 8 * test_epsilon(dtype) * labels[row][i]);
        }
    }
}

static void a_mix_gives_the_labels_that_it_gave(void **state)
{
    (void)state;
    for (int level = 0; test_use_level(device, level); level++) {
        check_mix(HST_F64);
        if (!test_compiles_slowly(device))
            check_mix(HST_F32);
    }
}

static void ranges_give_the_labels_that_they_gave(void **state)
{
    (void)state;
    for (int level = 0; test_use_level(device, level); level++) {
        check_labels(HST_F64);
        check_labels(HST_F32);
    }
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stage_draws_what_it_drew),
        cmocka_unit_test(stored_images_run_and_later_ones_are_refused),
        cmocka_unit_test(ranges_give_the_labels_that_they_gave),
        cmocka_unit_test(a_mix_gives_the_labels_that_it_gave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
