#include "scaling.h"

hst_stream *upload, *compute;
hst_event *uploaded;
hst_buffer *values;

int main(void)
{
    /* The fragment frees its buffer, so the kernel leaves its sum on the host. */
    static float sum;
    float *place = &sum;
    find_kernel("HST_KERNEL(scale) { HST_ARGUMENT(0, float *, x); HST_ARGUMENT(1, float *, sum);"
                " if (block->index[0] == 0) *sum = x[0] + x[5]; }");
    CHECK(hst_stream_create(device, &upload, &error) == HST_OK);
    CHECK(hst_stream_create(device, &compute, &error) == HST_OK);
    CHECK(hst_event_create(device, &uploaded, &error) == HST_OK);
    CHECK(hst_buffer_create(device, bytes, upload, &values, &error) == HST_OK);
    arguments[0] = (hst_argument){.buffer = values};
    arguments[1] = (hst_argument){.value = &place, .size = sizeof place};
#include EXAMPLE
    CHECK(sum == 7);
}
