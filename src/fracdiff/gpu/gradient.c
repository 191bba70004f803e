/* Launching the kernels of diff_gradient.cl and diff_gradient_fused.cl. */
#include "base/error.h"
#include "device/array.h"
#include "fracdiff/gpu/call.h"
#include "fracdiff/gpu/filter.h"
#include "fracdiff/options.h"
#include "numeric/rows.h"

extern const char hst_source_diff_gradient[];
extern const char hst_source_diff_gradient_fused[];

enum { SUM_THREADS = 256 };

typedef struct pull_back {
    int threads;
    int results;
    hst_fft_shape shape; /* with no bits for the direct sum */
    int64_t span;
    int64_t tiles;   /* pieces in a series */
    int64_t weights; /* in a table */
    hst_buffer *shares;
} pull_back;

static hst_status build(const hst_diff_request *request, const pull_back *job, const char *name,
                        hst_gpu_kernel *kernel, hst_error *error)
{
    return hst_gpu_kernel_build(request->device, hst_source_diff_gradient, name,
                                request->options.dtype, &kernel->kernel, error,
                                "-DTHREADS=%d -DRESULTS=%d -DSUM_THREADS=%d %s", job->threads,
                                job->results, SUM_THREADS, hst_steps_defines(request));
}

static hst_status unfill(const hst_gpu_part *part, hst_diff_layout layout)
{
    const hst_diff_request *request = &part->request;
    const pull_back *job = part->context;
    hst_gpu_kernel kernel = {.threads = job->threads};
    HST_TRY(build(request, job, "diff_unfill", &kernel, part->error));
    hst_argument arguments[] = {HST_MEMORY(&request->in), HST_MEMORY(&request->out),
                                HST_VALUE(layout)};
    return hst_gpu_kernel_launch(&kernel, request->in.shape[0] * job->tiles, arguments,
                                 HST_COUNT(arguments), part->stream, part->error);
}

static hst_status launch(const hst_gpu_part *part, const hst_gpu_tables *tables, hst_buffer *map,
                         hst_diff_layout layout)
{
    const hst_diff_request *request = &part->request;
    const pull_back *job = part->context;
    bool is_direct = job->shape.bits == 0;
    hst_view cotangent = hst_view_of(&request->cotangent);
    cotangent.offset -= layout.begin * cotangent.step;
    int missing = !hst_diff_is_partial(&request->options);
    int first_filter = !hst_is_given(&request->out);
    uint32_t filters = 1 + hst_is_given(&request->d_gradient) - first_filter;
    int64_t first_share = part->first * job->tiles;
    hst_argument arguments[] = {HST_BUFFER(is_direct ? tables->weights : tables->spectrum),
                                HST_MEMORY(&request->in),
                                hst_gpu_memory(part, &request->out),
                                HST_VALUE(layout),
                                hst_gpu_memory(part, &request->windows),
                                HST_BUFFER(map),
                                hst_gpu_memory(part, &request->cotangent),
                                HST_VALUE(cotangent),
                                HST_VALUE(missing),
                                HST_VALUE(first_filter),
                                HST_BUFFER(job->shares),
                                HST_VALUE(first_share),
                                HST_VALUE(filters)};
    int64_t pieces = request->in.shape[0] * job->tiles;
    if (is_direct) {
        hst_gpu_kernel kernel = {.threads = job->threads};
        HST_TRY(build(request, job, "diff_gradient", &kernel, part->error));
        return hst_gpu_kernel_launch(&kernel, pieces, arguments, HST_COUNT(arguments) - 1,
                                     part->stream, part->error);
    }
    hst_fft_kernel kernel;
    HST_TRY(hst_fft_kernel_build(request->device, job->shape, hst_source_diff_gradient_fused,
                                 "diff_gradient_fused", hst_steps_defines(request), &kernel,
                                 part->error));
    kernel.twiddles = tables->twiddles;
    return hst_fft_kernel_launch(&kernel, pieces * filters, arguments, HST_COUNT(arguments),
                                 part->stream, part->error);
}

static hst_status run_part(const hst_gpu_part *part)
{
    const hst_diff_request *request = &part->request;
    const hst_diff_options *options = &request->options;
    const pull_back *job = part->context;
    HST_SCOPED(buffer) map = NULL;
    SCOPED_TABLES tables = {0};
    if (hst_has_gaps(request) ||
        (part->checks && (options->log || options->missing == HST_MISSING_ERROR)))
        HST_TRY(hst_gpu_find_gaps(part, 0, &map));
    HST_TRY(hst_gpu_tables_make(part, HST_FOR_GRADIENT, job->weights,
                                job->shape.bits > 0 ? &job->shape : NULL, NULL, &tables));
    hst_diff_layout layout = hst_gpu_rows_layout(request, job->span);
    layout.begin = layout.length - request->cotangent.shape[1];
    layout.table_stride = hst_orders_vary(request) ? job->weights : 0;
    HST_TRY(launch(part, &tables, map ? map : part->refused, layout));
    bool unfills = hst_is_given(&request->out) && options->missing == HST_MISSING_FFILL;
    return unfills ? unfill(part, layout) : HST_OK;
}

static hst_status add_shares(const hst_diff_request *request, const pull_back *job,
                             hst_stream *stream, hst_error *error)
{
    const hst_array *wanted = &request->d_gradient;
    hst_gpu_kernel kernel = {.threads = SUM_THREADS};
    HST_TRY(build(request, job, "diff_total", &kernel, error));
    hst_array staged;
    HST_TRY(hst_rows_stage(wanted, request->device, stream, &staged, error));
    int64_t count = job->tiles * (wanted->shape[0] == 1 ? request->in.shape[0] : 1);
    double sign = request->negates ? -1 : 1;
    hst_view view = hst_view_of(&staged);
    hst_argument arguments[] = {HST_BUFFER(job->shares), HST_VALUE(count), HST_VALUE(sign),
                                HST_MEMORY(&staged), HST_VALUE(view)};
    hst_status status = hst_array_use(&staged, stream, error);
    if (status == HST_OK)
        status = hst_gpu_kernel_launch(&kernel, wanted->shape[0], arguments, HST_COUNT(arguments),
                                       stream, error);
    if (status == HST_OK && hst_array_on_host(wanted))
        status = hst_array_copy(wanted, &staged, stream, error);
    hst_rows_release(wanted, &staged);
    return status;
}

/* Built by NVIDIA's OpenCL in f32, diff_gradient_fused gives wrong sums on an H100, though CUDA's
 * build and Oclgrind's are right. The cause is not known, so no OpenCL driver is trusted with it.
 */
static hst_diff_method method_of(const hst_diff_request *request)
{
    bool is_opencl = hst_device_limits_of(request->device)->kind == HST_DEVICE_OPENCL;
    return is_opencl && request->options.dtype == HST_F32 ? HST_DIFF_DIRECT
                                                          : request->options.method;
}

hst_status hst_diff_pull_back_on_gpu(const hst_diff_request *request, bool *is_refused,
                                     hst_stream *stream, hst_error *error)
{
    int64_t length = request->in.shape[1];
    pull_back job = {0};
    job.weights = hst_max(1, hst_min(request->window, length));
    const hst_filter wanted = {request->options.dtype, method_of(request), job.weights,
                               .length = length};
    hst_gpu_filter filter = hst_gpu_filter_shape(request->device, &wanted);
    if (filter.bits > 0)
        job.shape = hst_gpu_filter_fft_shape(&filter);
    job.threads = filter.threads;
    job.results = filter.results;
    job.span = filter.span;
    job.tiles = hst_divide_up(length, job.span);
    HST_SCOPED(buffer) shares = NULL;
    HST_TRY(hst_buffer_create(request->device,
                              (request->in.shape[0] * job.tiles + 1) * (int64_t)sizeof(double),
                              stream, &shares, error));
    job.shares = shares;
    const hst_gpu_job work = {
        run_part, &job, true, request->options.log || request->options.missing == HST_MISSING_ERROR,
        64 * job.tiles + hst_has_gaps(request) * length * (int64_t)sizeof(int) +
            hst_gpu_tables_bytes(request, job.weights, filter.bits)};
    *is_refused = false;
    if (length > 0)
        HST_TRY(hst_gpu_job_run(&work, request, is_refused, stream, error));
    return request->d_gradient.shape[0] > 0 ? add_shares(request, &job, stream, error) : HST_OK;
}
