#include "declarations.h"
#include "device/opencl/declarations.h"

#if __has_include(<CL/cl.h>)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

static void types_constants_and_functions_agree(void **state)
{
    (void)state;
    HST_OPENCL_TYPES(CHECK_TYPE)
    HST_OPENCL_ERRORS(CHECK_CONSTANT)
    HST_OPENCL_CONSTANTS(CHECK_CONSTANT)
    HST_OPENCL_FUNCTIONS(CHECK_FUNCTION)
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_constants_and_functions_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void)
{
    print_message("skipped: no CL/cl.h; install opencl-c-headers\n");
    return TEST_SKIPPED;
}
#endif
