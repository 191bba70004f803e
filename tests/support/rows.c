#include "support/rows.h"

#include "device/cpu/level.h"
#include "device/device.h"
#include "numeric/twiddle.h"

#include <float.h>
#include <stdlib.h>

enum { GUARD = 67, GAP = 3 };

static const double POISON = -0x1.5a5ap100;

static int64_t fenced_count(int64_t rows, int64_t columns)
{
    return rows * (columns + GAP) + GUARD + GUARD;
}

/* The index of the value at `at` among the rows, or -1 for a guard. */
static int64_t value_index(int64_t at, int64_t rows, int64_t columns)
{
    int64_t row = (at - GUARD) / (columns + GAP);
    int64_t column = (at - GUARD) % (columns + GAP);
    return at >= GUARD && row < rows && column < columns ? row * columns + column : -1;
}

double *test_doubles(int64_t count)
{
    double *values = calloc((size_t)count + 1, sizeof *values);
    if (!values)
        abort();
    return values;
}

hst_array test_rows_create(hst_device *device, hst_dtype dtype, int64_t rows, int64_t columns,
                           const double *values)
{
    int64_t count = fenced_count(rows, columns);
    int64_t size = (int64_t)hst_dtype_size(dtype);
    void *host = test_doubles(count);
    for (int64_t at = 0; at < count; at++) {
        int64_t index = values ? value_index(at, rows, columns) : -1;
        hst_store_real(host, dtype, at, index < 0 ? POISON : values[index]);
    }
    hst_buffer *buffer = NULL;
    assert_ok(hst_buffer_create(device, count * size, NULL, &buffer, &test_error));
    assert_ok(hst_buffer_write(buffer, 0, host, count * size, NULL, &test_error));
    free(host);
    hst_array array = hst_buffer_matrix(buffer, dtype, rows, columns);
    array.offset += GUARD * size;
    array.strides[0] += GAP;
    return array;
}

double *test_rows_take(hst_array *rows)
{
    int64_t count = fenced_count(rows->shape[0], rows->shape[1]);
    void *host = test_doubles(count);
    double *values = test_doubles(count);
    assert_ok(hst_buffer_read(rows->buffer, 0, host, count * (int64_t)hst_dtype_size(rows->dtype),
                              NULL, &test_error));
    for (int64_t at = 0; at < count; at++) {
        double value = rows->dtype == HST_F32 ? ((float *)host)[at] : ((double *)host)[at];
        int64_t index = value_index(at, rows->shape[0], rows->shape[1]);
        if ((index < 0) != (value == POISON))
            fail_msg("%s at %lld, in %lld rows of %lld", index < 0 ? "a guard written" : "no value",
                     (long long)(at - GUARD), (long long)rows->shape[0], (long long)rows->shape[1]);
        if (index >= 0)
            values[index] = value;
    }
    free(host);
    hst_buffer_free(rows->buffer);
    return values;
}

double test_rounded(hst_dtype dtype, double value)
{
    return dtype == HST_F32 ? (float)value : value;
}

double test_epsilon(hst_dtype dtype)
{
    return dtype == HST_F32 ? FLT_EPSILON : DBL_EPSILON;
}

double test_uniform(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return ((double)(*state >> 12) + 0.5) * 0x1p-51 - 1;
}

bool test_compiles_slowly(hst_device *device)
{
    const hst_device_limits *limits = hst_device_limits_of(device);
    return limits->kind == HST_DEVICE_OPENCL && !limits->is_gpu;
}

bool test_use_level(hst_device *device, int level)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    unsetenv("HURSTLE_ISA");
    if (device && hst_device_limits_of(device)->kind != HST_DEVICE_CPU)
        return level == 0;
    if (level > (int)hst_cpu_level())
        return false;
    setenv("HURSTLE_ISA", names[level], 1);
    return true;
}
