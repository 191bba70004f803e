/* The CPU's driver: one transform, which is one pair of paths, at a time on each thread.
 * Paths with their own exponents each take a whole transform. */
#include "simulate/noise/fgn/cpu.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/cpu/job.h"
#include "numeric/cpu/ranges.h"
#include "numeric/rows.h"
#include "numeric/twiddle.h"

#include <stdlib.h>

typedef struct cpu_driver {
    hst_transform transform;
    hst_device *device;
    hst_shared shared;
    hst_fgn_tables tables;
} cpu_driver;

typedef struct cpu_arguments {
    hst_paths paths;
    void *amplitudes;
    hst_blend blend;
    const char *exponents;
} cpu_arguments;

static void make_pair(const void *context, const void *arguments, int64_t item, void *scratch)
{
    const hst_fgn_tables *tables = &((const cpu_driver *)context)->tables;
    const cpu_arguments *given = arguments;
    const hst_paths *paths = &given->paths;
    const char *exponents = given->exponents;
    int64_t skipped = (int64_t)(paths->first_path % 2);
    int64_t index = exponents ? (item + skipped) / 2 : item;
    hst_fgn_pair pair = {.seed = paths->seed,
                         .transform = paths->first_path / 2 + (uint64_t)index,
                         .length = paths->rows.shape[1],
                         .amplitudes = given->amplitudes,
                         .blend = &given->blend};
    for (int half = 0; half < 2; half++) {
        int64_t row = 2 * index + half - skipped;
        if (exponents ? row == item : row >= 0 && row < paths->rows.shape[0])
            pair.paths[half] = hst_rows_address(&paths->rows, row);
    }
    if (exponents)
        pair.exponent = exponents + item * (int64_t)hst_dtype_size(paths->rows.dtype);
    HST_PICK_VARIANT(hst_fgn_pair_function, hst_fgn_make_pair, tables->fft.variant)
    (tables, &pair, scratch);
}

static hst_status run(hst_driver *driver, const hst_paths *paths, hst_stream *stream,
                      hst_error *error)
{
    cpu_driver *self = (cpu_driver *)driver;
    const hst_fft *fft = &self->tables.fft;
    const hst_spectrum *spectrum = paths->spectrum;
    const char *exponents = spectrum->exponents.data;
    cpu_arguments arguments = {*paths, hst_buffer_data(spectrum->amplitudes), spectrum->blend,
                               exponents};
    HST_TRY(hst_cpu_job_use(spectrum->amplitudes, stream, error));
    hst_cpu_job job = {
        .shared = &self->shared,
        .run = make_pair,
        .arguments = &arguments,
        .argument_bytes = sizeof arguments,
        .items = exponents ? paths->rows.shape[0] : hst_paths_transforms(paths),
        .item_values = fft->size,
        .scratch_bytes =
            (exponents ? 3 : 2) * fft->size * (int64_t)hst_dtype_size(fft->variant.dtype),
    };
    return hst_cpu_job_queue(self->device, &job, stream, error);
}

static void destroy(void *context)
{
    cpu_driver *self = context;
    hst_fft_free(&self->tables.fft);
    free(self);
}

static void release(hst_driver *driver)
{
    hst_shared_release(&((cpu_driver *)driver)->shared);
}

typedef struct layout {
    const hst_fft *fft;
    const double *amplitudes;
    void *table;
} layout;

static inline void copy_run(const double *from, int64_t step, int64_t count, hst_dtype dtype,
                            void *table, int64_t at)
{
    if (dtype == HST_F32)
        for (int64_t i = 0; i < count; i++)
            ((float *)table)[at + i] = (float)from[i * step];
    else
        for (int64_t i = 0; i < count; i++)
            ((double *)table)[at + i] = from[i * step];
}

static void lay_out_blocks(void *context, int64_t from, int64_t to)
{
    const layout *self = context;
    const hst_fft *fft = self->fft;
    int64_t lanes = hst_variant_lanes(fft->variant);
    int block_bits = hst_log2_up(fft->rows / lanes);
    for (int64_t place = from; place < to; place++) {
        int64_t block = hst_reverse_bits(place, block_bits);
        int64_t at = place * lanes * lanes;
        for (int64_t k1 = 0; k1 < lanes; k1++, at += lanes) {
            int64_t k = k1 * fft->rows + block * lanes;
            if (k1 < lanes / 2)
                copy_run(self->amplitudes + k, 1, lanes, fft->variant.dtype, self->table, at);
            else
                copy_run(self->amplitudes + fft->size - k, -1, lanes, fft->variant.dtype,
                         self->table, at);
        }
    }
}

static void lay_out(const hst_transform *transform, const hst_embedding *embedding, int64_t plane,
                    void *table)
{
    const hst_fft *fft = &((const cpu_driver *)transform)->tables.fft;
    int64_t lanes = hst_variant_lanes(fft->variant);
    layout work = {fft, embedding->amplitudes + plane * (fft->size / 2 + 1),
                   (char *)table + plane * fft->size * (int64_t)hst_dtype_size(embedding->dtype)};
    hst_for_ranges(fft->rows / lanes, lanes * lanes, lay_out_blocks, &work);
}

hst_status hst_fgn_plan_cpu(hst_device *device, const hst_embedding *embedding,
                            hst_transform **transform, hst_error *error)
{
    cpu_driver *self = calloc(1, sizeof *self);
    if (!self)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a simulation");
    self->transform = (hst_transform){{run, release}, lay_out, NULL};
    self->device = device;
    self->tables.summed = embedding->summed;
    self->tables.component = embedding->component;
    hst_shared_start(&self->shared, self, destroy);
    hst_status status = hst_fft_create(embedding->size, embedding->dtype, &self->tables.fft, error);
    if (status == HST_OK)
        *transform = &self->transform;
    else
        destroy(self);
    return status;
}
