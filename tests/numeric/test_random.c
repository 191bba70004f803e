/* Philox against Random123, and Box-Muller against long double, on each device and level. */
#include "numeric/gpu/kernel.h"
#include "random_probe.h"
#include "support/device.h"
#include "support/rows.h"

#include <Random123/philox.h>
#include <math.h>
#include <stdlib.h>

extern const char hst_source_random_probe[];

enum { DRAWS = 20000 };

static hst_device *device;
static draw draws[DRAWS];
static uint32_t bits[DRAWS][4];
static double *normals;

/* The published answers of Philox4x32-10, from Random123's kat_vectors. */
static const struct {
    draw in;
    uint32_t out[4];
} known[] = {
    {{{0, 0, 0, 0}, {0, 0}}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
    {{{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
    {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}},
     {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
};

/* Half are uniform. The rest crowd at every distance around 0, a quarter, a half and the end. */
static uint32_t awkward_word(uint64_t *state)
{
    double value = test_uniform(state) * 0x1p31;
    if (test_uniform(state) < 0)
        return (uint32_t)(int64_t)value;
    uint32_t quarter = (uint32_t)(2 * test_uniform(state) + 2) << 30;
    return quarter + (uint32_t)(int64_t)floor(value * exp2(-16 - 16 * test_uniform(state)));
}

static void make_draws(void)
{
    uint64_t state = 1;
    for (int i = 0; i < DRAWS; i++) {
        for (int j = 0; j < 4; j++)
            draws[i].counter[j] = awkward_word(&state);
        for (int j = 0; j < 2; j++)
            draws[i].key[j] = awkward_word(&state);
    }
    for (int i = 0; i < COUNT(known); i++)
        draws[i] = known[i].in;
}

static void probe_gpu(hst_dtype dtype)
{
    hst_gpu_kernel kernel = {.threads = 1};
    HST_SCOPED(buffer) in = NULL;
    HST_SCOPED(buffer) words = NULL;
    HST_SCOPED(buffer) pairs = NULL;
    int64_t pair_bytes = (int64_t)hst_dtype_size(dtype) * 2 * DRAWS;
    assert_ok(hst_gpu_kernel_build(device, hst_source_random_probe, "random_probe", dtype,
                                   &kernel.kernel, &test_error, "%s", ""));
    assert_ok(hst_gpu_upload(device, draws, sizeof draws, &in, &test_error));
    assert_ok(hst_buffer_create(device, sizeof bits, NULL, &words, &test_error));
    assert_ok(hst_buffer_create(device, pair_bytes, NULL, &pairs, &test_error));
    hst_argument arguments[] = {HST_BUFFER(in), HST_BUFFER(words), HST_BUFFER(pairs)};
    assert_ok(hst_gpu_kernel_launch(&kernel, DRAWS, arguments, 3, NULL, &test_error));
    assert_ok(hst_buffer_read(words, 0, bits, sizeof bits, NULL, &test_error));
    assert_ok(hst_buffer_read(pairs, 0, normals, pair_bytes, NULL, &test_error));
}

static void probe(hst_variant variant)
{
    if (hst_device_limits_of(device)->kind != HST_DEVICE_CPU) {
        probe_gpu(variant.dtype);
        return;
    }
    random_probe_function *function =
        HST_PICK_VARIANT(random_probe_function, random_probe, variant);
    for (int i = 0; i < DRAWS; i++)
        function(&draws[i], i, bits[i], (char *)normals + hst_dtype_size(variant.dtype) * 2 * i);
}

static void check_philox(void)
{
    for (int i = 0; i < COUNT(known); i++)
        assert_memory_equal(bits[i], known[i].out, sizeof bits[i]);
    for (int i = 0; i < DRAWS; i++) {
        const uint32_t *c = draws[i].counter;
        philox4x32_ctr_t counter = {{c[0], c[1], c[2], c[3]}};
        philox4x32_key_t key = {{draws[i].key[0], draws[i].key[1]}};
        philox4x32_ctr_t expected = philox4x32(counter, key);
        assert_memory_equal(bits[i], expected.v, sizeof bits[i]);
    }
}

/* A GPU's f32 hardware functions err absolutely; everything else in proportion to the radius. */
static void check_normals(hst_dtype dtype)
{
    bool hardware = dtype == HST_F32 && hst_device_limits_of(device)->is_gpu;
    for (int i = 0; i < DRAWS; i++) {
        long double radius = sqrtl(-2 * logl((draws[i].counter[0] + 0.5L) * 0x1p-32L));
        long double angle = acosl(-1) * 0x1p-31L * draws[i].counter[1];
        double tolerance = hardware ? 8e-6 : 4 * test_epsilon(dtype) * (double)radius;
        for (int part = 0; part < 2; part++) {
            int at = 2 * i + part;
            assert_near(dtype == HST_F32 ? ((float *)normals)[at] : normals[at],
                        (double)(radius * (part ? sinl(angle) : cosl(angle))), tolerance);
        }
    }
}

static void generators_match_their_references(void **state)
{
    (void)state;
    make_draws();
    normals = test_doubles(2 * (int64_t)DRAWS);
    for (int level = 0; test_use_level(device, level); level++) {
        for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
            probe((hst_variant){(hst_level)level, dtype});
            check_philox();
            check_normals(dtype);
        }
    }
    free(normals);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(generators_match_their_references)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
