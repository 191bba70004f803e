#include "estimate/walks.h"

double *test_walks(int64_t rows, int64_t length, int sums, uint64_t seed)
{
    double *values = test_doubles(rows * length);
    for (int64_t i = 0; i < rows * length; i++)
        values[i] = test_uniform(&seed) + test_uniform(&seed) + test_uniform(&seed);
    for (int pass = 0; pass < sums; pass++)
        for (int64_t i = 0; i < rows * length; i++)
            values[i] += i % length > 0 ? values[i - 1] : 0;
    return values;
}

void assert_same_test(const hst_unitroot_result *found, const hst_unitroot_result *expected)
{
    assert_int_equal(found->status, expected->status);
    assert_memory_equal(&found->statistic, &expected->statistic, sizeof(double));
    assert_memory_equal(&found->p_value, &expected->p_value, sizeof(double));
    assert_int_equal(found->lags, expected->lags);
    assert_int_equal(found->nobs, expected->nobs);
}
