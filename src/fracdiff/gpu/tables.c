/* Launching the kernels of diff_weights.cl and diff_spectrum.cl. */
#include "base/error.h"
#include "fracdiff/gpu/call.h"

extern const char hst_source_diff_weights[];
extern const char hst_source_diff_spectrum[];

enum { THREADS = 64, LONG_THREADS = 256, LONG_WINDOW = 1024 };

#define ORDER_ARGUMENTS(part, layout)                                 \
    HST_VALUE(layout), hst_gpu_memory(part, &(part)->request.orders), \
        hst_gpu_memory(part, &(part)->request.windows)

static uint32_t count_tables(const hst_diff_request *request)
{
    return hst_orders_vary(request) ? (uint32_t)request->in.shape[0] : 1;
}

static hst_argument or_unused(const hst_gpu_part *part, hst_buffer *buffer)
{
    return (hst_argument)HST_BUFFER(buffer ? buffer : part->refused);
}

static hst_status make_weights(const hst_gpu_part *part, hst_table_kind kind, int count,
                               const hst_fft_shape *shape, hst_buffer *untrusted,
                               const hst_gpu_tables *made)
{
    const hst_diff_request *request = &part->request;
    hst_gpu_kernel kernel = {.threads = count > LONG_WINDOW ? LONG_THREADS : THREADS};
    HST_TRY(hst_gpu_kernel_build(request->device, hst_source_diff_weights, "diff_weights",
                                 request->options.dtype, &kernel.kernel, part->error,
                                 "-DTHREADS=%d -DTABLE=%d", kernel.threads, kind));
    hst_order_layout layout = hst_order_layout_of(request);
    uint32_t tables = count_tables(request);
    int size = shape ? 1 << shape->bits : 0;
    int points = shape ? shape->points : 0;
    hst_argument arguments[] = {ORDER_ARGUMENTS(part, layout),
                                HST_VALUE(tables),
                                HST_VALUE(count),
                                HST_BUFFER(made->weights),
                                or_unused(part, made->gains),
                                HST_VALUE(size),
                                HST_VALUE(points),
                                or_unused(part, made->twiddles),
                                or_unused(part, untrusted),
                                HST_BUFFER(part->refused)};
    return hst_gpu_kernel_launch(&kernel, tables + (shape != NULL), arguments, HST_COUNT(arguments),
                                 part->stream, part->error);
}

static hst_status make_spectra(const hst_gpu_part *part, uint32_t filters, int count,
                               const hst_fft_shape *shape, const hst_gpu_tables *made)
{
    hst_fft_kernel kernel;
    HST_TRY(hst_fft_kernel_build(part->request.device, *shape, hst_source_diff_spectrum,
                                 "diff_spectrum", "", &kernel, part->error));
    kernel.twiddles = made->twiddles;
    hst_order_layout layout = hst_order_layout_of(&part->request);
    hst_argument arguments[] = {ORDER_ARGUMENTS(part, layout),
                                HST_BUFFER(made->weights),
                                or_unused(part, made->gains),
                                HST_VALUE(count),
                                HST_VALUE(filters),
                                HST_BUFFER(made->spectrum)};
    return hst_fft_kernel_launch(&kernel, (int64_t)filters * count_tables(&part->request),
                                 arguments, HST_COUNT(arguments), part->stream, part->error);
}

hst_status hst_gpu_tables_make(const hst_gpu_part *part, hst_table_kind kind, int64_t count,
                               const hst_fft_shape *shape, hst_buffer *untrusted,
                               hst_gpu_tables *tables)
{
    uint32_t filters = kind == HST_FOR_GRADIENT ? 2 : 1;
    int64_t sets = (int64_t)filters * count_tables(&part->request);
    size_t bytes = hst_dtype_size(kind == HST_FOR_INVERSE ? HST_F64 : part->request.options.dtype);
    HST_TRY(hst_gpu_scratch(part, sets * count, bytes, &tables->weights));
    if (!shape)
        return make_weights(part, kind, (int)count, NULL, NULL, tables);
    int64_t size = hst_power_of_two(shape->bits);
    if (kind == HST_FOR_FILTER)
        HST_TRY(hst_gpu_scratch(part, sets * count, bytes, &tables->gains));
    HST_TRY(hst_gpu_scratch(part, sets * SPECTRUM_ENTRIES(size), 2 * bytes, &tables->spectrum));
    HST_TRY(hst_gpu_scratch(part, size, 2 * bytes, &tables->twiddles));
    HST_TRY(make_weights(part, kind, (int)count, shape, untrusted, tables));
    return make_spectra(part, filters, (int)count, shape, tables);
}

void hst_gpu_tables_cleanup(hst_gpu_tables *tables)
{
    hst_buffer_free(tables->weights);
    hst_buffer_free(tables->gains);
    hst_buffer_free(tables->spectrum);
    hst_buffer_free(tables->twiddles);
}

int64_t hst_gpu_tables_bytes(const hst_diff_request *request, int64_t count, int bits)
{
    int64_t filters = hst_is_given(&request->cotangent) ? 2 : 1;
    int64_t reals =
        2 * count + (bits > 0 ? 2 * filters * SPECTRUM_ENTRIES(hst_power_of_two(bits)) : 0);
    return hst_orders_vary(request) * reals * (int64_t)hst_dtype_size(request->options.dtype);
}
