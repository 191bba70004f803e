#include "scaling.h"

#define QUOTE(text) #text
#define INCLUDE(file) "#include " QUOTE(file) "\n"

int main(void)
{
    float *values = host;
    const float factor = 3;
    find_kernel(INCLUDE(EXAMPLE));
    arguments[0] = (hst_argument){.value = &values, .size = sizeof values};
    arguments[1] = (hst_argument){.value = &factor, .size = sizeof factor};
    CHECK(hst_kernel_launch(kernel, &launch, arguments, 2, NULL, &error) == HST_OK);
    CHECK(host[0] == 3 && host[5] == 18);
}
