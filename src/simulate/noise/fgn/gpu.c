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
#include "simulate/sinks/element.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INLINE static inline
#include "simulate/noise/fgn/portable/slot.h"

extern const char hst_source_fgn_single_block[];
extern const char hst_source_fgn_sweeps[];

enum {
    TRANSFORMS_PER_LAUNCH = 1 << 22,
    WORK_BYTES = 512 << 20,
    /* A smaller cache would lose the points before they are read. */
    MIN_RELAY_CACHE_BYTES = 32 << 20,
};

typedef struct gpu_driver {
    hst_transform transform;
    hst_device *device;
    bool summed;
    int size_bits;
    int64_t point_bytes;
    hst_fft_kernel first; /* the whole transform, or its first and last sweeps */
    hst_fft_middle middle;
    hst_buffer *last_twiddles;
    int64_t lag;
    hst_slot_order order;
} gpu_driver;

/* Some of a run's transforms. */
typedef struct batch {
    const hst_array *rows;
    philox_keys keys;
    uint64_t first_transform;
    int64_t count;
    int64_t first_row; /* -1 if the first path is the second of its pair */
    hst_dtype dtype;   /* of the transform */
    int64_t offset;
    int length;
    const hst_spectrum *spectrum;
    int64_t exponent_offset;
    hst_real_argument least;
    hst_real_argument most;
    hst_real_argument shift;
    hst_real_argument log_step;
    hst_real_argument sigma;
    hst_buffer *position; /* with none, any buffer */
    uint64_t first_path;
    int pair_shift;
} batch;

/* These come last, and are left out where the exponent is fixed. */
enum { BLEND_ARGUMENT_COUNT = 12 };
#define BLEND_ARGUMENTS(part)                                                                      \
    HST_MEMORY(&(part)->spectrum->exponents), HST_VALUE((part)->exponent_offset),                  \
        HST_VALUE((part)->spectrum->exponents.strides[0]), HST_REAL((part)->least, (part)->dtype), \
        HST_REAL((part)->most, (part)->dtype), HST_VALUE((part)->first_row),                       \
        HST_VALUE((part)->rows->shape[0]), HST_REAL((part)->shift, (part)->dtype),                 \
        HST_REAL((part)->log_step, (part)->dtype), HST_REAL((part)->sigma, (part)->dtype),         \
        HST_VALUE((part)->spectrum->blend.first_panel), HST_VALUE((part)->spectrum->blend.panels)
#define USED_COUNT(list, part) \
    (HST_COUNT(list) - ((part)->spectrum->exponents.data ? 0 : BLEND_ARGUMENT_COUNT))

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

static int64_t tiles_of(const gpu_driver *self)
{
    return hst_power_of_two(self->size_bits - self->first.shape.bits) / self->first.shape.batch;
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

/* Which blocks of the sweeps a launch has, and their buffers, as fgn_sweeps.cl names them. */
typedef struct sweep_blocks {
    hst_buffer *work[2];
    hst_buffer *drifts;
    hst_buffer *finished;
    uint32_t tiles;
    uint32_t lag;
} sweep_blocks;

static hst_status launch_sweeps(const gpu_driver *self, const batch *part,
                                const sweep_blocks *blocks, uint32_t first, uint32_t count,
                                hst_stream *stream, hst_error *error)
{
    hst_argument arguments[] = {HST_BUFFER(self->last_twiddles),
                                HST_BUFFER(part->spectrum->amplitudes),
                                HST_VALUE(part->keys),
                                HST_VALUE(part->first_transform),
                                HST_BUFFER(blocks->work[0]),
                                HST_BUFFER(blocks->drifts),
                                HST_BUFFER(blocks->finished),
                                HST_VALUE(first),
                                HST_VALUE(blocks->tiles),
                                HST_VALUE(blocks->lag),
                                OUTPUT_ARGUMENTS(part),
                                POSITION_ARGUMENTS(part),
                                BLEND_ARGUMENTS(part)};
    return hst_fft_kernel_launch(&self->first, (int64_t)count * self->first.shape.batch, arguments,
                                 USED_COUNT(arguments, part), stream, error);
}

static hst_status run_sweeps(const gpu_driver *self, const batch *part, hst_stream *stream,
                             hst_error *error)
{
    HST_SCOPED(buffer) points = NULL;
    HST_SCOPED(buffer) spare = NULL;
    HST_SCOPED(buffer) drifts = NULL;
    HST_SCOPED(buffer) finished = NULL;
    int64_t bytes = part->count * self->point_bytes;
    int64_t counter_bytes = part->count * (int64_t)sizeof(uint32_t);
    HST_TRY(hst_buffer_create(self->device, bytes << self->size_bits, stream, &points, error));
    if (self->middle.count > 0)
        HST_TRY(hst_buffer_create(self->device, bytes << self->size_bits, stream, &spare, error));
    HST_TRY(hst_buffer_create(self->device, bytes, stream, &drifts, error));
    HST_TRY(hst_buffer_create(self->device, counter_bytes, stream, &finished, error));

    uint32_t tiles = (uint32_t)(part->count * tiles_of(self));
    sweep_blocks blocks = {
        {points, spare}, drifts, finished, tiles, (uint32_t)hst_min(self->lag, tiles)};
    if (blocks.lag < tiles) {
        HST_TRY(hst_buffer_fill(finished, 0, counter_bytes, &(uint32_t){0}, sizeof(uint32_t),
                                stream, error));
        return launch_sweeps(self, part, &blocks, 0, tiles + blocks.lag, stream, error);
    }
    HST_TRY(launch_sweeps(self, part, &blocks, 0, tiles, stream, error));
    HST_TRY(hst_fft_middle_run(&self->middle, part->count, self->size_bits, self->first.shape.bits,
                               blocks.work, stream, error));
    return launch_sweeps(self, part, &blocks, tiles, tiles, stream, error);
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
    int64_t indices_per_pair = spectrum->exponents.data ? 2 : 1;
    at_once = hst_max(1, at_once / indices_per_pair);
    hst_dtype dtype = hst_finish_working_type(paths->rows.dtype);
    for (int64_t done = 0; done < count; done += at_once) {
        batch part = {
            .rows = &paths->rows,
            .keys = keys_of(paths->seed),
            .first_transform = first_path / 2 + (uint64_t)done,
            .count = indices_per_pair * hst_min(at_once, count - done),
            .first_row = 2 * done - skipped,
            .dtype = dtype,
            .offset = hst_element_offset(&paths->rows),
            .length = (int)paths->rows.shape[1],
            .spectrum = spectrum,
            .exponent_offset = hst_element_offset(&spectrum->exponents),
            .least = hst_real_of(spectrum->least, dtype),
            .most = hst_real_of(spectrum->most, dtype),
            .shift = hst_real_of(spectrum->blend.shift, dtype),
            .log_step = hst_real_of(spectrum->blend.log_step, dtype),
            .sigma = hst_real_of(spectrum->blend.sigma, dtype),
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
    hst_buffer_free(self->last_twiddles);
    free(self);
}

/* They are scaled for binary_polar. */
static void lay_out(const hst_transform *transform, const hst_embedding *embedding, int64_t plane,
                    void *table)
{
    const hst_slot_order order = *transform->order;
    int64_t bytes = embedding->size * (int64_t)hst_dtype_size(embedding->dtype);
    void *slots = memset((char *)table + plane * bytes, 0, (size_t)bytes);
    int rows = 1 << order.row_bits;
    double gain = sqrt(2 * M_LN2);
    /* A few rows at a time, so that the transposition reads whole cache lines. */
    for (int top = 0; top <= rows; top += 8) {
        for (int entry = 0; entry < 1 << order.entry_bits; entry++) {
            for (int row = top; row < top + 8 && row <= rows; row++) {
                double amplitude =
                    hst_embedding_amplitude(embedding, plane, row + (int64_t)entry * rows);
                hst_store_real(slots, embedding->dtype, slot_of(order, row, entry),
                               gain * amplitude);
            }
        }
    }
}

/* A block's columns should be ready when it comes to them, and still be in the cache. So the lag is
 * half of the blocks that run at once, or a little over a transform where that is more. */
static int64_t relay_lag(const gpu_driver *self, const hst_device_limits *limits)
{
    int64_t running = (int64_t)limits->multiprocessors * self->first.shape.resident;
    return hst_max(running / 2, tiles_of(self) + running / 8);
}

static hst_status build_kernels(gpu_driver *self, const hst_embedding *embedding, hst_error *error)
{
    hst_dtype dtype = embedding->dtype;
    hst_device *device = self->device;
    const hst_device_limits *limits = hst_device_limits_of(device);
    char defines[192];
    size_t used = (size_t)snprintf(defines, sizeof defines,
                                   "-DSUMMED=%d -DCOMPONENT=%d -DTERMS=%d -DPOSITIONED=%d%s",
                                   self->summed, embedding->component, embedding->terms,
                                   embedding->positioned, hst_element_define(embedding->written));
    if (self->size_bits <= hst_fft_block_bits(limits, dtype))
        return hst_fft_kernel_create(
            device, hst_fft_shape_for(limits, dtype, self->size_bits, HST_FFT_GROUPED),
            hst_source_fgn_single_block, "fgn_single_block", defines, &self->first, error);

    hst_fft_tiling tiling = hst_fft_tiling_for(limits, dtype, self->size_bits);
    bool relays = limits->kind == HST_DEVICE_CUDA && limits->cache_bytes >= MIN_RELAY_CACHE_BYTES &&
                  tiling.middle_count == 0;
    hst_format(defines + used, sizeof defines - used, " -DSIZE_BITS=%d -DLAST_SIZE=%d -DRELAYS=%d",
               self->size_bits, 1 << tiling.last.bits, relays);
    HST_TRY(hst_fft_kernel_create(device, tiling.first, hst_source_fgn_sweeps, "fgn_sweeps",
                                  defines, &self->first, error));
    self->lag = relays ? relay_lag(self, limits) : INT64_MAX;
    HST_TRY(hst_fft_upload_twiddles(device, &tiling.last, &self->last_twiddles, error));
    return hst_fft_middle_create(device, dtype, tiling.middle_bits, tiling.middle_count,
                                 &self->middle, error);
}

hst_status hst_fgn_plan_gpu(hst_device *device, const hst_embedding *embedding,
                            hst_transform **transform, hst_error *error)
{
    gpu_driver *self = malloc(sizeof *self);
    if (!self)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a simulation");
    *self = (gpu_driver){
        .transform = {{run, destroy}, lay_out, &self->order},
        .device = device,
        .summed = embedding->summed,
        .size_bits = hst_log2_up(embedding->size),
        .point_bytes = 2 * (int64_t)hst_dtype_size(embedding->dtype),
    };
    hst_status status = build_kernels(self, embedding, error);
    if (status != HST_OK) {
        destroy(&self->transform.driver);
        return status;
    }
    const hst_fft_shape *first = &self->first.shape;
    self->order = (hst_slot_order){self->size_bits - first->bits, first->bits - 1,
                                   hst_log2_up(first->points)};
    *transform = &self->transform;
    return HST_OK;
}
