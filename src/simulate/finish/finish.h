/* The last pass over paths that a driver cannot write as they are wanted. It standardises each,
 * rounds it to 16 bits and moves it to its row of a mix, all in one reading. */
#ifndef HST_SIMULATE_FINISH_FINISH_H
#define HST_SIMULATE_FINISH_FINISH_H

#include "device/array.h"
#include "numeric/cpu/variant.h"
#include "numeric/gpu/kernel.h"

/* It holds nothing that must be freed. Arrays here have the axes (paths, components, length), are
 * in the device's reach, and have been marked as used on the stream. */
typedef struct hst_finish {
    hst_device *device;
    hst_dtype dtype; /* of the paths as they are written */
    bool standardize;
    int64_t components;
    int64_t length;
    hst_variant variant; /* as they are made */
    hst_gpu_kernel kernel;
} hst_finish;

static inline bool hst_finish_changes_values(const hst_finish *finish)
{
    return finish->standardize || hst_dtype_is_half(finish->dtype);
}

/* The type in which paths of `dtype` are stepped and labelled. */
hst_dtype hst_finish_working_type(hst_dtype dtype);

/* Completes a finish whose device, dtype, standardize, components and length are set. */
hst_status hst_finish_build(hst_finish *finish, hst_error *error);

/* How many paths to make at a time, in so many `shares` that are finished in turn. On the CPU each
 * should stay in the cache. */
int64_t hst_finish_batch_paths(const hst_finish *finish, int shares);

/* New memory for paths that have `dropped` values, 0 or 1, before those that are kept. The caller
 * frees the buffer, also after a failure. */
hst_status hst_finish_scratch(const hst_finish *finish, int64_t paths, int dropped,
                              hst_stream *stream, hst_buffer **buffer, hst_array *made,
                              hst_error *error);

/* Path i of `made` goes to row i of `out`, or with `places` to row places[i], unless that is -1.
 * `places` is a row of i32. `made` may be `out`. */
hst_status hst_finish_run(const hst_finish *finish, const hst_array *made, const hst_array *places,
                          const hst_array *out, hst_stream *stream, hst_error *error);

#endif
