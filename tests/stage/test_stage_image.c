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

    hst_program *stale = NULL;
    char *constant = memmem(image.data, image.size, "1.5f", 4);
    assert_non_null(constant);
    constant[0] = '2';
    assert_fails(hst_program_load(host, image.data, image.size, &stale, &test_error),
                 HST_UNSUPPORTED, "compile them again");
    hst_program_free(built);
    test_pair_free(&pair);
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
                                       cmocka_unit_test(only_a_nest_that_uses_doubles_needs_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
