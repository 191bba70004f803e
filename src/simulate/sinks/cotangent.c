#include "simulate/sinks/cotangent.h"

#include "base/error.h"
#include "device/array.h"
#include "numeric/cpu/job.h"
#include "numeric/rows.h"
#include "simulate/block.h"

#define INLINE static inline
#include "simulate/sinks/portable/draw_sums.h"

extern const char hst_source_draw_sums[];

enum { SUM_THREADS = 512 };

_Static_assert(DRAW_SUMS_TANGENTS == HST_MAX_TANGENTS, "a launch holds every tangent's result");

typedef struct cpu_sums {
    hst_draw_sums sums;
    hst_dtype dtype;
    const void *contractions;
} cpu_sums;

static void sum_on_cpu(const void *tables, const void *arguments, int64_t tangent, void *scratch)
{
    (void)tables;
    (void)scratch;
    const cpu_sums *given = arguments;
    const hst_draw_sums *sums = &given->sums;
    const hst_draw_result *result = &sums->results[tangent];
    int64_t row = draw_sums_row(sums, result, result->first);
    for (int64_t element = result->first; element < result->end; element++) {
        double sum = 0;
        for (int64_t end = draw_sums_row(sums, result, element + 1); row < end; row++) {
            int64_t at = tangent * sums->paths + row;
            sum += given->dtype == HST_F32 ? ((const float *)given->contractions)[at]
                                           : ((const double *)given->contractions)[at];
        }
        draw_sums_store(sums, result, element, sum);
    }
}

static hst_status sum_on_gpu(const hst_dual *dual, const hst_draw_sums *sums,
                             hst_buffer *contractions, hst_stream *stream, hst_error *error)
{
    hst_kernel *kernel = NULL;
    HST_TRY(hst_gpu_kernel_build(dual->plan->device, hst_source_draw_sums, "draw_sums",
                                 dual->plan->setup.grid.dtype, &kernel, error, "-DTHREADS=%d",
                                 SUM_THREADS));
    int team = 1;
    while (team < SUM_THREADS && (uint64_t)team * 4 < sums->paths_per_draw)
        team *= 2;
    hst_launch launch = {.grid = {1, dual->pass->count}, .block = {SUM_THREADS}};
    for (int i = 0; i < dual->pass->count; i++) {
        int64_t elements = sums->results[i].end - sums->results[i].first;
        launch.grid[0] = hst_max(launch.grid[0], hst_divide_up(elements, SUM_THREADS / team));
    }
    hst_buffer *position = dual->values->position;
    int is_positioned = position != NULL;
    const hst_argument arguments[] = {HST_VALUE(*sums), HST_BUFFER(contractions),
                                      HST_BUFFER(position ? position : contractions),
                                      HST_VALUE(is_positioned), HST_VALUE(team)};
    return hst_kernel_launch(kernel, &launch, arguments, HST_COUNT(arguments), stream, error);
}

static hst_status sum_by_draw(const hst_dual *dual, hst_buffer *contractions, int64_t done,
                              int64_t paths, const hst_array *results, hst_stream *stream,
                              hst_error *error)
{
    const hst_setup *setup = &dual->plan->setup;
    hst_draw_sums sums = {dual->values->first_path, (uint64_t)setup->paths_per_draw, done, paths,
                          .results = {{0}}};
    for (int i = 0; i < dual->pass->count; i++) {
        const hst_array *row = &results[i];
        hst_draw_result *result = &sums.results[i];
        *result = (hst_draw_result){.address = (char *)row->data + row->offset,
                                    .pitch = row->strides[1] * (int64_t)hst_dtype_size(row->dtype),
                                    .is_f64 = row->dtype == HST_F64,
                                    .end = row->shape[1],
                                    .is_total = row->shape[1] == 1};
        if (done > 0 && !result->is_total) {
            result->first = done / setup->paths_per_draw;
            result->end = hst_min(result->end, (done + paths) / setup->paths_per_draw + 2);
        }
        HST_TRY(hst_array_use(row, stream, error));
    }
    if (hst_device_limits_of(dual->plan->device)->kind != HST_DEVICE_CPU)
        return sum_on_gpu(dual, &sums, contractions, stream, error);
    const cpu_sums arguments = {sums, setup->grid.dtype, hst_buffer_data(contractions)};
    const hst_cpu_job job = {.run = sum_on_cpu,
                             .arguments = &arguments,
                             .argument_bytes = sizeof arguments,
                             .items = dual->pass->count,
                             .item_values = paths + 1};
    return hst_cpu_job_queue(dual->plan->device, &job, stream, error);
}

/* A path whose values are not valid is NaN, and so are its contractions. */
static hst_status mark_invalid(const hst_dual *dual, const hst_paths *paths,
                               hst_buffer *contractions, hst_stream *stream, hst_error *error)
{
    int64_t count = paths->rows.shape[0];
    hst_array block = hst_buffer_matrix(contractions, paths->rows.dtype, count, dual->pass->count);
    block.rank = 3;
    block.shape[2] = block.strides[2] = block.strides[0] = 1;
    block.strides[1] = count;
    hst_draws draws = {paths->seed, paths->first_path, (uint64_t)dual->plan->setup.paths_per_draw,
                       count, .spacing = 1};
    return hst_drawn_mark_invalid(dual->values, draws, &block, stream, error);
}

static hst_status contract_batch(const hst_dual *dual, const hst_array *block, int64_t done,
                                 const hst_array *results, hst_stream *stream, hst_error *error)
{
    const hst_values *values = dual->values;
    int64_t count = block->shape[0];
    HST_SCOPED(buffer) contractions = NULL;
    HST_TRY(hst_buffer_create(
        dual->plan->device, (count + 1) * dual->pass->count * (int64_t)hst_dtype_size(block->dtype),
        stream, &contractions, error));
    const hst_paths paths = {values->seed, values->first_path + (uint64_t)done,
                             hst_block_first_component(block), block->strides[1], .values = values};
    if (count > 0) {
        HST_TRY(hst_array_use(block, stream, error));
        HST_TRY(hst_dual_run(dual, &paths, &(hst_dual_sink){block->strides[2], contractions},
                             stream, error));
    }
    if (count > 0 && values->may_be_invalid && !values->is_noise_alone)
        HST_TRY(mark_invalid(dual, &paths, contractions, stream, error));
    return sum_by_draw(dual, contractions, done, count, results, stream, error);
}

static hst_status contract_staged(const hst_dual *dual, const hst_array *block, int64_t done,
                                  const hst_array *results, hst_stream *stream, hst_error *error)
{
    HST_SCOPED(buffer) buffer = NULL;
    hst_array staged;
    HST_TRY(hst_block_stage(block, dual->plan->device, stream, &buffer, &staged, error));
    HST_TRY(hst_array_copy(&staged, block, stream, error));
    return contract_batch(dual, &staged, done, results, stream, error);
}

hst_status hst_cotangent_contract(const hst_dual *dual, const hst_array *cotangent,
                                  const hst_array *results, hst_stream *stream, hst_error *error)
{
    bool is_staged = cotangent->shape[0] > 0 && hst_array_on_host(cotangent) &&
                     hst_device_limits_of(dual->plan->device)->kind != HST_DEVICE_CPU;
    int64_t at_once = hst_dual_paths_at_once(dual);
    hst_array rows = hst_block_first_component(cotangent);
    rows.shape[1] *= cotangent->shape[1];
    if (is_staged)
        at_once = hst_min(at_once, hst_rows_a_stage(&rows));
    /* Even no paths must set the results. */
    for (int64_t done = 0; done < hst_max(1, cotangent->shape[0]); done += at_once) {
        hst_array block = hst_rows_slice(cotangent, done, at_once);
        HST_TRY((is_staged ? contract_staged : contract_batch)(dual, &block, done, results, stream,
                                                               error));
    }
    return HST_OK;
}
