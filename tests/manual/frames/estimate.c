#include "frame.h"

enum { count = 2, length = 4097 };
float values[count][length];
hst_estimate_result results[count];

int main(void)
{
    const hst_array rough = hst_array_matrix(values, NULL, HST_F32, count, length);
    open_device();
    simulate("fbm", 0.2, &rough);
#include EXAMPLE
    CHECK(fabs(results[count - 1].hurst - 0.2) < 0.03);
}
