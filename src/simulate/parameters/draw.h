/* The values that a range or an array gives to paths, made on the device. They are the same bit for
 * bit on every device, so labels made anywhere are those that the paths used. */
#ifndef HST_SIMULATE_PARAMETERS_DRAW_H
#define HST_SIMULATE_PARAMETERS_DRAW_H

#include "numeric/cpu/variant.h"
#include "numeric/gpu/kernel.h"
#include "simulate/parameters/value.h"

typedef struct hst_drawn {
    hst_device *device;
    hst_dtype dtype;
    uint32_t name_hash;
    double low;
    double high;
    hst_buffer *array; /* NULL for a range */
    hst_gpu_kernel kernel;
} hst_drawn;

/* After a failure, or when zeroed, `drawn` may still be freed. */
hst_status hst_drawn_create(hst_device *device, hst_dtype dtype, const char *name,
                            const hst_value *value, hst_drawn *drawn, hst_error *error);
void hst_drawn_free(hst_drawn *drawn);

typedef struct hst_draws {
    uint64_t seed;
    uint64_t first_path;
    uint64_t paths_per_draw;
    int64_t paths;
} hst_draws;

/* Makes a matrix with a row for each of `count` parameters and a column for each path. The caller
 * frees the buffer, also after a failure. An array must be long enough. */
hst_status hst_drawn_make(const hst_drawn *drawn, int count, hst_draws draws, hst_stream *stream,
                          hst_buffer **matrix, hst_error *error);

/* What the CPU's vector code needs for one row. */
typedef struct hst_draw_row {
    hst_variant variant;
    hst_draws draws;
    uint32_t name_hash;
    double low;
    double high;
    const void *array;
    void *out;
} hst_draw_row;

typedef void hst_draw_function(const hst_draw_row *row, int64_t first, int64_t end);
HST_DECLARE_VARIANTS(hst_draw_function, hst_draw_values);

#endif
