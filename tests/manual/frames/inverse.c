#include "frame.h"

enum { history_length = 2 };
const hst_diff_options options = {.size = sizeof options, .d = 0.5, .window = 3};
hst_array history, forecasts, levels;

int main(void)
{
    static double values[] = {1, 2, 4 - 2 / 2.0 - 1 / 8.0, 0};
    history = hst_array_matrix(values, NULL, HST_F64, 1, history_length);
    forecasts = hst_array_matrix(values + 2, NULL, HST_F64, 1, 1);
    levels = hst_array_matrix(values + 3, NULL, HST_F64, 1, 1);
#include EXAMPLE
    CHECK(values[3] == 4);
}
