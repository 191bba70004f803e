#include "numeric/descend.h"
#include "numeric/minimise.h"
#include "support/check.h"

#include <math.h>

typedef struct bowl {
    double centre;
    int calls;
} bowl;

static double lopsided(void *context, double x)
{
    bowl *shape = context;
    shape->calls++;
    assert_true(x >= -1 && x <= 2);
    return exp(x - shape->centre) - x;
}

static double kinked(void *context, double x)
{
    return fabs(x - ((bowl *)context)->centre);
}

static double two_wells(void *context, double x)
{
    (void)context;
    return x < -0.9 ? NAN : fmin((x + 0.5) * (x + 0.5), (x - 1.4) * (x - 1.4) - 0.1);
}

static void finds_a_minimum_from_any_start(void **state)
{
    (void)state;
    static const double centres[] = {-0.9999, -0.3, 0, 0.7, 1.9999};
    for (size_t i = 0; i < sizeof centres / sizeof centres[0]; i++) {
        for (int start = -2; start <= 3; start++) {
            bowl shape = {centres[i], 0};
            hst_search search = {lopsided, &shape, -1, 2, 1e-7};
            assert_near(hst_minimise_from(&search, start, 0.1).x, shape.centre, 2e-7);
            /* Golden sections alone would take over 30. */
            assert_in_range(shape.calls, 3, 25);
            assert_near(hst_minimise_grid(&search, 7).x, shape.centre, 2e-7);
            search.function = kinked;
            assert_near(hst_minimise_from(&search, start, 0.1).x, shape.centre, 2e-7);
        }
    }
}

static void a_minimum_at_an_end_is_exact(void **state)
{
    (void)state;
    bowl shape = {-5, 0};
    hst_search search = {lopsided, &shape, -1, 2, 1e-7};
    assert_true(hst_minimise_from(&search, 0.5, 0.1).x == -1);
    assert_true(hst_minimise_grid(&search, 7).x == -1);
    shape.centre = 5;
    assert_true(hst_minimise_from(&search, 0.5, 0.1).x == 2);
    assert_true(hst_minimise_grid(&search, 7).x == 2);
}

static void a_start_picks_the_near_well_and_a_grid_the_deep_one(void **state)
{
    (void)state;
    hst_search search = {two_wells, NULL, -1, 2, 1e-7};
    assert_near(hst_minimise_from(&search, 0, 0.1).x, -0.5, 2e-7);
    assert_near(hst_minimise_from(&search, -0.85, 0.1).x, -0.5, 2e-7);
    assert_near(hst_minimise_grid(&search, 12).x, 1.4, 2e-7);
}

static double valley(void *context, const double *x, double *gradient)
{
    int count = *(const int *)context;
    double value = 0;
    gradient[0] = 0;
    for (int i = 0; i + 1 < count; i++) {
        double across = x[i + 1] - x[i] * x[i];
        value += 100 * across * across + (1 - x[i]) * (1 - x[i]);
        gradient[i] += -400 * across * x[i] - 2 * (1 - x[i]);
        gradient[i + 1] = 200 * across;
    }
    return value;
}

static void descends_rosenbrocks_valley(void **state)
{
    (void)state;
    for (int count = 2; count <= HST_DESCENT_VARIABLES; count += 9) {
        double x[HST_DESCENT_VARIABLES] = {count == 2 ? -1.2 : 0, count == 2};
        hst_descent descent = {valley, &count, count, 1e-8};
        assert_near(hst_descend(&descent, x), 0, 1e-14);
        for (int i = 0; i < count; i++)
            assert_near(x[i], 1, 1e-7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_minimum_from_any_start),
        cmocka_unit_test(a_minimum_at_an_end_is_exact),
        cmocka_unit_test(a_start_picks_the_near_well_and_a_grid_the_deep_one),
        cmocka_unit_test(descends_rosenbrocks_valley),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
