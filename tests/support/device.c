#include "support/device.h"

#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_required(const char *name)
{
    const char *required = getenv("HURSTLE_TEST_REQUIRE");
    size_t length = strcspn(name, ":");
    for (const char *next = required ? required : ""; *next; next += strspn(next, ", ")) {
        size_t word = strcspn(next, ", ");
        if (word == length && strncmp(next, name, length) == 0)
            return true;
        next += word;
    }
    return false;
}

hst_device *test_device_open(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "cpu";
    hst_device *device = NULL;
    hst_status status = hst_device_open(name, &device, &test_error);
    if (status == HST_OK)
        return device;
    bool skips = status == HST_UNSUPPORTED && !is_required(name);
    printf("%s on %s: %s\n", skips ? "skipped" : "failed", name, test_error.message);
    exit(skips ? TEST_SKIPPED : EXIT_FAILURE);
}
