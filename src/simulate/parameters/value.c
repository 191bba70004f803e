#include "simulate/parameters/value.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "device/array.h"
#include "lang/scalar.h"

#include <hurstle/buffer.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static hst_status copy_as_doubles(const hst_array *array, double *numbers, hst_error *error)
{
    int64_t count = hst_array_count(array);
    void *own = hst_allocate(count, hst_dtype_size(array->dtype));
    if (!own)
        return HST_FAIL_MEMORY(error, "a parameter");
    hst_array dense = {.data = own, .dtype = array->dtype, .rank = array->rank};
    for (int64_t axis = array->rank - 1, stride = 1; axis >= 0; stride *= array->shape[axis--]) {
        dense.shape[axis] = array->shape[axis];
        dense.strides[axis] = stride;
    }
    hst_status status = hst_array_copy(&dense, array, NULL, error);
    for (int64_t i = 0; status == HST_OK && i < count; i++) {
        hst_ir_value wide = {0};
        hst_ir_value_convert(array->dtype, hst_ir_value_read(array->dtype, own, i), HST_F64, &wide);
        numbers[i] = wide.f;
    }
    free(own);
    return status;
}

hst_status hst_value_from_array(const hst_parameter_info *info, const hst_array *array,
                                hst_value *value, hst_error *error)
{
    HST_TRY(hst_array_check(array, info->name, error));
    if (array->rank == 0) {
        HST_TRY(copy_as_doubles(array, &value->low, error));
        value->high = value->low;
        return HST_OK;
    }
    bool is_curve = info->kind == HST_PARAMETER_CURVE;
    value->count = hst_array_count(array);
    if (is_curve && array->rank == 2 && array->shape[1] == 2)
        value->form = HST_VALUE_CURVE;
    else if (array->rank == 1 || (array->rank == 2 && array->shape[1] == 1))
        value->form =
            info->kind == HST_PARAMETER_LIST && !info->per_path ? HST_VALUE_LIST : HST_VALUE_ARRAY;
    else
        return HST_FAIL(error, HST_INVALID, "the array for %s must have one axis%s", info->name,
                        is_curve ? ", or the shape (points, 2) of a curve" : "");
    if (value->count == 0 && value->form != HST_VALUE_LIST)
        return HST_FAIL(error, HST_INVALID, "the array for %s is empty", info->name);
    value->numbers = hst_allocate(value->count, sizeof(double));
    if (!value->numbers)
        return HST_FAIL_MEMORY(error, "a parameter");
    return copy_as_doubles(array, value->numbers, error);
}

bool hst_value_is_valid(const hst_parameter_info *info, double number)
{
    bool above = info->lower_open ? number > info->lower : number >= info->lower;
    bool below = info->upper_open ? number < info->upper : number <= info->upper;
    return above && below && (info->kind != HST_PARAMETER_WHOLE || number == floor(number));
}

/* `where` follows the number, as in " for path 3". */
static hst_status refuse_number(const hst_parameter_info *info, double number, const char *where,
                                hst_error *error)
{
    return HST_FAIL(error, HST_INVALID, "%s is %.15g%s; it must be %sin %c%g, %g%c", info->name,
                    number, where, info->kind == HST_PARAMETER_WHOLE ? "a whole number " : "",
                    info->lower_open ? '(' : '[', info->lower, info->upper,
                    info->upper_open ? ')' : ']');
}

static hst_status check_numbers(const hst_parameter_info *info, const hst_value *value,
                                int64_t paths_per_draw, hst_error *error)
{
    bool is_curve = value->form == HST_VALUE_CURVE;
    const double *numbers = value->numbers;
    for (int64_t i = is_curve; i < value->count; i += 1 + is_curve) {
        if (is_curve && !(isfinite(numbers[i - 1]) && (i < 2 || numbers[i - 1] > numbers[i - 3])))
            return HST_FAIL(error, HST_INVALID,
                            "the times of %s must be finite and rise, but point %" PRId64 " has %g",
                            info->name, i / 2 + 1, numbers[i - 1]);
        if (hst_value_is_valid(info, numbers[i]))
            continue;
        char where[96];
        if (is_curve)
            hst_format(where, sizeof where, " at time %g", numbers[i - 1]);
        else if (value->form == HST_VALUE_RANGE)
            hst_format(where, sizeof where, " in one of its choices");
        else if (value->form == HST_VALUE_LIST)
            hst_format(where, sizeof where, " in place %" PRId64 " of its list", i + 1);
        else
            hst_format(where, sizeof where, " for path %" PRIu64 " (element %" PRId64 ")",
                       (uint64_t)i * (uint64_t)paths_per_draw, i);
        return refuse_number(info, numbers[i], where, error);
    }
    return HST_OK;
}

static hst_status check_ends(const hst_parameter_info *info, const hst_value *value,
                             hst_error *error)
{
    const char *where = value->form == HST_VALUE_RANGE ? " at one end of its range" : "";
    if (!hst_value_is_valid(info, value->low))
        return refuse_number(info, value->low, where, error);
    if (!hst_value_is_valid(info, value->high))
        return refuse_number(info, value->high, where, error);
    if (value->low > value->high)
        return HST_FAIL(error, HST_INVALID, "the range of %s runs down from %.15g to %.15g",
                        info->name, value->low, value->high);
    return HST_OK;
}

static hst_status take(const hst_parameter_info *info, const hst_parameter *given, hst_value *value,
                       hst_error *error)
{
    if (info->kind == HST_PARAMETER_CHOICE && (given->array || !given->text))
        return hst_value_from_text(info, "", value, error);
    if (given->array)
        return hst_value_from_array(info, given->array, value, error);
    if (given->text)
        return hst_value_from_text(info, given->text, value, error);
    value->low = value->high = given->value;
    return HST_OK;
}

/* A list that cannot vary is a list also when it has one number. */
static hst_status make_list(hst_value *value, hst_error *error)
{
    *value =
        (hst_value){HST_VALUE_LIST, value->low, value->high, malloc(sizeof(double)), .count = 1};
    if (!value->numbers)
        return HST_FAIL_MEMORY(error, "a parameter");
    value->numbers[0] = value->low;
    return HST_OK;
}

hst_status hst_value_read(const hst_parameter_info *info, const hst_parameter *given,
                          int64_t paths_per_draw, hst_value *value, hst_error *error)
{
    hst_parameter standard = {.value = info->default_value, .text = info->default_text};
    HST_TRY(take(info, given ? given : &standard, value, error));
    if (info->kind == HST_PARAMETER_CHOICE)
        return HST_OK;
    if (hst_value_varies(value) && !info->per_path)
        return HST_FAIL(error, HST_INVALID,
                        "%s is the same on every path, so it cannot be a range or an array",
                        info->name);
    if (value->form == HST_VALUE_NUMBER && info->kind == HST_PARAMETER_LIST && !info->per_path)
        HST_TRY(make_list(value, error));
    if (!value->numbers)
        return check_ends(info, value, error);
    HST_TRY(check_numbers(info, value, paths_per_draw, error));
    value->low = value->high = hst_value_varies(value) ? value->numbers[0] : 1;
    for (int64_t i = 0; hst_value_varies(value) && i < value->count; i++) {
        value->low = value->numbers[i] < value->low ? value->numbers[i] : value->low;
        value->high = value->numbers[i] > value->high ? value->numbers[i] : value->high;
    }
    return HST_OK;
}

bool hst_values_equal(const hst_value *a, const hst_value *b)
{
    return a->form == b->form && a->low == b->low && a->high == b->high && a->count == b->count &&
           a->law == b->law && a->is_unseen == b->is_unseen &&
           (a->numbers == b->numbers ||
            memcmp(a->numbers, b->numbers, (size_t)a->count * sizeof *a->numbers) == 0);
}
