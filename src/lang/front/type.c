/* Making, measuring and comparing types. */
#include "lang/front/parser.h"

#include "base/text.h"

#include <inttypes.h>

const hst_ir_type *hst_type_void(void)
{
    static const hst_ir_type type = {.kind = HST_IR_VOID};
    return &type;
}

static bool is_aggregate(const hst_ir_type *type)
{
    return type->kind == HST_IR_ARRAY || type->kind == HST_IR_STRUCT;
}

int64_t hst_type_bytes(const hst_ir_type *type)
{
    return is_aggregate(type) ? ((const hst_aggregate *)type)->bytes : hst_ir_bits(type->dtype) / 8;
}

int hst_type_alignment(const hst_ir_type *type)
{
    return is_aggregate(type) ? ((const hst_aggregate *)type)->alignment
                              : (int)hst_type_bytes(type);
}

int hst_type_depth(const hst_ir_type *type)
{
    return is_aggregate(type) ? ((const hst_aggregate *)type)->depth : 0;
}

void hst_type_require_size(hst_parser *p, const hst_token *token, const hst_ir_type *type)
{
    if (type->kind == HST_IR_VOID)
        hst_refuse(p->front, token, "only a function's result can be void");
    if (type->kind == HST_IR_STRUCT && hst_type_bytes(type) == 0)
        hst_refuse(p->front, token, "'%s' is not complete here; define its members first",
                   hst_type_text(p, type));
    if (type->kind == HST_IR_ARRAY && !type->extent)
        hst_refuse(p->front, token, "this array needs its extent, as in '%s'",
                   p->is_in_parameters ? "int n, const float x[n]" : "float x[4]");
}

const hst_ir_type *hst_type_array(hst_parser *p, const hst_token *token, const hst_ir_type *element,
                                  const hst_ir_expr *extent)
{
    hst_type_require_size(p, token, element);
    if (element->rank == HST_MAX_RANK)
        hst_refuse(p->front, token, "an array has at most %d dimensions", HST_MAX_RANK);
    hst_aggregate *array = hst_front_keep(p->front, sizeof *array);
    array->ir = (hst_ir_type){HST_IR_ARRAY,       element->dtype,   .slots = -1,
                              .element = element, .extent = extent, .rank = element->rank + 1};
    array->alignment = hst_type_alignment(element);
    array->depth = hst_type_depth(element) + 1;
    if (!extent || !hst_is_constant(extent))
        return &array->ir;
    if (extent->value.u == 0 || (hst_ir_is_signed(extent->type->dtype) && extent->value.i < 0))
        hst_refuse(p->front, token, "an array's extent must be positive, and this is %" PRId64,
                   extent->value.i);
    if (element->slots < 0)
        return &array->ir;
    if (__builtin_mul_overflow(extent->value.u, hst_type_bytes(element), &array->bytes))
        hst_refuse(p->front, token, "this array would have 2^63 bytes or more");
    array->ir.slots = extent->value.i * element->slots;
    return &array->ir;
}

bool hst_type_matches(const hst_ir_type *a, const hst_ir_type *b)
{
    if (a->kind != HST_IR_ARRAY || b->kind != HST_IR_ARRAY)
        return a == b;
    if (a->extent && b->extent && hst_is_constant(a->extent) && hst_is_constant(b->extent) &&
        a->extent->value.u != b->extent->value.u)
        return false;
    return hst_type_matches(a->element, b->element);
}

const char *hst_type_text(hst_parser *p, const hst_ir_type *type)
{
    enum { SIZE = 320 };
    char *text = hst_front_scratch(p->front, SIZE);
    const hst_ir_type *base = type;
    while (base->kind == HST_IR_ARRAY)
        base = base->element;
    if (base->kind == HST_IR_STRUCT)
        hst_format(text, SIZE, "struct %.100s", base->name ? base->name : "(unnamed)");
    else
        hst_format(text, SIZE, "%s",
                   hst_is_scalar(base) ? hst_ir_dtype_spelling(base->dtype) : "void");
    for (; type != base; type = type->element) {
        const size_t used = strlen(text);
        if (type->extent && hst_is_constant(type->extent))
            hst_format(text + used, SIZE - used, "[%" PRIu64 "]", type->extent->value.u);
        else
            hst_format(text + used, SIZE - used, "[*]");
    }
    return text;
}

hst_dtype hst_dtype_promoted(hst_dtype dtype)
{
    return hst_ir_bits(dtype) < 32 ? HST_I32 : dtype;
}

hst_dtype hst_dtype_common(hst_dtype a, hst_dtype b)
{
    static const hst_dtype order[] = {HST_F64, HST_F32, HST_U64, HST_I64, HST_U32};
    for (size_t i = 0; i < sizeof order / sizeof order[0]; i++) {
        if (a == order[i] || b == order[i])
            return order[i];
    }
    return HST_I32;
}
