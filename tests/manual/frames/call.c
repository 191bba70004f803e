#include "frame.h"

float pixels[480][642];
hst_stream *stream;
hst_array out;

int main(void)
{
    static float blurred[480][640];
    const hst_array copy = hst_array_matrix(blurred, NULL, HST_F32, 480, 640);
    open_device();
    CHECK(hst_stream_create(device, &stream, &error) == HST_OK);
    pixels[479][641] = 6;
#include EXAMPLE
    CHECK(hst_array_copy(&copy, &out, NULL, &error) == HST_OK && blurred[479][639] == 2);
}
