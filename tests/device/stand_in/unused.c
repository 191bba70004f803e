/* Every function that driver.c leaves out fails with CUDA_ERROR_NOT_SUPPORTED. */
#include "device/cuda/declarations.h"

#define DEFINE(result, name, parameters)  \
    __attribute__((weak)) int name(void); \
    int name(void)                        \
    {                                     \
        return 801;                       \
    }

HST_CUDA_FUNCTIONS(DEFINE)
