#include "fracdiff/gpu/sweeps.h"

#include "base/error.h"
#include "base/size.h"

#include <stdio.h>

extern const char hst_source_diff_survey[];
extern const char hst_source_diff_sweep[];

enum {
    SURVEY_THREADS = 128,
    LARGEST_GROUP = 4096,
    /* Enough columns for every sweep to fill its blocks. */
    FEWEST_BITS = 14,
    WORK_BYTES = 512 << 20,
    GROUP_SURVEY_BYTES = 16,
    ROUND_STATE_BYTES = 8,
};

/* Some of a run's pieces, and the memory that they work in. */
typedef struct batch {
    const hst_filter_rows *rows;
    const hst_diff_layout *layout;
    hst_buffer *spectrum;
    hst_buffer *gains;
    uint32_t first_piece;
    uint32_t group_count; /* in a piece */
    int64_t count;
    hst_buffer *work[2];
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

#define PIECE_ARGUMENTS(self, part)                                                          \
    HST_BUFFER((part)->states), HST_VALUE((self)->size_bits), HST_MEMORY(&(part)->rows->in), \
        HST_VALUE(*(part)->layout), HST_VALUE((part)->first_piece)

static hst_status convolve(const hst_diff_sweeps *self, const batch *part, hst_stream *stream,
                           hst_error *error)
{
    hst_buffer *forward[2] = {part->work[0], part->work[1]};
    hst_argument first[] = {PIECE_ARGUMENTS(self, part), HST_BUFFER(forward[0])};
    HST_TRY(launch_sweep(self, &self->first, part, first, HST_COUNT(first), stream, error));
    HST_TRY(hst_fft_middle_run(&self->middle, part->count, self->size_bits, self->first.shape.bits,
                               forward, stream, error));
    hst_buffer *inverse[2] = {forward[1], forward[0]};
    hst_argument turn[] = {HST_BUFFER(part->spectrum), HST_VALUE(self->size_bits),
                           HST_BUFFER(forward[0]), HST_BUFFER(inverse[0])};
    HST_TRY(launch_sweep(self, &self->turn, part, turn, HST_COUNT(turn), stream, error));
    HST_TRY(hst_fft_middle_run(&self->middle, part->count, self->size_bits, self->turn.shape.bits,
                               inverse, stream, error));
    hst_argument last[] = {PIECE_ARGUMENTS(self, part), HST_BUFFER(inverse[0]),
                           HST_BUFFER(part->groups),    HST_VALUE(part->group_count),
                           HST_BUFFER(part->gains),     HST_MEMORY(&part->rows->out)};
    return launch_sweep(self, &self->last, part, last, HST_COUNT(last), stream, error);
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

hst_status hst_diff_sweeps_run(const hst_diff_sweeps *sweeps, hst_buffer *spectrum,
                               hst_buffer *gains, const hst_filter_rows *rows,
                               const hst_diff_layout *layout, hst_stream *stream, hst_error *error)
{
    hst_device *device = sweeps->device;
    int64_t pieces = rows->in.shape[0] * layout->pieces;
    int64_t piece_bytes = 2 * (int64_t)hst_dtype_size(rows->in.dtype) << sweeps->size_bits;
    int64_t work_bytes = hst_min(WORK_BYTES, hst_device_limits_of(device)->max_buffer_bytes);
    int64_t at_once = hst_min(pieces, hst_max(1, work_bytes / piece_bytes));
    int64_t group_count = hst_divide_up(layout->halo + layout->span, sweeps->group);

    HST_SCOPED(buffer) points = NULL;
    HST_SCOPED(buffer) spare = NULL;
    HST_SCOPED(buffer) groups = NULL;
    HST_SCOPED(buffer) states = NULL;
    HST_SCOPED(buffer) any_work = NULL;
    HST_TRY(hst_buffer_create(device, at_once * piece_bytes, stream, &points, error));
    HST_TRY(hst_buffer_create(device, at_once * piece_bytes, stream, &spare, error));
    HST_TRY(hst_buffer_create(device, at_once * group_count * GROUP_SURVEY_BYTES, stream, &groups,
                              error));
    HST_TRY(hst_buffer_create(device, at_once * ROUND_STATE_BYTES, stream, &states, error));
    HST_TRY(hst_buffer_create(device, sizeof(int), stream, &any_work, error));
    for (int64_t done = 0; done < pieces; done += at_once) {
        batch part = {rows,
                      layout,
                      spectrum,
                      gains,
                      (uint32_t)done,
                      (uint32_t)group_count,
                      hst_min(at_once, pieces - done),
                      {points, spare},
                      groups,
                      states,
                      any_work};
        HST_TRY(run_rounds(sweeps, &part, stream, error));
    }
    return HST_OK;
}

/* Each sweep reads and writes every point, and there are two for every nine bits or so. */
static double point_cost(hst_dtype dtype, int bits)
{
    return 2.0 * (double)hst_divide_up(bits, dtype == HST_F32 ? 10 : 9) - 1 + bits / 32.0;
}

static hst_status create_sweep(const hst_diff_sweeps *self, hst_dtype dtype, const char *which,
                               int bits, hst_fft_kernel *kernel, hst_error *error)
{
    char defines[64];
    snprintf(defines, sizeof defines, "-DSWEEP=%s -DGROUP=%d", which, (int)self->group);
    hst_fft_shape shape =
        hst_fft_shape_for(hst_device_limits_of(self->device), dtype, bits, HST_FFT_COLUMNS);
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
        .size_bits = hst_filter_best_bits(filter, FEWEST_BITS, HST_FILTER_MAX_BITS, point_cost),
        .group = hst_min(LARGEST_GROUP, hst_power_of_two(hst_log2_up(filter->window + 1)) / 2),
    };
    int bits[HST_FFT_MAX_SWEEPS];
    int count = hst_fft_cut(hst_device_limits_of(device), dtype, sweeps->size_bits, 2, bits);
    HST_TRY(create_step(sweeps, dtype, "diff_survey", &sweeps->survey, error));
    HST_TRY(create_step(sweeps, dtype, "diff_link", &sweeps->link, error));
    HST_TRY(create_sweep(sweeps, dtype, "FIRST", bits[0], &sweeps->first, error));
    HST_TRY(create_sweep(sweeps, dtype, "TURN", bits[count - 1], &sweeps->turn, error));
    HST_TRY(create_sweep(sweeps, dtype, "LAST", bits[0], &sweeps->last, error));
    return hst_fft_middle_create(device, dtype, bits + 1, count - 2, &sweeps->middle, error);
}

void hst_diff_sweeps_free(hst_diff_sweeps *sweeps)
{
    hst_fft_kernel_free(&sweeps->first);
    hst_fft_middle_free(&sweeps->middle);
    hst_fft_kernel_free(&sweeps->turn);
    hst_fft_kernel_free(&sweeps->last);
}
