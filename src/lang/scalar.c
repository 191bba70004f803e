#include "lang/scalar.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *spelling;
    int bits;
} dtypes[] = {
    [HST_F64] = {"double", 64},   [HST_F32] = {"float", 32},    [HST_I8] = {"int8_t", 8},
    [HST_I16] = {"int16_t", 16},  [HST_I32] = {"int", 32},      [HST_I64] = {"int64_t", 64},
    [HST_U8] = {"uint8_t", 8},    [HST_U16] = {"uint16_t", 16}, [HST_U32] = {"uint32_t", 32},
    [HST_U64] = {"uint64_t", 64}, [HST_BOOL] = {"bool", 8},
};

int hst_ir_bits(hst_dtype dtype)
{
    return dtypes[dtype].bits;
}

const char *hst_ir_dtype_spelling(hst_dtype dtype)
{
    return dtypes[dtype].spelling;
}

uint64_t hst_ir_greatest(hst_dtype dtype)
{
    if (dtype == HST_BOOL)
        return 1;
    return UINT64_MAX >> (64 - hst_ir_bits(dtype) + hst_ir_is_signed(dtype));
}

int64_t hst_ir_least(hst_dtype dtype)
{
    return hst_ir_is_signed(dtype) ? -(int64_t)hst_ir_greatest(dtype) - 1 : 0;
}

static hst_ir_value wrap(hst_dtype dtype, uint64_t bits)
{
    const int spare = 64 - hst_ir_bits(dtype);
    if (hst_ir_is_signed(dtype))
        return (hst_ir_value){.i = (int64_t)(bits << spare) >> spare};
    return (hst_ir_value){.u = bits << spare >> spare};
}

hst_ir_value hst_ir_value_read(hst_dtype dtype, const void *data, int64_t index)
{
    if (dtype == HST_F64)
        return (hst_ir_value){.f = ((const double *)data)[index]};
    if (dtype == HST_F32)
        return (hst_ir_value){.f = ((const float *)data)[index]};
    if (dtype == HST_BOOL)
        return (hst_ir_value){.u = ((const uint8_t *)data)[index] != 0};
    switch (hst_ir_bits(dtype)) {
    case 8:
        return wrap(dtype, ((const uint8_t *)data)[index]);
    case 16:
        return wrap(dtype, ((const uint16_t *)data)[index]);
    case 32:
        return wrap(dtype, ((const uint32_t *)data)[index]);
    default:
        return wrap(dtype, ((const uint64_t *)data)[index]);
    }
}

void hst_ir_value_write(hst_dtype dtype, void *data, int64_t index, hst_ir_value value)
{
    if (dtype == HST_F64)
        ((double *)data)[index] = value.f;
    else if (dtype == HST_F32)
        ((float *)data)[index] = (float)value.f;
    else if (hst_ir_bits(dtype) == 8)
        ((uint8_t *)data)[index] = (uint8_t)value.u;
    else if (hst_ir_bits(dtype) == 16)
        ((uint16_t *)data)[index] = (uint16_t)value.u;
    else if (hst_ir_bits(dtype) == 32)
        ((uint32_t *)data)[index] = (uint32_t)value.u;
    else
        ((uint64_t *)data)[index] = value.u;
}

static bool truncate_float(double value, hst_dtype to, hst_ir_value *result)
{
    const double truncated = trunc(value);
    const double past = ldexp(1, hst_ir_bits(to) - hst_ir_is_signed(to));
    result->u = 0;
    if (!(truncated >= (double)hst_ir_least(to) && truncated < past))
        return false;
    if (hst_ir_is_signed(to))
        result->i = (int64_t)truncated;
    else
        result->u = (uint64_t)truncated;
    return true;
}

bool hst_ir_value_convert(hst_dtype from, hst_ir_value value, hst_dtype to, hst_ir_value *result)
{
    const bool from_float = hst_ir_is_float(from);
    const bool from_signed = hst_ir_is_signed(from);
    if (to == HST_BOOL)
        result->u = from_float ? value.f != 0 : value.u != 0;
    else if (to == HST_F32)
        result->f = from_float ? (float)value.f : from_signed ? (float)value.i : (float)value.u;
    else if (to == HST_F64)
        result->f = from_float ? value.f : from_signed ? (double)value.i : (double)value.u;
    else if (from_float)
        return truncate_float(value.f, to, result);
    else
        *result = wrap(to, value.u);
    return true;
}

static void float_text(hst_dtype dtype, double value, char text[HST_IR_VALUE_TEXT_SIZE])
{
    for (int digits = 6; digits <= 17; digits++) {
        hst_format(text, HST_IR_VALUE_TEXT_SIZE, "%.*g", digits, value);
        if ((dtype == HST_F32 ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    /* The caller's locale may have a decimal comma. */
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
}

void hst_ir_value_text(hst_dtype dtype, hst_ir_value value, char text[HST_IR_VALUE_TEXT_SIZE])
{
    if (hst_ir_is_float(dtype))
        float_text(dtype, value.f, text);
    else if (hst_ir_is_signed(dtype))
        hst_format(text, HST_IR_VALUE_TEXT_SIZE, "%" PRId64, value.i);
    else
        hst_format(text, HST_IR_VALUE_TEXT_SIZE, "%" PRIu64, value.u);
}
