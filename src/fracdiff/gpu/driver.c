/* The driver for CUDA and OpenCL: uploads a plan's tables, and runs its method on plain values. */
#include "base/error.h"
#include "fracdiff/gpu/filter.h"
#include "fracdiff/gpu/spectrum.h"
#include "fracdiff/gpu/sweeps.h"
#include "numeric/rows.h"

#include <stdlib.h>

extern const char hst_source_diff_fused[];

enum { PIECES_A_LAUNCH = 1 << 24 };

#define PLAIN_STEPS "-DLOG=0 -DGAPS=0 -DWINDOWS=0"

typedef struct gpu_driver {
    hst_filter_driver driver;
    hst_gpu_filter filter;
    hst_diff_sweeps sweeps; /* for a window too long for overlap-save */
} gpu_driver;

const hst_gpu_filter *hst_gpu_filter_of(const hst_filter_driver *driver)
{
    return &((const gpu_driver *)driver)->filter;
}

static hst_status run_series(const gpu_driver *self, const hst_filter_rows *rows,
                             hst_stream *stream, hst_error *error)
{
    const hst_gpu_filter *filter = &self->filter;
    HST_SCOPED(buffer) untrusted = NULL;
    if (filter->bits > 0)
        HST_TRY(hst_gpu_filter_list(filter, &rows->in, true, stream, &untrusted, error));
    /* Plain steps use none of these. */
    const hst_gpu_steps steps = {.windows = HST_BUFFER(filter->weights),
                                 .map = filter->weights,
                                 .refused = filter->weights,
                                 .untrusted = untrusted};
    if (!self->sweeps.spectrum)
        return hst_gpu_filter_run(filter, rows, &steps, stream, error);
    HST_TRY(hst_gpu_filter_run_head(filter, rows, &steps, stream, error));
    hst_diff_layout body = hst_filter_body(rows, filter->window, filter->span);
    return body.pieces > 0
               ? hst_diff_sweeps_run(&self->sweeps, filter->gains, rows, &body, stream, error)
               : HST_OK;
}

static hst_status run(hst_filter_driver *driver, const hst_filter_rows *rows, hst_stream *stream,
                      hst_error *error)
{
    const gpu_driver *self = (const gpu_driver *)driver;
    int64_t at_once =
        hst_max(1, PIECES_A_LAUNCH / hst_gpu_filter_pieces(&self->filter, rows->in.shape[1]));
    for (int64_t done = 0; done < rows->in.shape[0]; done += at_once) {
        hst_filter_rows part = *rows;
        part.in = hst_rows_slice(&rows->in, done, at_once);
        part.out = hst_rows_slice(&rows->out, done, at_once);
        HST_TRY(run_series(self, &part, stream, error));
    }
    return HST_OK;
}

static void destroy(hst_filter_driver *driver)
{
    gpu_driver *self = (gpu_driver *)driver;
    hst_buffer_free(self->filter.weights);
    hst_buffer_free(self->filter.gains);
    hst_buffer_free(self->filter.spectrum);
    hst_fft_kernel_free(&self->filter.fused);
    hst_diff_sweeps_free(&self->sweeps);
    free(self);
}

/* Frees `table`, which is NULL if there was no memory for it. */
static hst_status upload(const hst_gpu_filter *own, void *table, hst_buffer **buffer,
                         hst_error *error)
{
    if (!table)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the weights");
    int64_t bytes = own->window * (int64_t)hst_dtype_size(own->dtype);
    hst_status status = hst_gpu_upload(own->device, table, bytes, buffer, error);
    free(table);
    return status;
}

static hst_status plan_fft(gpu_driver *self, const hst_filter *filter, hst_error *error)
{
    hst_gpu_filter *own = &self->filter;
    if (own->bits > 0) {
        self->driver.method_name = "overlap-save";
        HST_TRY(hst_fft_kernel_create(own->device, hst_gpu_filter_fft_shape(own),
                                      hst_source_diff_fused, "diff_fused", PLAIN_STEPS, &own->fused,
                                      error));
        HST_TRY(
            hst_diff_spectrum_upload(own->device, filter, &own->bits, 1, &own->spectrum, error));
    } else {
        self->driver.method_name = "fft";
        HST_TRY(hst_diff_sweeps_create(own->device, filter, &self->sweeps, error));
        own->span = 2 * hst_power_of_two(self->sweeps.size_bits) - hst_filter_halo(filter->window);
    }
    return upload(own, hst_filter_gains(filter), &own->gains, error);
}

static hst_status plan(gpu_driver *self, const hst_filter *filter, hst_error *error)
{
    hst_gpu_filter *own = &self->filter;
    HST_TRY(hst_gpu_filter_build(own, PLAIN_STEPS, error));
    HST_TRY(upload(own, hst_filter_weights(filter), &own->weights, error));
    return own->wants_fft ? plan_fft(self, filter, error) : HST_OK;
}

hst_status hst_filter_plan_gpu(hst_device *device, const hst_filter *filter,
                               hst_filter_driver **driver, hst_error *error)
{
    HST_TRY(hst_fft_check_device(device, filter->dtype, error));
    gpu_driver *self = malloc(sizeof *self);
    if (!self)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a plan");
    *self = (gpu_driver){{run, destroy, "direct"}, .filter = hst_gpu_filter_shape(device, filter)};
    hst_status status = plan(self, filter, error);
    if (status == HST_OK)
        *driver = &self->driver;
    else
        destroy(&self->driver);
    return status;
}
