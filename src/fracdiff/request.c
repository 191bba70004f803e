#include "fracdiff/request.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/weights.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <string.h>

static hst_status read_column(const hst_diff_request *request, const hst_array *array,
                              const char *role, bool is_real, hst_array *column, hst_error *error)
{
    HST_TRY(hst_array_check(array, role, error));
    int64_t series = request->in.shape[0];
    int64_t count = hst_array_count(array);
    if (is_real ? array->dtype != HST_F32 && array->dtype != HST_F64 : array->dtype != HST_I64)
        return HST_FAIL(error, HST_INVALID, "%s is %s; it must be %s", role,
                        hst_dtype_name(array->dtype), is_real ? "f32 or f64" : "i64");
    if (array->rank > 1 || (count != 1 && count != series))
        return HST_FAIL(error, HST_INVALID,
                        "%s has %" PRId64 " values on %d axes; it needs one, or one for each of "
                        "the %" PRId64 " series",
                        role, count, array->rank, series);
    if (!hst_array_on_host(array) && array->device != request->device)
        return HST_FAIL(error, HST_INVALID, "%s is on %s, but the plan is for %s", role,
                        hst_device_name(array->device), hst_device_name(request->device));
    *column = *array;
    column->rank = 2;
    column->shape[0] = count;
    column->strides[0] = count == 1 ? 0 : array->strides[0];
    column->shape[1] = column->strides[1] = 1;
    return HST_OK;
}

hst_status hst_request_read_inputs(hst_diff_request *request, const hst_diff_inputs *inputs,
                                   bool gives_nan, hst_error *error)
{
    request->gives_nan = gives_nan;
    if (gives_nan && request->options.missing == HST_MISSING_ERROR)
        request->options.missing = HST_MISSING_PROPAGATE;
    if (!inputs)
        return HST_OK;
    hst_diff_inputs own;
    request->kept = NULL;
    HST_TRY(hst_options_read(inputs, &own, sizeof own, "hst_diff_inputs", error));
    if (own.windows && request->options.expanding)
        return HST_FAIL(error, HST_INVALID, "an expanding plan takes no windows");
    if (own.windows)
        HST_TRY(read_column(request, own.windows, "the array of windows", false, &request->windows,
                            error));
    if (own.orders)
        return read_column(request, own.orders, "the array of orders", true, &request->orders,
                           error);
    hst_diff_options unused;
    request->options.d = own.d;
    return hst_weights_at(&request->options, own.d, request->window, &unused, error);
}

hst_status hst_request_read_like(const hst_diff_request *request, const hst_array *array,
                                 const char *role, const hst_array *like, hst_array *rows,
                                 hst_error *error)
{
    HST_TRY(hst_rows_of_input(array, role, request->device, request->options.dtype, rows, error));
    if (rows->shape[0] == like->shape[0] && rows->shape[1] == like->shape[1])
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "%s is %" PRId64 " x %" PRId64 "; it must be %" PRId64 " x %" PRId64, role,
                    rows->shape[0], rows->shape[1], like->shape[0], like->shape[1]);
}

hst_status hst_request_read_d_gradient(hst_diff_request *request, const hst_array *d_gradient,
                                       hst_error *error)
{
    if (!d_gradient)
        return HST_OK;
    return read_column(request, d_gradient, "the gradient in d", true, &request->d_gradient, error);
}

void hst_request_arrays(hst_diff_request *request, hst_array *arrays[HST_REQUEST_ARRAYS])
{
    hst_array *all[HST_REQUEST_ARRAYS] = {
        &request->orders,  &request->windows,          &request->in,
        &request->history, &request->levels,           &request->cotangent,
        &request->out,     &request->history_gradient, &request->d_gradient};
    memcpy((void *)arrays, (void *)all, sizeof all);
}

hst_status hst_request_check_overlap(const hst_diff_request *request, hst_error *error)
{
    hst_array *arrays[HST_REQUEST_ARRAYS];
    hst_request_arrays((hst_diff_request *)request, arrays);
    for (int i = HST_REQUEST_READS; i < HST_REQUEST_ARRAYS; i++)
        for (int other = 0; hst_is_given(arrays[i]) && other <= i; other++)
            if (other == i
                    ? hst_array_overlaps_itself(arrays[i])
                    : hst_is_given(arrays[other]) && hst_arrays_overlap(arrays[i], arrays[other]))
                return HST_FAIL(error, HST_INVALID,
                                "an output overlaps an input, another output or itself");
    return HST_OK;
}

hst_diff_request hst_request_slice(const hst_diff_request *request, int64_t first, int64_t count)
{
    hst_diff_request slice = *request;
    hst_array *arrays[HST_REQUEST_ARRAYS];
    hst_request_arrays(&slice, arrays);
    slice.first_series += first;
    for (int i = 0; i < HST_REQUEST_ARRAYS; i++)
        if (hst_is_given(arrays[i]) && arrays[i]->shape[0] > 1)
            *arrays[i] = hst_rows_slice(arrays[i], first, count);
    return slice;
}
