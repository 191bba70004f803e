/* Sums from the octaves' nodes, beside the plain sums over every frequency. */
#include "estimate/memory/octaves.h"
#include "support/device.h"
#include "support/rows.h"

#include <math.h>
#include <stdlib.h>

/* As steep as the spectra that it is used for, with its knee at `knee`. */
static double spectrum_at(double index, double knee)
{
    return 1 / (pow((index + 1) / knee, -3) + 1);
}

static void assert_sums_agree(int64_t count)
{
    static hst_octaves octaves;
    double weights[HST_MAX_NODES];
    double *data = test_doubles(count);
    uint64_t state = 1;
    for (int64_t k = 0; k < count; k++)
        data[k] = 1 + test_uniform(&state);
    hst_octaves_start(count, &octaves);
    hst_octaves_reduce(&octaves, data, weights);
    assert_true(octaves.count <= count && octaves.count <= HST_OCTAVE_NODES * log2((double)count));
    for (int64_t knee = 1; knee < 2 * count; knee *= 3) {
        double plain = 0;
        double quick = 0;
        for (int64_t k = 0; k < count; k++)
            plain += data[k] * spectrum_at((double)k, (double)knee);
        for (int node = 0; node < octaves.count; node++)
            quick += weights[node] * spectrum_at(octaves.places[node], (double)knee);
        assert_near(quick / plain, 1, 2e-9);
    }
    free(data);
}

static void sums_have_nine_digits_at_each_level(void **state)
{
    (void)state;
    const int64_t counts[] = {24, 25, 49, 1024, 10007};
    for (int level = 0; level < 3 && test_use_level(test_device_open(0, NULL), level); level++)
        for (int i = 0; i < COUNT(counts); i++)
            assert_sums_agree(counts[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_have_nine_digits_at_each_level)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
