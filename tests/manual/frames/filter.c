#include "frame.h"

enum { series = 1 };
hst_diff *plan;
hst_array past, tick, result;

int main(void)
{
    static double values[] = {1, 2, 4, 0};
    const hst_diff_options options = {.size = sizeof options, .d = 0.5, .window = 3};
    open_device();
    CHECK(hst_diff_create(device, &options, &plan, &error) == HST_OK);
    past = hst_array_matrix(values, NULL, HST_F64, series, 2);
    tick = hst_array_matrix(values + 2, NULL, HST_F64, series, 1);
    result = hst_array_matrix(values + 3, NULL, HST_F64, series, 1);
#include EXAMPLE
    CHECK(values[3] == 4 - 2 / 2.0 - 1 / 8.0);
}
