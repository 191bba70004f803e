/* The vector functions against the C library's in long double, at every level and precision. */
#include "elementary_probe.h"
#include "support/rows.h"

#include <float.h>
#include <math.h>

static void probe(hst_variant variant, double x, double found[FUNCTIONS])
{
    HST_PICK_VARIANT(elementary_probe_function, elementary_probe, variant)(x, found);
}

static void check_at(hst_variant variant, long double x)
{
    long double turn = x - roundl(x);
    const long double exact[FUNCTIONS] = {
        expl(x),
        expm1l(x),
        logl(x),
        log1pl(x),
        sinl(turn * M_PIl) * (fmodl(roundl(x), 2) != 0 ? -1 : 1),
        floorl(x),
        -expm1l(-x) / x,
        fabsl(x) < 1e-3 ? x * x * (-0.5L + x * (1 / 3.0L - x * (0.25L - x * (0.2L - x / 6))))
                        : log1pl(x) - x,
        erfcl(x / sqrtl(2)) / 2};
    /* In units of the last place. The tail's exponent is itself rounded. */
    const double allowed[FUNCTIONS] = {2, 3, 3, 3, 3, 0, 4, 50, 20 + (double)(x * x)};
    double found[FUNCTIONS];
    probe(variant, (double)x, found);
    bool narrow = variant.dtype == HST_F32;
    for (int f = 0; f < FUNCTIONS; f++) {
        long double size = fabsl(exact[f]);
        if (isnan(exact[f]))
            assert_true(isnan(found[f]));
        else if (size < (narrow ? FLT_MAX : DBL_MAX) / 1024)
            assert_near(found[f], (double)exact[f],
                        allowed[f] * test_epsilon(variant.dtype) * (double)size +
                            4 * (narrow ? FLT_MIN : DBL_MIN));
    }
}

static void check_limits(hst_variant variant)
{
    double found[FUNCTIONS];
    probe(variant, 0, found);
    assert_true(found[EXP] == 1 && found[LOG] == -INFINITY && found[DECAY] == 1);
    probe(variant, INFINITY, found);
    assert_true(found[EXP] == INFINITY && found[LOG] == INFINITY && found[LOG1P] == INFINITY);
    assert_true(found[DECAY] == 0 && found[TAIL] == 0 && found[FLOOR] == INFINITY);
    probe(variant, -INFINITY, found);
    assert_true(found[EXP] == 0 && found[EXPM1] == -1 && found[TAIL] == 1);
    probe(variant, NAN, found);
    for (int f = 0; f < FUNCTIONS; f++)
        assert_true(isnan(found[f]));
}

static void functions_are_right_to_a_few_places(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (hst_level level = HST_LEVEL_BASELINE; level <= hst_cpu_level(); level++) {
        for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
            hst_variant variant = {level, dtype};
            check_limits(variant);
            check_at(variant, dtype == HST_F32 ? 0x1p-140L : 0x1p-1060L);
            for (int i = 0; i < 20000; i++)
                check_at(variant, test_rounded(dtype, ldexp(test_uniform(&random), 10 - i % 40)));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_are_right_to_a_few_places)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
