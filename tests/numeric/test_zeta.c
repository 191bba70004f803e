#include "numeric/portable/zeta.h"
#include "support/check.h"

static void agrees_with_mpmath(void **state)
{
    (void)state;
    static const double cases[][3] = {
        {1.002, 1.5, 499.96344437257908},  {2, 1, 1.6449340668482264},
        {1.5, 0.001, 31625.386966911913},  {2.998, 0.5, 8.4038490512018563},
        {12.2, 1.5, 0.007121215380117902}, {37, 1.5, 3.052273299677652e-7},
        {3, 1000, 5.0050024999991667e-7},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        double values[18];
        for (int later = 0; later < 18 && cases[i][0] - 2 * later > 1; later++) {
            hst_hurwitz_zetas(cases[i][0] - 2 * later, cases[i][1], later + 1, values);
            assert_near(values[later] / cases[i][2], 1, 2e-15);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_mpmath)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
