#include "frame.h"

enum { series = 2, length = 2001 };
double values[series][length];
hst_order_result results[series];

int main(void)
{
    const hst_array walks = hst_array_matrix(values, NULL, HST_F64, series, length);
    open_device();
    simulate("fbm", 0.5, &walks);
#include EXAMPLE
    CHECK(results[0].status == HST_SERIES_OK && results[0].d > 0 && results[0].d < 1);
}
