/* The driver for CUDA and OpenCL: picks the method, uploads its tables and launches it. */
#include "base/error.h"
#include "base/size.h"
#include "fracdiff/gpu/spectrum.h"
#include "fracdiff/gpu/sweeps.h"
#include "numeric/rows.h"

#include <stdlib.h>

extern const char hst_source_diff_direct[];
extern const char hst_source_diff_fused[];

enum {
    LONGEST_DIRECT_WINDOW = 48,
    DIRECT_THREADS = 128,
    /* For each thread. More of the narrower values fit in its registers. */
    DIRECT_RESULTS = 9,
    NARROW_RESULTS = 17,
    MIN_FUSED_BITS = 10,
    PIECES_A_LAUNCH = 1 << 24,
};

typedef struct gpu_driver {
    hst_filter_driver driver;
    hst_device *device;
    int64_t window;
    int results;  /* for each thread of the direct kernel */
    int64_t tile; /* results that a block of the direct kernel does at once */
    int64_t span; /* results in a piece of the body */
    hst_buffer *weights;
    hst_gpu_kernel direct;
    /* For the FFT methods alone, which have either the three after `gains`, or `sweeps`: */
    hst_buffer *gains;
    hst_buffer *spectrum;
    hst_fft_kernel fused;
    hst_gpu_kernel redo;
    hst_diff_sweeps sweeps;
} gpu_driver;

static hst_status run_direct(const gpu_driver *self, const hst_filter_rows *rows,
                             const hst_diff_layout *layout, int missing, hst_stream *stream,
                             hst_error *error)
{
    hst_argument arguments[] = {HST_BUFFER(self->weights), HST_MEMORY(&rows->in),
                                HST_MEMORY(&rows->out), HST_VALUE(*layout), HST_VALUE(missing)};
    return hst_gpu_kernel_launch(&self->direct, rows->in.shape[0] * layout->pieces, arguments,
                                 HST_COUNT(arguments), stream, error);
}

static hst_status run_fused(const gpu_driver *self, const hst_filter_rows *rows,
                            const hst_diff_layout *layout, hst_stream *stream, hst_error *error)
{
    int64_t pieces = rows->in.shape[0] * layout->pieces;
    const uint32_t none = 0;
    HST_SCOPED(buffer) untrusted = NULL;
    HST_TRY(hst_buffer_create(self->device, (pieces + 1) * (int64_t)sizeof none, stream, &untrusted,
                              error));
    HST_TRY(hst_buffer_fill(untrusted, 0, sizeof none, &none, sizeof none, stream, error));
    hst_argument fused[] = {HST_BUFFER(self->spectrum), HST_BUFFER(self->gains),
                            HST_MEMORY(&rows->in),      HST_MEMORY(&rows->out),
                            HST_VALUE(*layout),         HST_BUFFER(untrusted)};
    HST_TRY(hst_fft_kernel_launch(&self->fused, pieces, fused, HST_COUNT(fused), stream, error));
    int64_t resident =
        hst_device_limits_of(self->device)->multiprocessors * (int64_t)(1024 / self->redo.threads);
    uint32_t blocks = (uint32_t)hst_min(resident, pieces * hst_divide_up(layout->span, self->tile));
    hst_argument redo[] = {HST_BUFFER(self->weights), HST_MEMORY(&rows->in), HST_MEMORY(&rows->out),
                           HST_VALUE(*layout),        HST_BUFFER(untrusted), HST_VALUE(blocks)};
    return hst_gpu_kernel_launch(&self->redo, blocks, redo, HST_COUNT(redo), stream, error);
}

static hst_status run_series(const gpu_driver *self, const hst_filter_rows *rows,
                             hst_stream *stream, hst_error *error)
{
    hst_diff_layout head = hst_filter_head(rows, self->window, self->tile);
    hst_diff_layout body = hst_filter_body(rows, self->window, self->span);
    if (head.pieces > 0)
        HST_TRY(run_direct(self, rows, &head, rows->head_missing, stream, error));
    if (body.pieces == 0)
        return HST_OK;
    if (self->fused.twiddles)
        return run_fused(self, rows, &body, stream, error);
    if (self->sweeps.spectrum)
        return hst_diff_sweeps_run(&self->sweeps, self->gains, rows, &body, stream, error);
    return run_direct(self, rows, &body, false, stream, error);
}

static hst_status run(hst_filter_driver *driver, const hst_filter_rows *rows, hst_stream *stream,
                      hst_error *error)
{
    const gpu_driver *self = (const gpu_driver *)driver;
    int64_t most_pieces = rows->in.shape[1] / hst_min(self->tile, self->span) + 2;
    int64_t at_once = hst_max(1, PIECES_A_LAUNCH / most_pieces);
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
    hst_buffer_free(self->weights);
    hst_buffer_free(self->gains);
    hst_buffer_free(self->spectrum);
    hst_fft_kernel_free(&self->fused);
    hst_diff_sweeps_free(&self->sweeps);
    free(self);
}

/* Frees `table`, which is NULL if there was no memory for it. */
static hst_status upload(const gpu_driver *self, void *table, int64_t count, hst_dtype dtype,
                         hst_buffer **buffer, hst_error *error)
{
    if (!table)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the weights");
    int64_t bytes = count * (int64_t)hst_dtype_size(dtype);
    hst_status status = hst_gpu_upload(self->device, table, bytes, buffer, error);
    free(table);
    return status;
}

/* Measured on an H100. Smaller blocks hide more of each other's waits. */
static double fused_point_cost(hst_dtype dtype, int bits)
{
    static const double costs[][5] = {
        [HST_F64] = {1.15, 1, 1.3, 1.75, 2.5}, [HST_F32] = {1.2, 1, 1.2, 1.3, 1.65}};
    return costs[dtype][bits - MIN_FUSED_BITS];
}

static hst_status build_direct(const gpu_driver *self, hst_dtype dtype, const char *name,
                               hst_gpu_kernel *kernel, hst_error *error)
{
    kernel->threads = (int)(self->tile / self->results);
    return hst_gpu_kernel_build(self->device, hst_source_diff_direct, name, dtype, &kernel->kernel,
                                error, "-DTHREADS=%d -DRESULTS=%d", kernel->threads, self->results);
}

static hst_status plan_fft(gpu_driver *self, const hst_filter *filter, hst_error *error)
{
    const hst_device_limits *limits = hst_device_limits_of(self->device);
    int bits = hst_filter_best_bits(filter, MIN_FUSED_BITS,
                                    hst_fft_block_bits(limits, filter->dtype), 1, fused_point_cost);
    if (bits > 0) {
        self->driver.method_name = "overlap-save";
        HST_TRY(build_direct(self, filter->dtype, "diff_redo", &self->redo, error));
        HST_TRY(hst_fft_kernel_create(
            self->device, hst_fft_shape_for(limits, filter->dtype, bits, HST_FFT_ALONE),
            hst_source_diff_fused, "diff_fused", "", &self->fused, error));
        HST_TRY(hst_diff_spectrum_upload(self->device, filter, &bits, 1, &self->spectrum, error));
    } else {
        self->driver.method_name = "fft";
        HST_TRY(hst_diff_sweeps_create(self->device, filter, &self->sweeps, error));
        bits = self->sweeps.size_bits;
    }
    self->span = 2 * hst_power_of_two(bits) - hst_filter_halo(filter->window);
    return upload(self, hst_filter_gains(filter), filter->window, filter->dtype, &self->gains,
                  error);
}

static hst_status plan(gpu_driver *self, const hst_filter *filter, hst_error *error)
{
    HST_TRY(hst_fft_check_device(self->device, filter->dtype, error));
    /* Short series would leave most of a full block idle. */
    bool is_short = filter->length > 0 && filter->length <= DIRECT_THREADS * DIRECT_RESULTS / 2;
    bool is_long = filter->length == 0 || filter->length >= 4L * DIRECT_THREADS * NARROW_RESULTS;
    self->results = is_long && filter->dtype == HST_F32 ? NARROW_RESULTS : DIRECT_RESULTS;
    self->tile = (int64_t)(is_short ? 32 : DIRECT_THREADS) * self->results;
    self->span = self->tile;
    HST_TRY(build_direct(self, filter->dtype, "diff_direct", &self->direct, error));
    HST_TRY(upload(self, hst_filter_weights(filter), filter->window, filter->dtype, &self->weights,
                   error));
    return hst_filter_wants_fft(filter, LONGEST_DIRECT_WINDOW) ? plan_fft(self, filter, error)
                                                               : HST_OK;
}

hst_status hst_filter_plan_gpu(hst_device *device, const hst_filter *filter,
                               hst_filter_driver **driver, hst_error *error)
{
    gpu_driver *self = malloc(sizeof *self);
    if (!self)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a plan");
    *self = (gpu_driver){
        .driver = {run, destroy, "direct"}, .device = device, .window = filter->window};
    hst_status status = plan(self, filter, error);
    if (status == HST_OK)
        *driver = &self->driver;
    else
        destroy(&self->driver);
    return status;
}
