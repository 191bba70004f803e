/* The filter on a GPU, with the log, a rule for missing values, or orders that come with the run.
 */
#include "base/error.h"
#include "fracdiff/gpu/call.h"
#include "fracdiff/gpu/filter.h"
#include "fracdiff/plan.h"

#include <math.h>

enum { MANY_SERIES = 1024 };

typedef struct filtering {
    const hst_diff *plan; /* with no driver unless its tables are used */
    hst_gpu_filter filter;
    int64_t weights; /* in a table that is made for the run */
} filtering;

bool hst_gpu_needs_plan(hst_device *device, hst_dtype dtype, int64_t window)
{
    const hst_filter filter = {dtype, HST_DIFF_FFT, .window = window};
    return hst_gpu_filter_shape(device, &filter).bits == 0;
}

static hst_status launch(const hst_gpu_part *part, const hst_gpu_filter *filter, hst_buffer *map,
                         hst_buffer *untrusted)
{
    const filtering *job = part->context;
    const hst_diff_request *request = &part->request;
    hst_gpu_steps steps = {hst_gpu_rows_layout(request, 1),
                           hst_is_given(&request->windows),
                           hst_gpu_memory(part, &request->windows),
                           map,
                           part->refused,
                           untrusted};
    steps.layout.table_stride = hst_orders_vary(request) ? job->weights : 0;
    hst_array out = request->out;
    /* Any step's place may be in the output. */
    if (hst_has_gaps(request)) {
        out.offset -= steps.layout.begin * (int64_t)hst_dtype_size(out.dtype);
        out.shape[1] = request->in.shape[1];
    }
    hst_filter_rows rows = hst_diff_rows(job->plan, request->in, out, job->plan->partial);
    return hst_gpu_filter_run(filter, &rows, &steps, part->stream, part->error);
}

/* The kernels see a value that has no log only if some result's window holds it. */
static bool needs_a_look(const hst_gpu_part *part)
{
    const hst_diff_request *request = &part->request;
    int64_t length = request->in.shape[1];
    int64_t shortest = hst_is_given(&request->windows) ? 1 : request->window;
    bool reads_all = length - request->out.shape[1] < shortest && length >= request->window;
    return hst_has_gaps(request) || request->options.missing == HST_MISSING_ERROR ||
           (part->checks && request->options.log && !reads_all);
}

static bool is_packed(const filtering *job)
{
    return job->plan->driver && job->filter.wants_fft && job->filter.bits == 0;
}

static hst_status run_part(const hst_gpu_part *part)
{
    const filtering *job = part->context;
    HST_SCOPED(buffer) found = NULL;
    if (needs_a_look(part))
        HST_TRY(hst_gpu_find_gaps(part, NAN, &found));
    hst_buffer *map = found ? found : part->refused;
    if (is_packed(job))
        return hst_gpu_run_packed(part, job->plan, map);
    hst_gpu_filter filter = job->filter;
    HST_SCOPED(buffer) untrusted = NULL;
    if (filter.bits > 0)
        HST_TRY(hst_gpu_filter_list(&filter, &part->request.in, job->plan->driver != NULL,
                                    part->stream, &untrusted, part->error));
    SCOPED_TABLES tables = {0};
    if (!job->plan->driver) {
        HST_TRY(hst_gpu_tables_make(part, HST_FOR_FILTER, job->weights,
                                    filter.bits > 0 ? &filter.fused.shape : NULL, untrusted,
                                    &tables));
        filter.weights = tables.weights;
        filter.gains = tables.gains;
        filter.spectrum = tables.spectrum;
        filter.fused.twiddles = tables.twiddles;
    }
    return launch(part, &filter, map, untrusted);
}

static int64_t scratch_of_a_series(const filtering *job, const hst_diff_request *request)
{
    int64_t length = request->in.shape[1];
    int64_t value_bytes = (is_packed(job) ? 2 * (int64_t)hst_dtype_size(job->filter.dtype) : 0) +
                          (hst_has_gaps(request) ? (int64_t)sizeof(int) : 0);
    return length * value_bytes + hst_gpu_tables_bytes(request, job->weights, job->filter.bits) +
           64 * hst_gpu_filter_pieces(&job->filter, length);
}

hst_status hst_diff_run_on_gpu(const hst_diff_request *request, const hst_diff *plan,
                               bool *is_refused, hst_stream *stream, hst_error *error)
{
    hst_diff_request own = *request;
    const hst_diff_options *options = &own.options;
    int64_t length = own.in.shape[1];
    if (options->expanding && !plan)
        own.window = length;
    const hst_diff outline = hst_diff_outline(own.device, options, own.window);
    const hst_filter shape = {options->dtype, options->method, own.window, .length = length};
    filtering job = {
        plan ? plan : &outline,
        plan ? *hst_gpu_filter_of(plan->driver) : hst_gpu_filter_shape(own.device, &shape), 0};
    job.weights = job.filter.bits > 0 ? own.window : hst_min(own.window, length);
    HST_TRY(hst_fft_check_device(own.device, options->dtype, error));
    HST_TRY(hst_gpu_filter_build(&job.filter, hst_steps_defines(&own), error));
    if (outline.partial && job.filter.bits > 0 && own.in.shape[0] >= MANY_SERIES)
        HST_TRY(hst_gpu_filter_narrow_head(&job.filter, hst_steps_defines(&own), error));
    const hst_gpu_job work = {run_part, &job, true,
                              options->log || options->missing == HST_MISSING_ERROR,
                              scratch_of_a_series(&job, &own)};
    return hst_gpu_job_run(&work, &own, is_refused, stream, error);
}
