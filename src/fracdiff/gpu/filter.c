#include "fracdiff/gpu/filter.h"

#include "base/error.h"

extern const char hst_source_diff_direct[];
extern const char hst_source_diff_fused[];

enum {
    LONGEST_DIRECT_WINDOW = 48,
    /* The direct sum does this many in the time of the smallest transform. */
    TERMS_A_TRANSFORM = 160000,
    DIRECT_THREADS = 128,
    /* For each thread. More of the narrower values fit in its registers. */
    DIRECT_RESULTS = 9,
    NARROW_RESULTS = 17,
    MIN_FUSED_BITS = 10,
    RESIDENT_THREADS = 384,
};

/* As diff_direct takes it. */
enum { MISSING_NONE, MISSING_WARMUP, MISSING_ALL };

/* Measured on an H100. Smaller blocks hide more of each other's waits. */
static double fused_point_cost(hst_dtype dtype, int bits)
{
    static const double costs[][5] = {
        [HST_F64] = {1.15, 1, 1.3, 1.75, 2.5}, [HST_F32] = {1.2, 1, 1.2, 1.3, 1.65}};
    return costs[dtype][bits - MIN_FUSED_BITS];
}

static int64_t tile_of(const hst_gpu_filter *self)
{
    return (int64_t)self->threads * self->results;
}

hst_gpu_filter hst_gpu_filter_shape(hst_device *device, const hst_filter *filter)
{
    int64_t length = filter->length > 0 ? filter->length : INT32_MAX;
    hst_gpu_filter self = {device, filter->dtype, filter->window, DIRECT_THREADS,
                           .results = DIRECT_RESULTS};
    /* Short series would leave most of a full block idle. */
    if (length <= DIRECT_THREADS * DIRECT_RESULTS / 2)
        self.threads = 32;
    if (filter->dtype == HST_F32 && length >= 4L * DIRECT_THREADS * NARROW_RESULTS)
        self.results = NARROW_RESULTS;
    if (filter->dtype == HST_F32 && self.threads > 32 && length <= 64L * NARROW_RESULTS) {
        self.threads = 64;
        self.results = NARROW_RESULTS;
    }
    self.span = tile_of(&self);
    int64_t longest = TERMS_A_TRANSFORM / hst_round_up(hst_min(length, INT32_MAX), self.span);
    self.wants_fft = hst_filter_wants_fft(filter, hst_max(longest, LONGEST_DIRECT_WINDOW));
    if (self.wants_fft)
        self.bits = hst_filter_best_bits(
            filter, MIN_FUSED_BITS, hst_fft_block_bits(hst_device_limits_of(device), filter->dtype),
            1, fused_point_cost);
    if (self.bits > 0)
        self.span = 2 * hst_power_of_two(self.bits) - hst_filter_halo(filter->window);
    return self;
}

hst_fft_shape hst_gpu_filter_fft_shape(const hst_gpu_filter *self)
{
    hst_fft_shape shape = hst_fft_shape_for(hst_device_limits_of(self->device), self->dtype,
                                            self->bits, HST_FFT_ALONE);
    /* A small block would otherwise be given every register that it could use. */
    shape.resident = (int)hst_max(shape.resident, RESIDENT_THREADS / hst_fft_shape_threads(&shape));
    return shape;
}

static hst_status build_direct(const hst_gpu_filter *self, const char *name, const char *defines,
                               hst_gpu_kernel *kernel, hst_error *error)
{
    kernel->threads = self->threads;
    return hst_gpu_kernel_build(self->device, hst_source_diff_direct, name, self->dtype,
                                &kernel->kernel, error, "-DTHREADS=%d -DRESULTS=%d %s",
                                self->threads, self->results, defines);
}

hst_status hst_gpu_filter_build(hst_gpu_filter *self, const char *defines, hst_error *error)
{
    self->direct_tile = tile_of(self);
    HST_TRY(build_direct(self, "diff_direct", defines, &self->direct, error));
    if (self->bits == 0)
        return HST_OK;
    HST_TRY(build_direct(self, "diff_redo", defines, &self->redo, error));
    hst_buffer *twiddles = self->fused.twiddles;
    hst_status status =
        hst_fft_kernel_build(self->device, hst_gpu_filter_fft_shape(self), hst_source_diff_fused,
                             "diff_fused", defines, &self->fused, error);
    self->fused.twiddles = twiddles;
    return status;
}

hst_status hst_gpu_filter_narrow_head(hst_gpu_filter *self, const char *defines, hst_error *error)
{
    hst_gpu_filter narrow = *self;
    narrow.threads = 32;
    narrow.results = DIRECT_RESULTS;
    self->direct_tile = tile_of(&narrow);
    return build_direct(&narrow, "diff_direct", defines, &self->direct, error);
}

int64_t hst_gpu_filter_pieces(const hst_gpu_filter *self, int64_t length)
{
    return length / hst_min(tile_of(self), self->span) + 2;
}

hst_status hst_gpu_filter_list(const hst_gpu_filter *self, const hst_array *rows, bool empties,
                               hst_stream *stream, hst_buffer **list, hst_error *error)
{
    const uint32_t none = 0;
    int64_t pieces = rows->shape[0] * hst_gpu_filter_pieces(self, rows->shape[1]);
    HST_TRY(
        hst_buffer_create(self->device, (pieces + 1) * (int64_t)sizeof none, stream, list, error));
    return empties ? hst_buffer_fill(*list, 0, sizeof none, &none, sizeof none, stream, error)
                   : HST_OK;
}

static hst_diff_layout with_steps(hst_diff_layout layout, const hst_gpu_steps *steps)
{
    layout.begin = steps->layout.begin;
    layout.table_stride = steps->layout.table_stride;
    layout.window_offset = steps->layout.window_offset;
    layout.window_stride = steps->layout.window_stride;
    layout.map_offset = steps->layout.map_offset;
    return layout;
}

#define STEP_ARGUMENTS(rows, layout, steps)                                                 \
    HST_MEMORY(&(rows)->in), HST_MEMORY(&(rows)->out), HST_VALUE(layout), (steps)->windows, \
        HST_BUFFER((steps)->map)

static hst_status run_direct(const hst_gpu_filter *self, const hst_filter_rows *rows,
                             const hst_gpu_steps *steps, int missing, hst_stream *stream,
                             hst_error *error)
{
    hst_diff_layout layout =
        with_steps(hst_filter_head(rows, self->window, self->direct_tile), steps);
    if (layout.pieces == 0)
        return HST_OK;
    hst_argument arguments[] = {HST_BUFFER(self->weights), STEP_ARGUMENTS(rows, layout, steps),
                                HST_BUFFER(steps->refused), HST_VALUE(missing)};
    return hst_gpu_kernel_launch(&self->direct, rows->in.shape[0] * layout.pieces, arguments,
                                 HST_COUNT(arguments), stream, error);
}

hst_status hst_gpu_filter_run_head(const hst_gpu_filter *self, const hst_filter_rows *rows,
                                   const hst_gpu_steps *steps, hst_stream *stream, hst_error *error)
{
    return run_direct(self, rows, steps, rows->head_missing ? MISSING_ALL : MISSING_NONE, stream,
                      error);
}

static hst_status run_fused(const hst_gpu_filter *self, const hst_filter_rows *rows,
                            const hst_gpu_steps *steps, hst_stream *stream, hst_error *error)
{
    hst_diff_layout layout = with_steps(hst_filter_body(rows, self->window, self->span), steps);
    /* A series with a shorter window starts earlier, inside the head, and has longer pieces. */
    if (steps->has_windows && rows->head_missing) {
        int64_t origin = hst_max(rows->begin, layout.halo - PIECE_ALIGNMENT);
        layout.skips_warmup = true;
        layout.from = rows->begin;
        layout.pieces = hst_divide_up(
            hst_max(1, layout.length - (origin - origin % PIECE_ALIGNMENT)), self->span);
    }
    int64_t pieces = rows->in.shape[0] * layout.pieces;
    if (pieces == 0)
        return HST_OK;
    hst_argument fused[] = {HST_BUFFER(self->spectrum), HST_BUFFER(self->gains),
                            STEP_ARGUMENTS(rows, layout, steps), HST_BUFFER(steps->untrusted)};
    HST_TRY(hst_fft_kernel_launch(&self->fused, pieces, fused, HST_COUNT(fused), stream, error));
    int64_t resident =
        hst_device_limits_of(self->device)->multiprocessors * (int64_t)(1024 / self->threads);
    uint32_t blocks =
        (uint32_t)hst_min(resident, pieces * hst_divide_up(self->span, tile_of(self)));
    hst_argument redo[] = {HST_BUFFER(self->weights), STEP_ARGUMENTS(rows, layout, steps),
                           HST_BUFFER(steps->refused), HST_BUFFER(steps->untrusted),
                           HST_VALUE(blocks)};
    return hst_gpu_kernel_launch(&self->redo, blocks, redo, HST_COUNT(redo), stream, error);
}

hst_status hst_gpu_filter_run(const hst_gpu_filter *self, const hst_filter_rows *rows,
                              const hst_gpu_steps *steps, hst_stream *stream, hst_error *error)
{
    if (self->bits > 0) {
        HST_TRY(hst_gpu_filter_run_head(self, rows, steps, stream, error));
        return run_fused(self, rows, steps, stream, error);
    }
    hst_filter_rows all = *rows;
    all.split = rows->in.shape[1];
    return run_direct(self, &all, steps, rows->head_missing ? MISSING_WARMUP : MISSING_NONE, stream,
                      error);
}
