#include "fracdiff/gpu/sweeps.h"

#include "base/error.h"
#include "base/size.h"
#include "fracdiff/gpu/spectrum.h"

#include <stdio.h>

extern const char hst_source_diff_survey[];
extern const char hst_source_diff_sweep[];

enum {
    SURVEY_THREADS = 128,
    LARGEST_GROUP = 4096,
    /* Enough columns for every sweep to fill its blocks. */
    MIN_BITS = 14,
    WORK_BYTES = 512 << 20,
    GROUP_SURVEY_BYTES = 16,
    ROUND_STATE_BYTES = 12,
};

/* Some of a run's pieces, and the memory that they work in. */
typedef struct batch {
    const hst_filter_rows *rows;
    const hst_diff_layout *layout;
    hst_buffer *gains;
    uint32_t first_piece;
    uint32_t group_count; /* in a piece */
    int64_t count;
    hst_buffer *work;
    hst_buffer *groups;
    hst_buffer *states;
    hst_buffer *any_work; /* the last round that had some */
} batch;

static hst_status open_round(const hst_diff_sweeps *self, const batch *part, int round,
                             hst_stream *stream, hst_error *error)
{
    hst_argument survey[] = {
        HST_MEMORY(&part->rows->in),  HST_VALUE(*part->layout), HST_VALUE(part->first_piece),
        HST_VALUE(part->group_count), HST_VALUE(round),         HST_BUFFER(part->states),
        HST_BUFFER(part->groups)};
    hst_argument link[] = {HST_VALUE(*part->layout),     HST_VALUE(part->first_piece),
                           HST_VALUE(part->group_count), HST_VALUE(round),
                           HST_BUFFER(part->states),     HST_BUFFER(part->groups),
                           HST_BUFFER(part->any_work)};
    HST_TRY(hst_gpu_kernel_launch(&self->survey, part->count * part->group_count, survey,
                                  HST_COUNT(survey), stream, error));
    return hst_gpu_kernel_launch(&self->link, part->count, link, HST_COUNT(link), stream, error);
}

static hst_status launch_sweep(const hst_diff_sweeps *self, const hst_fft_kernel *sweep,
                               const batch *part, const hst_argument *arguments, size_t count,
                               hst_stream *stream, hst_error *error)
{
    return hst_fft_kernel_launch(sweep, part->count << (self->size_bits - sweep->shape.bits),
                                 arguments, count, stream, error);
}

#define WORK_ARGUMENTS(self, part) \
    HST_BUFFER((part)->work), HST_VALUE((self)->size_bits), HST_BUFFER((self)->spectrum)
#define PIECE_ARGUMENTS(self, part)                                                        \
    WORK_ARGUMENTS(self, part), HST_BUFFER((part)->states), HST_MEMORY(&(part)->rows->in), \
        HST_VALUE(*(part)->layout), HST_VALUE((part)->first_piece)

static hst_status convolve(const hst_diff_sweeps *self, const batch *part, hst_stream *stream,
                           hst_error *error)
{
    hst_argument first[] = {PIECE_ARGUMENTS(self, part)};
    HST_TRY(launch_sweep(self, &self->down[0], part, first, HST_COUNT(first), stream, error));
    hst_argument work[] = {WORK_ARGUMENTS(self, part)};
    for (int i = 1; i < self->depth; i++)
        HST_TRY(launch_sweep(self, &self->down[i], part, work, 1, stream, error));
    HST_TRY(launch_sweep(self, &self->turn, part, work, HST_COUNT(work), stream, error));
    for (int i = self->depth - 1; i > 0; i--)
        HST_TRY(launch_sweep(self, &self->up[i], part, work, 1, stream, error));
    hst_argument last[] = {PIECE_ARGUMENTS(self, part), HST_BUFFER(part->groups),
                           HST_VALUE(part->group_count), HST_BUFFER(part->gains),
                           HST_MEMORY(&part->rows->out)};
    return launch_sweep(self, &self->up[0], part, last, HST_COUNT(last), stream, error);
}

static hst_status run_rounds(const hst_diff_sweeps *self, const batch *part, hst_stream *stream,
                             hst_error *error)
{
    int busy_round = 0;
    HST_TRY(hst_buffer_fill(part->any_work, 0, sizeof busy_round, &busy_round, sizeof busy_round,
                            stream, error));
    HST_TRY(open_round(self, part, 0, stream, error));
    for (int round = 0; busy_round == round; round++) {
        HST_TRY(convolve(self, part, stream, error));
        HST_TRY(open_round(self, part, round + 1, stream, error));
        HST_TRY(hst_buffer_read(part->any_work, 0, &busy_round, sizeof busy_round, stream, error));
        HST_TRY(hst_stream_wait(stream, error));
    }
    return HST_OK;
}

hst_status hst_diff_sweeps_run(const hst_diff_sweeps *sweeps, hst_buffer *gains,
                               const hst_filter_rows *rows, const hst_diff_layout *layout,
                               hst_stream *stream, hst_error *error)
{
    hst_device *device = sweeps->device;
    int64_t pieces = rows->in.shape[0] * layout->pieces;
    int64_t piece_bytes = 2 * (int64_t)hst_dtype_size(rows->in.dtype) << sweeps->size_bits;
    int64_t work_bytes = hst_min(WORK_BYTES, hst_device_limits_of(device)->max_buffer_bytes);
    int64_t at_once = hst_min(pieces, hst_max(1, work_bytes / piece_bytes));
    int64_t group_count = hst_divide_up(layout->halo + layout->span, sweeps->group);

    HST_SCOPED(buffer) points = NULL;
    HST_SCOPED(buffer) groups = NULL;
    HST_SCOPED(buffer) states = NULL;
    HST_SCOPED(buffer) any_work = NULL;
    HST_TRY(hst_buffer_create(device, at_once * piece_bytes, stream, &points, error));
    HST_TRY(hst_buffer_create(device, at_once * group_count * GROUP_SURVEY_BYTES, stream, &groups,
                              error));
    HST_TRY(hst_buffer_create(device, at_once * ROUND_STATE_BYTES, stream, &states, error));
    HST_TRY(hst_buffer_create(device, sizeof(int), stream, &any_work, error));
    for (int64_t done = 0; done < pieces; done += at_once) {
        batch part = {rows,
                      layout,
                      gains,
                      (uint32_t)done,
                      (uint32_t)group_count,
                      hst_min(at_once, pieces - done),
                      points,
                      groups,
                      states,
                      any_work};
        HST_TRY(run_rounds(sweeps, &part, stream, error));
    }
    return HST_OK;
}

/* Each sweep reads and writes every point. Beside the turn there are two for nine bits or so. */
static double point_cost(hst_dtype dtype, int bits)
{
    return 2.0 * (double)hst_divide_up(bits - 12, dtype == HST_F32 ? 10 : 9) + 1 + bits / 32.0;
}

/* Only the middle sweeps are compiled for the size of their parts. The others take 0. */
static hst_status create_sweep(const hst_diff_sweeps *self, hst_dtype dtype, const char *which,
                               int bits, int part_bits, hst_fft_kernel *kernel, hst_error *error)
{
    char defines[64];
    snprintf(defines, sizeof defines, "-DSWEEP=%s -DGROUP=%d -DPART_BITS=%d", which,
             (int)self->group, part_bits);
    hst_fft_shape shape = hst_fft_shape_for(hst_device_limits_of(self->device), dtype, bits,
                                            kernel == &self->turn ? HST_FFT_ROWS : HST_FFT_COLUMNS);
    return hst_fft_kernel_create(self->device, shape, hst_source_diff_sweep, "diff_sweep", defines,
                                 kernel, error);
}

static hst_status create_step(const hst_diff_sweeps *self, hst_dtype dtype, const char *name,
                              hst_gpu_kernel *kernel, hst_error *error)
{
    kernel->threads = SURVEY_THREADS;
    return hst_gpu_kernel_build(self->device, hst_source_diff_survey, name, dtype, &kernel->kernel,
                                error, "-DTHREADS=%d -DGROUP=%d", SURVEY_THREADS, (int)self->group);
}

hst_status hst_diff_sweeps_create(hst_device *device, const hst_filter *filter,
                                  hst_diff_sweeps *sweeps, hst_error *error)
{
    hst_dtype dtype = filter->dtype;
    *sweeps = (hst_diff_sweeps){
        .device = device,
        .size_bits = hst_filter_best_bits(filter, MIN_BITS, HST_FILTER_MAX_BITS, 1, point_cost),
        .group = hst_min(LARGEST_GROUP, hst_power_of_two(hst_log2_up(filter->window + 1)) / 2),
    };
    const hst_device_limits *limits = hst_device_limits_of(device);
    int bits[HST_FFT_MAX_SWEEPS + 1];
    int row_bits = hst_fft_row_bits(limits, dtype, sweeps->size_bits);
    sweeps->depth = hst_fft_cut(limits, dtype, sweeps->size_bits - row_bits, 1, bits);
    bits[sweeps->depth] = row_bits;
    HST_TRY(create_step(sweeps, dtype, "diff_survey", &sweeps->survey, error));
    HST_TRY(create_step(sweeps, dtype, "diff_link", &sweeps->link, error));
    HST_TRY(create_sweep(sweeps, dtype, "FIRST", bits[0], 0, &sweeps->down[0], error));
    HST_TRY(create_sweep(sweeps, dtype, "LAST", bits[0], 0, &sweeps->up[0], error));
    HST_TRY(create_sweep(sweeps, dtype, "TURN", row_bits, 0, &sweeps->turn, error));
    for (int i = 1, part_bits = sweeps->size_bits; i < sweeps->depth; i++) {
        part_bits -= bits[i - 1];
        HST_TRY(create_sweep(sweeps, dtype, "DOWN", bits[i], part_bits, &sweeps->down[i], error));
        HST_TRY(create_sweep(sweeps, dtype, "UP", bits[i], part_bits, &sweeps->up[i], error));
    }
    return hst_diff_spectrum_upload(device, filter, bits, sweeps->depth + 1, &sweeps->spectrum,
                                    error);
}

void hst_diff_sweeps_free(hst_diff_sweeps *sweeps)
{
    hst_buffer_free(sweeps->spectrum);
    hst_fft_kernel_free(&sweeps->turn);
    for (int i = 0; i < sweeps->depth; i++) {
        hst_fft_kernel_free(&sweeps->down[i]);
        hst_fft_kernel_free(&sweeps->up[i]);
    }
}
