/* Images of programs, and a device that has no doubles. */
#include "stage/compare.h"
#include "stage/image.h"

#include <stdlib.h>
#include <string.h>

static const char source[] =
    "#include <hurstle/stage.h>\n"
    "HST_STAGE void root(int n, double scale, const uint8_t in[n], float out[n]) {\n"
    "    const float factor = (float)(scale * scale);\n"
    "    HST_PARALLEL for (int i = 0; i < n; i++)\n"
    "        out[i] = factor * sqrtf(in[i]) / (int)(1.5f + hst_uniformf(1, 2, i));\n"
    "}\n";

static void an_image_loads_whole_or_not_at_all(void **state)
{
    (void)state;
    hst_device *host = NULL;
    assert_ok(hst_device_open("cpu", &host, &test_error));
    test_pair pair = test_pair_build(host, source, HST_CHECKS_ALL);
    hst_bytes image = {0};
    hst_bytes lacks = {0};
    assert_ok(hst_program_pack(pair.program, &(hst_emit_options){0}, &image, &lacks, &test_error));
    hst_program *built = pair.program;
    for (size_t size = 0; size < image.size; size += 1 + size / 8) {
        char *cut = memcpy(malloc(size + 1), image.data, size);
        assert_fails(hst_program_load(host, cut, size, &pair.program, &test_error), HST_INVALID,
                     "not the whole image");
        free(cut);
    }
    assert_ok(hst_program_load(host, image.data, image.size, &pair.program, &test_error));
    assert_string_equal(hst_program_report(pair.program), hst_program_report(built));
    test_compare(&pair, "root", "n=1009 scale=0.3", 0);

    hst_program_free(built);
    test_pair_free(&pair);
    hst_bytes_free(&image);
    hst_bytes_free(&lacks);
}

/* To a release that emits other code, an image looks as it does when its source is changed. */
static void stale_code_and_proofs_are_not_used(void **state)
{
    (void)state;
    hst_device *host = NULL;
    assert_ok(hst_device_open("cpu", &host, &test_error));
    static const char mirror[] =
        "#include <hurstle/stage.h>\n"
        "HST_STAGE void mirror(int n, const uint8_t in[n], uint8_t out[n]) {\n"
        "    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = in[n - 1 - i];\n"
        "}\n";
    HST_SCOPED(program) built = test_build(host, mirror, HST_CHECKS_UNPROVED);
    hst_bytes image = {0};
    hst_bytes lacks = {0};
    assert_ok(hst_program_pack(built, &(hst_emit_options){0}, &image, &lacks, &test_error));
    char *constant = memmem(image.data, image.size, "1 - i]", 6);
    assert_non_null(constant);
    constant[0] = '0';
    HST_SCOPED(program) stale = NULL;
    assert_ok(hst_program_load(host, image.data, image.size, &stale, &test_error));
    assert_non_null(strstr(hst_program_warnings(stale), "compile it again"));

    uint8_t in[64] = {0};
    hst_array array = test_vector(in, HST_U8, sizeof in);
    HST_SCOPED(call) call = test_call(stale, "mirror", "");
    assert_ok(hst_call_set_array(call, "in", &array, &test_error));
    assert_fails(hst_call_launch(call, NULL, &test_error), HST_DEVICE_FAULT, "n - 0 - i");
    hst_bytes_free(&image);
    hst_bytes_free(&lacks);
}

static void only_a_nest_that_uses_doubles_needs_them(void **state)
{
    (void)state;
    hst_device *device = NULL;
    setenv("HURSTLE_OPENCL_NO_F64", "1", 1);
    if (hst_device_open("opencl", &device, NULL) != HST_OK)
        skip();
    test_pair pair = test_pair_build(device, source, HST_CHECKS_ALL);
    assert_null(strstr(pair.program->source.data, "double"));
    test_compare(&pair, "root", "n=1009 scale=0.3", 0);
    test_pair_free(&pair);

    char changed[sizeof source];
    memcpy(changed, source, sizeof source);
    strstr(changed, "1.5f")[3] = '0';
    hst_program *program = NULL;
    const hst_program_options options = {.size = sizeof options, .checks = HST_CHECKS_ALL};
    assert_fails(hst_program_build(device, changed, &options, &program, &test_error),
                 HST_UNSUPPORTED, "has no double");
    assert_fails(test_error.status, HST_UNSUPPORTED, "<source>:5:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_image_loads_whole_or_not_at_all),
                                       cmocka_unit_test(stale_code_and_proofs_are_not_used),
                                       cmocka_unit_test(only_a_nest_that_uses_doubles_needs_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
