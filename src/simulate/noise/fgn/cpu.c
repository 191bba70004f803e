/* The CPU's driver: one transform, which is one pair of paths, at a time on each thread.
 * Paths with their own exponents each take a whole transform. */
#include "simulate/noise/fgn/cpu.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/cpu/job.h"
#include "numeric/rows.h"
#include "numeric/twiddle.h"

#include <stdlib.h>

typedef struct cpu_driver {
    hst_driver driver;
    hst_device *device;
    hst_shared shared;
    hst_fgn_tables tables;
} cpu_driver;

typedef struct cpu_arguments {
    hst_paths paths;
    const char *exponents;
} cpu_arguments;

static void make_pair(const void *context, const void *arguments, int64_t item, void *scratch)
{
    const hst_fgn_tables *tables = &((const cpu_driver *)context)->tables;
    const hst_paths *paths = &((const cpu_arguments *)arguments)->paths;
    const char *exponents = ((const cpu_arguments *)arguments)->exponents;
    int64_t skipped = (int64_t)(paths->first_path % 2);
    int64_t index = exponents ? (item + skipped) / 2 : item;
    hst_fgn_pair pair = {.seed = paths->seed,
                         .transform = paths->first_path / 2 + (uint64_t)index,
                         .length = paths->rows.shape[1]};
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
    HST_SCOPED(buffer) exponents = NULL;
    if (self->tables.blend.terms)
        HST_TRY(hst_blend_draw(&self->tables.blend, paths, stream, &exponents, error));
    cpu_arguments arguments = {*paths, hst_buffer_data(exponents)};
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
    free(self->tables.amplitudes);
    free(self);
}

static void release(hst_driver *driver)
{
    hst_shared_release(&((cpu_driver *)driver)->shared);
}

static hst_status fill_tables(const hst_embedding *embedding, hst_fgn_tables *tables,
                              hst_error *error)
{
    HST_TRY(hst_fft_create(embedding->size, embedding->dtype, &tables->fft, error));
    tables->summed = embedding->summed;
    tables->component = embedding->component;
    tables->blend = embedding->blend;
    tables->amplitudes =
        hst_allocate(embedding->planes * embedding->size, hst_dtype_size(embedding->dtype));
    if (!tables->amplitudes)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the spectrum");
    int64_t lanes = hst_variant_lanes(tables->fft.variant);
    int64_t rows = tables->fft.rows;
    int block_bits = hst_log2_up(rows / lanes);
    for (int64_t index = 0; index < embedding->planes << block_bits; index++) {
        int64_t plane = index >> block_bits;
        int64_t block = index - (plane << block_bits);
        int64_t at = plane * embedding->size + hst_reverse_bits(block, block_bits) * lanes * lanes;
        for (int64_t k1 = 0; k1 < lanes; k1++)
            for (int64_t k2 = block * lanes; k2 < (block + 1) * lanes; k2++)
                hst_store_real(tables->amplitudes, embedding->dtype, at++,
                               hst_embedding_amplitude(embedding, plane, k1 * rows + k2));
    }
    return HST_OK;
}

hst_status hst_fgn_plan_cpu(hst_device *device, const hst_embedding *embedding, hst_driver **driver,
                            hst_error *error)
{
    cpu_driver *self = calloc(1, sizeof *self);
    if (!self)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a simulation");
    self->driver = (hst_driver){run, release};
    self->device = device;
    hst_shared_start(&self->shared, self, destroy);
    hst_status status = fill_tables(embedding, &self->tables, error);
    if (status == HST_OK)
        *driver = &self->driver;
    else
        destroy(self);
    return status;
}
