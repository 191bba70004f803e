#include "declarations.h"
#include "device/cuda/declarations.h"
#include "device/declare.h"

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
#include <string.h>

/* CUDA 13 keeps this version in the driver, and declares it only for the driver's own build. */
#if CUDA_VERSION >= 13000
CUresult cuStreamGetCaptureInfo_v2(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *,
                                   const CUgraphNode **, size_t *);
#endif

static void types_constants_and_functions_agree(void **state)
{
    (void)state;
    HST_CUDA_TYPES(CHECK_TYPE)
    HST_CUDA_CONSTANTS(CHECK_CONSTANT)
    HST_CUDA_FUNCTIONS(CHECK_FUNCTION)
    HST_CUDA_GRAPH_FUNCTIONS(CHECK_FUNCTION)
    HST_NVRTC_FUNCTIONS(CHECK_FUNCTION)
}

/* cuda.h renames a function whose first version is out of date. The first cuEventElapsedTime has
 * the same signature, and is the only one before CUDA 12.8. */
#define CHECK_SYMBOL(result, name, parameters) \
    check_declaration(!strcmp(#name, SPELL(name)) || !strcmp(#name, "cuEventElapsedTime"), #name);

static void each_symbol_is_the_current_version(void **state)
{
    (void)state;
    HST_CUDA_FUNCTIONS(CHECK_SYMBOL)
}

typedef struct our_copy {
    HST_CUDA_COPY_MEMBERS(HST_DECLARE_MEMBER)
} our_copy;

#define CHECK_MEMBER(name, type)                                                                   \
    check_declaration(offsetof(our_copy, name) == offsetof(CUDA_MEMCPY2D, name) &&                 \
                          __builtin_types_compatible_p(__typeof__((CUDA_MEMCPY2D){0}.name), type), \
                      #name);

static void the_copy_struct_has_the_same_layout(void **state)
{
    (void)state;
    assert_int_equal(sizeof(our_copy), sizeof(CUDA_MEMCPY2D));
    HST_CUDA_COPY_MEMBERS(CHECK_MEMBER)
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_constants_and_functions_agree),
        cmocka_unit_test(each_symbol_is_the_current_version),
        cmocka_unit_test(the_copy_struct_has_the_same_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void)
{
    print_message("skipped: no cuda.h and nvrtc.h; install the CUDA toolkit, or set CUDA_HOME\n");
    return TEST_SKIPPED;
}
#endif
