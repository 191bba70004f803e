/* What the runtime's fragments share: a launch of a kernel `scale` on six floats. */
#ifndef TESTS_MANUAL_SCALING_H
#define TESTS_MANUAL_SCALING_H

#include "frame.h"

float host[] = {1, 2, 3, 4, 5, 6};
const int64_t bytes = sizeof host;
const hst_launch launch = {.grid = {2}, .block = {3}};
hst_argument arguments[2];
hst_kernel *kernel;

static inline void find_kernel(const char *source)
{
    hst_module *module = NULL;
    open_device();
    CHECK(hst_module_compile(device, source, NULL, &module, &error) == HST_OK);
    CHECK(hst_module_kernel(module, "scale", &kernel, &error) == HST_OK);
}

#endif
