/* Differencing and back, at every order from 0 to 2. */
#include "inverting.h"
#include "support/device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static hst_device *device;

static void round_trips_hold_for_every_order(void **state)
{
    (void)state;
    const struct {
        const char *name;
        hst_diff_options options;
        int spacing; /* in hundredths */
    } kinds[] = {
        {"threshold, log, history", {.log = true}, 1},
        {"threshold, partial sums", {.warmup = HST_WARMUP_PARTIAL}, 1},
        {"window 500, history", {.window = 500}, 5},
        {"window 500, log, partial", {.window = 500, .log = true, .warmup = HST_WARMUP_PARTIAL}, 5},
        {"expanding, log", {.expanding = true, .log = true}, 50},
    };
    const double edges[] = {1e-4, 0.9999, 1.0001, 1.999, 1.9999};
    double *prices = test_prices(ROUND_TRIP_ROWS);
    for (int i = 0; i < COUNT(kinds); i++) {
        hst_diff_options options = kinds[i].options;
        int spacing = hst_device_native(device) ? 50 : kinds[i].spacing;
        double worst = 0;
        for (int point = -COUNT(edges); point * spacing <= 200; point++) {
            options.d = point < 0 ? edges[-1 - point] : point * spacing / 100.0;
            options.whole_first = options.d > 1;
            worst = fmax(worst, test_round_trip(device, options, prices));
        }
        printf("%s: worst error %.2g\n", kinds[i].name, worst);
    }
    free(prices);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(round_trips_hold_for_every_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
