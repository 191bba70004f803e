/* Launching the kernels of diff_gaps.cl. */
#include "base/error.h"
#include "fracdiff/gpu/call.h"
#include "fracdiff/plan.h"

extern const char hst_source_diff_gaps[];

enum {
    THREADS = 256,
    SHORT_THREADS = 32,
    ITEMS = 8,
    /* Long series are cut into segments, until there are this many blocks. */
    ENOUGH_BLOCKS = 1024,
    MIN_SEGMENT = 16384,
    STATE_INTS = sizeof(hst_gap_state) / sizeof(int),
};

hst_diff_layout hst_gpu_rows_layout(const hst_diff_request *request, int64_t span)
{
    int64_t length = request->in.shape[1];
    hst_view in = hst_view_of(&request->in);
    hst_view out = hst_view_of(&request->out);
    hst_view windows = hst_view_of(&request->windows);
    int64_t begin = length - request->out.shape[1];
    return (hst_diff_layout){
        .in_offset = in.offset,
        .in_stride = in.stride,
        .out_offset = out.offset - begin,
        .out_stride = out.stride,
        .length = length,
        .to = length,
        .span = span,
        .pieces = hst_divide_up(length, span),
        .window = request->window,
        .begin = begin,
        .window_offset = windows.offset,
        .window_stride = windows.stride,
        .map_offset = STATE_INTS * request->in.shape[0],
    };
}

static hst_status build(const hst_gpu_part *part, const char *name, hst_gpu_kernel *kernel)
{
    const hst_diff_request *request = &part->request;
    *kernel = (hst_gpu_kernel){
        .threads = request->in.shape[1] <= 2L * SHORT_THREADS * ITEMS ? SHORT_THREADS : THREADS};
    return hst_gpu_kernel_build(request->device, hst_source_diff_gaps, name, request->options.dtype,
                                &kernel->kernel, part->error, "-DTHREADS=%d %s", kernel->threads,
                                hst_steps_defines(request));
}

hst_status hst_gpu_find_gaps(const hst_gpu_part *part, double filler, hst_buffer **map)
{
    const hst_diff_request *request = &part->request;
    int64_t series = request->in.shape[0];
    int64_t length = request->in.shape[1];
    int64_t segment =
        hst_max(MIN_SEGMENT, hst_divide_up(length, hst_max(1, ENOUGH_BLOCKS / series)));
    hst_diff_layout layout =
        hst_gpu_rows_layout(request, hst_round_up(segment, (int64_t)THREADS * ITEMS));
    bool has_gaps = hst_has_gaps(request);
    hst_gpu_kernel kernel;
    HST_TRY(build(part, "diff_gaps", &kernel));
    HST_SCOPED(buffer) states = NULL;
    HST_TRY(hst_gpu_scratch(part, has_gaps * series * (STATE_INTS + length), sizeof(int), map));
    HST_TRY(hst_gpu_scratch(part, series * layout.pieces, sizeof(hst_gap_state), &states));
    hst_real_argument value = hst_real_of(filler, request->options.dtype);
    int refuses_gaps = request->options.missing == HST_MISSING_ERROR;
    for (int counts_only = has_gaps && layout.pieces > 1; counts_only >= 0; counts_only--) {
        hst_argument arguments[] = {HST_MEMORY(&request->in),
                                    hst_gpu_memory(part, &request->out),
                                    HST_VALUE(layout),
                                    HST_BUFFER(*map),
                                    HST_BUFFER(states),
                                    HST_VALUE(counts_only),
                                    HST_REAL(value, request->options.dtype),
                                    HST_VALUE(refuses_gaps),
                                    HST_BUFFER(part->refused)};
        HST_TRY(hst_gpu_kernel_launch(&kernel, series * layout.pieces, arguments,
                                      HST_COUNT(arguments), part->stream, part->error));
    }
    return HST_OK;
}

hst_status hst_gpu_run_packed(const hst_gpu_part *part, const hst_diff *plan, hst_buffer *map)
{
    const hst_diff_request *request = &part->request;
    hst_diff_layout layout = hst_gpu_rows_layout(request, (int64_t)THREADS * ITEMS);
    int64_t series = request->in.shape[0];
    hst_gpu_kernel gather;
    hst_gpu_kernel scatter;
    HST_TRY(build(part, "diff_gather", &gather));
    HST_TRY(build(part, "diff_scatter", &scatter));
    HST_SCOPED(buffer) steps = NULL;
    HST_SCOPED(buffer) results = NULL;
    HST_TRY(hst_gpu_scratch(part, series * layout.length, hst_dtype_size(plan->dtype), &steps));
    hst_argument reads[] = {HST_MEMORY(&request->in), HST_VALUE(layout), HST_BUFFER(map),
                            HST_BUFFER(steps), HST_BUFFER(part->refused)};
    HST_TRY(hst_gpu_kernel_launch(&gather, series * layout.pieces, reads, HST_COUNT(reads),
                                  part->stream, part->error));
    hst_array from = hst_buffer_matrix(steps, plan->dtype, series, layout.length);
    if (!hst_has_gaps(request))
        return hst_diff_convolve(plan, &from, &request->out, plan->partial, part->stream,
                                 part->error);
    HST_TRY(hst_gpu_scratch(part, series * layout.length, hst_dtype_size(plan->dtype), &results));
    hst_array to = hst_buffer_matrix(results, plan->dtype, series, layout.length);
    HST_TRY(hst_diff_convolve(plan, &from, &to, plan->partial, part->stream, part->error));
    hst_argument writes[] = {HST_MEMORY(&request->out), HST_VALUE(layout), HST_BUFFER(map),
                             HST_BUFFER(results)};
    return hst_gpu_kernel_launch(&scatter, series * layout.pieces, writes, HST_COUNT(writes),
                                 part->stream, part->error);
}
