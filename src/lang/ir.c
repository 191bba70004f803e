#include "lang/ir.h"

#include <string.h>

#define SCALAR(name) [name] = {.kind = HST_IR_SCALAR, .dtype = (name), .slots = 1}

const hst_ir_type *hst_ir_scalar_type(hst_dtype dtype)
{
    static const hst_ir_type types[] = {
        SCALAR(HST_F64), SCALAR(HST_F32), SCALAR(HST_I8),   SCALAR(HST_I16),
        SCALAR(HST_I32), SCALAR(HST_I64), SCALAR(HST_U8),   SCALAR(HST_U16),
        SCALAR(HST_U32), SCALAR(HST_U64), SCALAR(HST_BOOL),
    };
    return &types[dtype];
}

const hst_ir_function *hst_ir_find_stage(const hst_ir_program *program, const char *name)
{
    for (int i = 0; i < program->function_count; i++) {
        const hst_ir_function *function = program->functions[i];
        if (function->kind == HST_IR_STAGE && strcmp(function->name, name) == 0)
            return function;
    }
    return NULL;
}

static const struct {
    const char *name;
    const char *failure;
} check_words[] = {
    [HST_IR_CHECK_INDEX] = {"index", "index out of range"},
    [HST_IR_CHECK_DIVISOR] = {"division", "division by zero"},
    [HST_IR_CHECK_SHIFT] = {"shift", "shift count out of range"},
    [HST_IR_CHECK_OVERFLOW] = {"overflow", "signed overflow"},
    [HST_IR_CHECK_CONVERSION] = {"conversion", "float out of the integer's range"},
    [HST_IR_CHECK_UNSET] = {"unset", "read of an unset local"},
    [HST_IR_CHECK_ASSERT] = {"assertion", "assertion failed"},
    [HST_IR_CHECK_REQUIRE] = {"requirement", "requirement not met"},
    [HST_IR_CHECK_EXTENT] = {"extent", "array does not have the extent that the helper declares"},
    [HST_IR_CHECK_LOOP] = {"loop", "parallel loop's step or counter out of range"},
    [HST_IR_CHECK_RETURN] = {"return", "helper ended without returning a value"},
};

const char *hst_ir_check_name(hst_ir_check_kind kind)
{
    return check_words[kind].name;
}

const char *hst_ir_check_failure(hst_ir_check_kind kind)
{
    return check_words[kind].failure;
}

const char *hst_ir_op_spelling(hst_ir_op op)
{
    static const char *const spellings[HST_IR_BUILTIN + 1] = {
        [HST_IR_NEGATE] = "-",      [HST_IR_COMPLEMENT] = "~",  [HST_IR_ADD] = "+",
        [HST_IR_SUBTRACT] = "-",    [HST_IR_MULTIPLY] = "*",    [HST_IR_DIVIDE] = "/",
        [HST_IR_REMAINDER] = "%",   [HST_IR_SHIFT_LEFT] = "<<", [HST_IR_SHIFT_RIGHT] = ">>",
        [HST_IR_BIT_AND] = "&",     [HST_IR_BIT_OR] = "|",      [HST_IR_BIT_XOR] = "^",
        [HST_IR_EQUAL] = "==",      [HST_IR_NOT_EQUAL] = "!=",  [HST_IR_LESS] = "<",
        [HST_IR_LESS_EQUAL] = "<=", [HST_IR_GREATER] = ">",     [HST_IR_GREATER_EQUAL] = ">=",
        [HST_IR_NOT] = "!",         [HST_IR_AND] = "&&",        [HST_IR_OR] = "||",
    };
    return spellings[op];
}

static bool opens(const hst_ir_stmt *block, const hst_ir_variable *counter)
{
    for (; block; block = block->next)
        if (block->kind == HST_IR_BLOCK && (block->opens == counter || opens(block->body, counter)))
            return true;
    return false;
}

bool hst_ir_has_prefix(const hst_ir_nest *nest, int loop)
{
    return opens(nest->body, nest->loops[loop].counter);
}
