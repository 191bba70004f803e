/* Stage C's scalar values. */
#ifndef HST_LANG_SCALAR_H
#define HST_LANG_SCALAR_H

#include <hurstle/array.h>

/* A scalar whose hst_dtype is known from elsewhere. Signed integers are sign-extended in `i`,
 * unsigned ones and HST_BOOL zero-extended in `u`, and both kinds of float are exactly `f`. */
typedef union hst_ir_value {
    int64_t i;
    uint64_t u;
    double f;
} hst_ir_value;

static inline bool hst_ir_is_float(hst_dtype dtype)
{
    return dtype == HST_F32 || dtype == HST_F64;
}

/* Whether it is a signed integer. */
static inline bool hst_ir_is_signed(hst_dtype dtype)
{
    return dtype == HST_I8 || dtype == HST_I16 || dtype == HST_I32 || dtype == HST_I64;
}

/* 8 for HST_BOOL. */
int hst_ir_bits(hst_dtype dtype);

/* The range of an integer type or HST_BOOL. */
int64_t hst_ir_least(hst_dtype dtype);
uint64_t hst_ir_greatest(hst_dtype dtype);

/* The name in C, such as "int", "uint8_t" or "double". */
const char *hst_ir_dtype_spelling(hst_dtype dtype);

/* Element `index` of a dense array in memory. */
hst_ir_value hst_ir_value_read(hst_dtype dtype, const void *data, int64_t index);
void hst_ir_value_write(hst_dtype dtype, void *data, int64_t index, hst_ir_value value);

/* As HST_IR_CONVERT does. False if a float does not fit the integer type. */
bool hst_ir_value_convert(hst_dtype from, hst_ir_value value, hst_dtype to, hst_ir_value *result);

/* In decimal, with the digits that tell it from its neighbours. */
enum { HST_IR_VALUE_TEXT_SIZE = 32 };
void hst_ir_value_text(hst_dtype dtype, hst_ir_value value, char text[HST_IR_VALUE_TEXT_SIZE]);

#endif
