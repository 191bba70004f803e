/* The names of the built-in functions, and their lowering. */
#include "lang/front/parser.h"

#include "base/text.h"

static const struct {
    const char *name;
    hst_library_function function;
} others[] = {
    {"nearbyint", {HST_LIBRARY_MATH, HST_IR_RINT, HST_F64, 1}},
    {"scalbn", {HST_LIBRARY_MATH, HST_IR_LDEXP, HST_F64, 2}},
    {"lround", {HST_LIBRARY_ROUND, HST_IR_ROUND, HST_F64, 1}},
    {"llround", {HST_LIBRARY_ROUND, HST_IR_ROUND, HST_F64, 1}},
    {"lrint", {HST_LIBRARY_ROUND, HST_IR_RINT, HST_F64, 1}},
    {"llrint", {HST_LIBRARY_ROUND, HST_IR_RINT, HST_F64, 1}},
    {"abs", {HST_LIBRARY_ABS, .dtype = HST_I32, .arity = 1}},
    {"labs", {HST_LIBRARY_ABS, .dtype = HST_I64, .arity = 1}},
    {"llabs", {HST_LIBRARY_ABS, .dtype = HST_I64, .arity = 1}},
};

enum { FUNCTION_COUNT = HST_IR_BUILTIN_COUNT + sizeof others / sizeof others[0] };

static bool is_test(hst_ir_builtin builtin)
{
    return builtin >= HST_IR_ISNAN && builtin <= HST_IR_SIGNBIT;
}

static const char *list_function(int index, hst_library_function *function)
{
    if (index >= HST_IR_BUILTIN_COUNT) {
        *function = others[index - HST_IR_BUILTIN_COUNT].function;
        return others[index - HST_IR_BUILTIN_COUNT].name;
    }
    const hst_ir_builtin builtin = (hst_ir_builtin)index;
    *function =
        (hst_library_function){HST_LIBRARY_MATH, builtin, HST_F64, hst_ir_builtin_arity(builtin)};
    return hst_ir_builtin_name(builtin);
}

static bool has_float_variant(hst_library_function function)
{
    return function.kind != HST_LIBRARY_ABS && !is_test(function.builtin);
}

hst_library_function hst_library_function_find(const char *name)
{
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        hst_library_function function;
        const char *stem = list_function(i, &function);
        const size_t length = strlen(stem);
        if (strncmp(name, stem, length) != 0)
            continue;
        if (name[length] == 0)
            return function;
        function.dtype = HST_F32;
        if (strcmp(name + length, "f") == 0 && has_float_variant(function))
            return function;
    }
    return (hst_library_function){.kind = HST_LIBRARY_NONE};
}

void hst_library_functions_offer(hst_spelling *spelling)
{
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        hst_library_function function;
        const char *stem = list_function(i, &function);
        char name[32];
        hst_format(name, sizeof name, "%sf", stem);
        hst_spelling_offer(spelling, stem);
        if (has_float_variant(function))
            hst_spelling_offer(spelling, name);
    }
}

static hst_dtype operand_type(hst_library_function function, int index)
{
    if (function.builtin == HST_IR_UNIFORM || function.builtin == HST_IR_NORMAL)
        return index == 1 ? HST_U32 : HST_U64;
    return function.builtin == HST_IR_LDEXP && index == 1 ? HST_I32 : function.dtype;
}

/* With <tgmath.h>, a function works in float if all its floating parameters are given floats. */
static hst_dtype generic_type(hst_parser *p, hst_library_function function,
                              const hst_ir_expr *const *arguments)
{
    if (!hst_name_of(p->front, "__HURSTLE_TGMATH__")->macro || function.builtin >= HST_IR_ISNAN)
        return function.dtype;
    for (int i = 0; i < function.arity; i++)
        if (hst_ir_is_float(operand_type(function, i)) && arguments[i]->type->dtype != HST_F32)
            return function.dtype;
    return HST_F32;
}

const hst_ir_expr *hst_library_function_call(hst_parser *p, hst_span span,
                                             hst_library_function function,
                                             const hst_ir_expr *const *arguments)
{
    const hst_ir_type *given = arguments[0]->type;
    if (function.kind == HST_LIBRARY_ABS)
        return hst_build_unary(p, span, HST_IR_ABS,
                               hst_build_convert(p, span, arguments[0], function.dtype));
    function.dtype = generic_type(p, function, arguments);
    hst_ir_expr node = {HST_IR_BUILTIN, hst_ir_scalar_type(function.dtype),
                        .builtin = function.builtin};
    if (is_test(function.builtin)) {
        if (hst_is_integer(given))
            hst_refuse(p->front, span.at, "'%s' needs a float or a double, and has '%s'",
                       span.at->name->text, hst_type_text(p, given));
        function.dtype = given->dtype;
        node.type = hst_ir_scalar_type(HST_BOOL);
    }
    for (int i = 0; i < function.arity; i++)
        node.operands[i] = hst_build_convert(p, span, arguments[i], operand_type(function, i));
    const hst_ir_expr *result = hst_build(p, span, node);
    return function.kind == HST_LIBRARY_ROUND ? hst_build_convert(p, span, result, HST_I64)
                                              : result;
}
