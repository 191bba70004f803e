/* The driver for CUDA and OpenCL. A transform that fits in a block is one kernel. A longer one is a
 * first sweep that draws the noise, any middle ones, and a last that writes the paths. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/text.h"
#include "numeric/gpu/fft_kernel.h"
#include "numeric/portable/philox_keys.h"
#include "numeric/twiddle.h"
#include "simulate/noise/fgn/fgn.h"

#include <math.h>
#include <stdlib.h>

extern const char hst_source_fgn_single_block[];
extern const char hst_source_fgn_first[];
extern const char hst_source_fgn_origin[];
extern const char hst_source_fgn_last[];

enum {
    TRANSFORMS_PER_LAUNCH = 1 << 22,
    WORK_BYTES = 512 << 20,
    ORIGIN_THREADS = 128,
};

typedef struct gpu_driver {
    hst_transform transform;
    hst_device *device;
    bool summed;
    int size_bits;
    int64_t point_bytes;
    hst_fft_kernel first; /* or the whole transform */
    hst_fft_middle middle;
    hst_gpu_kernel origin;
    hst_fft_kernel last;
} gpu_driver;

/* Some of a run's transforms. */
typedef struct batch {
    const hst_array *rows;
    philox_keys keys;
    uint64_t first_transform;
    int64_t count;
    int64_t first_row; /* -1 if the first path is the second of its pair */
    int64_t offset;
    int length;
    const hst_spectrum *spectrum;
    hst_real_argument shift;
    hst_real_argument log_step;
    hst_real_argument sigma;
    hst_buffer *position; /* with none, any buffer */
    uint64_t first_path;
    int pair_shift;
} batch;

/* These come last, and are left out where the exponent is fixed. */
enum { BLEND_ARGUMENT_COUNT = 8 };
#define BLEND_ARGUMENTS(part)                                                            \
    HST_BUFFER((part)->spectrum->exponents), HST_VALUE((part)->first_row),               \
        HST_VALUE((part)->rows->shape[0]), HST_REAL((part)->shift, (part)->rows->dtype), \
        HST_REAL((part)->log_step, (part)->rows->dtype),                                 \
        HST_REAL((part)->sigma, (part)->rows->dtype),                                    \
        HST_VALUE((part)->spectrum->blend.first_panel), HST_VALUE((part)->spectrum->blend.panels)
#define USED_COUNT(list, part) \
    (HST_COUNT(list) - ((part)->spectrum->exponents ? 0 : BLEND_ARGUMENT_COUNT))

#define POSITION_ARGUMENTS(part) \
    HST_BUFFER((part)->position), HST_VALUE((part)->first_path), HST_VALUE((part)->pair_shift)

#define OUTPUT_ARGUMENTS(part)                                                                \
    HST_MEMORY((part)->rows), HST_VALUE((part)->offset), HST_VALUE((part)->rows->strides[0]), \
        HST_VALUE((part)->first_row), HST_VALUE((part)->rows->shape[0]), HST_VALUE((part)->length)

/* Philox's round keys, passed as an argument so that no thread has to derive them. */
static philox_keys keys_of(uint64_t seed)
{
    philox_keys keys;
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
        keys.low[round] = PHILOX_LOW_KEY(seed, round);
        keys.high[round] = PHILOX_HIGH_KEY(seed, round);
    }
    return keys;
}

static bool is_long(const gpu_driver *self)
{
    return self->first.shape.bits < self->size_bits;
}

static hst_status run_single_block(const gpu_driver *self, const batch *part, hst_stream *stream,
                                   hst_error *error)
{
    hst_argument arguments[] = {HST_BUFFER(part->spectrum->amplitudes),
                                HST_VALUE(part->keys),
                                HST_VALUE(part->first_transform),
                                OUTPUT_ARGUMENTS(part),
                                POSITION_ARGUMENTS(part),
                                BLEND_ARGUMENTS(part)};
    return hst_fft_kernel_launch(&self->first, part->count, arguments, USED_COUNT(arguments, part),
                                 stream, error);
}

static hst_status run_sweeps(const gpu_driver *self, const batch *part, hst_stream *stream,
                             hst_error *error)
{
    HST_SCOPED(buffer) points = NULL;
    HST_SCOPED(buffer) spare = NULL;
    HST_SCOPED(buffer) origins = NULL;
    HST_SCOPED(buffer) drifts = NULL;
    int64_t bytes = part->count * self->point_bytes;
    HST_TRY(hst_buffer_create(self->device, bytes << self->size_bits, stream, &points, error));
    if (self->middle.count > 0)
        HST_TRY(hst_buffer_create(self->device, bytes << self->size_bits, stream, &spare, error));
    HST_TRY(hst_buffer_create(self->device, bytes, stream, &origins, error));
    HST_TRY(hst_buffer_create(self->device, bytes, stream, &drifts, error));

    int first_bits = self->first.shape.bits;
    hst_argument first[] = {HST_BUFFER(part->spectrum->amplitudes),
                            HST_VALUE(part->keys),
                            HST_VALUE(part->first_transform),
                            HST_BUFFER(points),
                            HST_BUFFER(drifts),
                            HST_VALUE(self->size_bits),
                            POSITION_ARGUMENTS(part),
                            BLEND_ARGUMENTS(part)};
    HST_TRY(hst_fft_kernel_launch(&self->first, part->count << (self->size_bits - first_bits),
                                  first, USED_COUNT(first, part), stream, error));
    hst_buffer *work[2] = {points, spare};
    HST_TRY(hst_fft_middle_run(&self->middle, part->count, self->size_bits, first_bits, work,
                               stream, error));
    int span_bits = self->size_bits - self->last.shape.bits;
    hst_argument origin[] = {HST_BUFFER(work[0]), HST_BUFFER(origins), HST_VALUE(self->size_bits),
                             HST_VALUE(span_bits)};
    if (self->summed)
        HST_TRY(hst_gpu_kernel_launch(&self->origin, part->count, origin, HST_COUNT(origin), stream,
                                      error));
    hst_argument last[] = {HST_BUFFER(work[0]),    HST_BUFFER(origins),
                           HST_BUFFER(drifts),     HST_VALUE(self->size_bits),
                           OUTPUT_ARGUMENTS(part), POSITION_ARGUMENTS(part)};
    return hst_fft_kernel_launch(&self->last, part->count << span_bits, last, HST_COUNT(last),
                                 stream, error);
}

static hst_status run(hst_driver *driver, const hst_paths *paths, hst_stream *stream,
                      hst_error *error)
{
    const gpu_driver *self = (const gpu_driver *)driver;
    int64_t work_bytes = hst_min(WORK_BYTES, hst_device_limits_of(self->device)->max_buffer_bytes);
    int64_t at_once = is_long(self) ? hst_max(1, work_bytes / self->point_bytes >> self->size_bits)
                                    : TRANSFORMS_PER_LAUNCH;
    int64_t count = hst_paths_transforms(paths);
    const hst_spectrum *spectrum = paths->spectrum;
    hst_buffer *position = paths->values->position;
    /* With a position, the kernels add the first path themselves. */
    uint64_t first_path = position ? 0 : paths->first_path;
    int64_t skipped = (int64_t)(first_path % 2);
    int64_t indices_per_pair = spectrum->exponents ? 2 : 1;
    at_once = hst_max(1, at_once / indices_per_pair);
    for (int64_t done = 0; done < count; done += at_once) {
        batch part = {
            .rows = &paths->rows,
            .keys = keys_of(paths->seed),
            .first_transform = first_path / 2 + (uint64_t)done,
            .count = indices_per_pair * hst_min(at_once, count - done),
            .first_row = 2 * done - skipped,
            .offset = hst_element_offset(&paths->rows),
            .length = (int)paths->rows.shape[1],
            .spectrum = spectrum,
            .shift = hst_real_of(spectrum->blend.shift, paths->rows.dtype),
            .log_step = hst_real_of(spectrum->blend.log_step, paths->rows.dtype),
            .sigma = hst_real_of(spectrum->blend.sigma, paths->rows.dtype),
            .position = position ? position : spectrum->amplitudes,
            .first_path = paths->first_path,
            .pair_shift = paths->pair_shift,
        };
        HST_TRY((is_long(self) ? run_sweeps : run_single_block)(self, &part, stream, error));
    }
    return HST_OK;
}

static void destroy(hst_driver *driver)
{
    gpu_driver *self = (gpu_driver *)driver;
    hst_fft_kernel_free(&self->first);
    hst_fft_middle_free(&self->middle);
    hst_fft_kernel_free(&self->last);
    free(self);
}

/* In the order that the first kernel reads them: column by column, k beside k + size / 2.
 * They are scaled for binary_pair. */
static void lay_out(const hst_transform *transform, const hst_embedding *embedding, int64_t plane,
                    void *table)
{
    const gpu_driver *self = (const gpu_driver *)transform;
    int64_t half = embedding->size / 2;
    int64_t columns = embedding->size >> self->first.shape.bits;
    int64_t rows = half / columns;
    double gain = sqrt(2 * M_LN2);
    /* A few columns at a time, so that both sides of the transposition use whole cache lines. */
    int64_t width = hst_min(columns, 8);
    for (int64_t left = 0; left < columns; left += width) {
        for (int64_t row = 0; row < rows; row++) {
            for (int64_t column = left; column < left + width; column++) {
                int64_t k = row * columns + column;
                hst_complex pair = {gain * hst_embedding_amplitude(embedding, plane, k),
                                    gain * hst_embedding_amplitude(embedding, plane, k + half)};
                hst_store_complex(table, embedding->dtype, plane * half + column * rows + row,
                                  pair);
            }
        }
    }
}

static hst_status build_kernels(gpu_driver *self, const hst_embedding *embedding, hst_error *error)
{
    hst_dtype dtype = embedding->dtype;
    hst_device *device = self->device;
    const hst_device_limits *limits = hst_device_limits_of(device);
    char defines[96];
    hst_format(defines, sizeof defines, "-DSUMMED=%d -DCOMPONENT=%d -DTERMS=%d -DPOSITIONED=%d",
               self->summed, embedding->component, embedding->terms, embedding->positioned);
    if (self->size_bits <= hst_fft_block_bits(limits, dtype))
        return hst_fft_kernel_create(
            device, hst_fft_shape_for(limits, dtype, self->size_bits, HST_FFT_ROWS),
            hst_source_fgn_single_block, "fgn_single_block", defines, &self->first, error);

    int first_bits = hst_fft_row_bits(limits, dtype, self->size_bits);
    int sweep_bits[HST_FFT_MAX_SWEEPS];
    int sweeps = hst_fft_cut(limits, dtype, self->size_bits - first_bits, 1, sweep_bits);
    HST_TRY(hst_fft_kernel_create(device,
                                  hst_fft_shape_for(limits, dtype, first_bits, HST_FFT_ROWS),
                                  hst_source_fgn_first, "fgn_first", defines, &self->first, error));
    HST_TRY(hst_fft_middle_create(device, dtype, sweep_bits, sweeps - 1, &self->middle, error));
    self->origin.threads = ORIGIN_THREADS;
    if (self->summed)
        HST_TRY(hst_gpu_kernel_build(device, hst_source_fgn_origin, "fgn_origin", dtype,
                                     &self->origin.kernel, error, "-DTHREADS=%d", ORIGIN_THREADS));
    return hst_fft_kernel_create(
        device, hst_fft_shape_for(limits, dtype, sweep_bits[sweeps - 1], HST_FFT_COLUMNS),
        hst_source_fgn_last, "fgn_last", defines, &self->last, error);
}

hst_status hst_fgn_plan_gpu(hst_device *device, const hst_embedding *embedding,
                            hst_transform **transform, hst_error *error)
{
    gpu_driver *self = malloc(sizeof *self);
    if (!self)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a simulation");
    *self = (gpu_driver){
        .transform = {{run, destroy}, lay_out, &self->first.shape},
        .device = device,
        .summed = embedding->summed,
        .size_bits = hst_log2_up(embedding->size),
        .point_bytes = 2 * (int64_t)hst_dtype_size(embedding->dtype),
    };
    hst_status status = build_kernels(self, embedding, error);
    if (status == HST_OK)
        *transform = &self->transform;
    else
        destroy(&self->transform.driver);
    return status;
}
