/* A model's step on dual numbers, as plain C. Each variable that holds floats has a twin for their
 * tangents, and whatever sets the one sets the other. So it needs no C++ compiler, and vectorises
 * as the step does. A tangent's text repeats parts of the value's, which the compiler merges. */
#include "lang/emit/writer.h"

#include <string.h>

/* The slope in each operand. A, B and C are the operands, V is the result, T its type, and @ the
 * suffix of that type's functions. Those that jump have none (lang/jumps.h). */
static const char *const slopes[HST_IR_BUILTIN_COUNT][3] = {
    [HST_IR_FABS] = {"A < 0 ? -1 : 1"},
    [HST_IR_SQRT] = {"1 / (2 * V)"},
    [HST_IR_CBRT] = {"1 / (3 * V * V)"},
    [HST_IR_EXP] = {"V"},
    [HST_IR_EXP2] = {"V * (T)0.6931471805599453"},
    [HST_IR_EXPM1] = {"exp@(A)"},
    [HST_IR_LOG] = {"1 / A"},
    [HST_IR_LOG2] = {"(T)1.4426950408889634 / A"},
    [HST_IR_LOG10] = {"(T)0.4342944819032518 / A"},
    [HST_IR_LOG1P] = {"1 / (1 + A)"},
    [HST_IR_SIN] = {"cos@(A)"},
    [HST_IR_COS] = {"-sin@(A)"},
    [HST_IR_TAN] = {"1 + V * V"},
    [HST_IR_ASIN] = {"1 / sqrt@((1 - A) * (1 + A))"},
    [HST_IR_ACOS] = {"-1 / sqrt@((1 - A) * (1 + A))"},
    [HST_IR_ATAN] = {"1 / (1 + A * A)"},
    [HST_IR_SINH] = {"cosh@(A)"},
    [HST_IR_COSH] = {"sinh@(A)"},
    [HST_IR_TANH] = {"(1 - V) * (1 + V)"},
    [HST_IR_ASINH] = {"1 / hypot@(A, (T)1)"},
    [HST_IR_ACOSH] = {"1 / sqrt@((A - 1) * (A + 1))"},
    [HST_IR_ATANH] = {"1 / ((1 - A) * (1 + A))"},
    [HST_IR_ERF] = {"(T)1.1283791670955126 * exp@(-A * A)"},
    [HST_IR_ERFC] = {"(T)-1.1283791670955126 * exp@(-A * A)"},
    [HST_IR_TGAMMA] = {"V * (T)hst_digamma(A)"},
    [HST_IR_LGAMMA] = {"(T)hst_digamma(A)"},
    [HST_IR_FMIN] = {"V == A", "V != A"},
    [HST_IR_FMAX] = {"V == A", "V != A"},
    [HST_IR_FDIM] = {"A > B", "-(A > B)"},
    [HST_IR_COPYSIGN] = {"V == A ? 1 : -1"},
    [HST_IR_NEXTAFTER] = {"1"},
    [HST_IR_POW] = {"hst_chain_T(pow@(A, B - 1), B)", "hst_chain_T(log@(A), V)"},
    [HST_IR_HYPOT] = {"A / V", "B / V"},
    [HST_IR_LDEXP] = {"ldexp@((T)1, B)"},
    [HST_IR_FMA] = {"B", "A", "1"},
};

bool hst_has_twin(const hst_writer *writer, const hst_ir_type *type)
{
    while (type->kind == HST_IR_ARRAY)
        type = type->element;
    return writer->has_tangents && type->kind != HST_IR_VOID &&
           (type->kind == HST_IR_STRUCT || hst_ir_is_float(type->dtype));
}

/* hst_spell_name gives no name with this prefix. */
const char *hst_spell_twin(hst_writer *writer, const char *place)
{
    return hst_spell(writer, "user_tangent_%s", place);
}

const char *hst_spell_twin_parameter(hst_writer *writer, const hst_ir_variable *parameter)
{
    bool is_array = parameter->type->kind == HST_IR_ARRAY;
    return hst_spell(writer, "%s%s %s%s", is_array && parameter->is_const ? "const " : "",
                     hst_spell_type(writer, parameter->type), is_array ? "*" : "",
                     hst_spell_twin(writer, hst_spell_variable(writer, parameter)));
}

static const char *twin_of_place(hst_emitter *emitter, const hst_ir_expr *place)
{
    hst_writer *writer = emitter->writer;
    const hst_ir_variable *variable = place->variable;
    const char *name = hst_spell_twin(writer, hst_spell_variable(writer, variable));
    if (variable->storage == HST_IR_TABLE && hst_writer_once(writer, name))
        hst_writer_add(writer, &writer->support,
                       hst_spell(writer, "HST_TABLE %s = {0};\n\n",
                                 hst_spell_declaration(writer, variable->type, name)));
    return hst_spell_twin(writer, hst_emit_place(emitter, place));
}

/* Here and below, NULL is a tangent that is always 0, and any other text is a whole operand. */
static const char *tangent_of(hst_emitter *emitter, const hst_ir_expr *expr);

static const char *add(hst_writer *writer, const char *a, const char *sign, const char *b)
{
    return b ? hst_spell(writer, "(%s %s %s)", a ? a : "0", sign, b) : a;
}

static const char *scale(hst_emitter *emitter, const char *tangent, const char *operation,
                         const hst_ir_expr *by)
{
    if (!tangent)
        return NULL;
    return hst_spell(emitter->writer, "(%s %s %s)", tangent, operation,
                     hst_emit_operand(emitter, by));
}

static const char *spell_slope(hst_emitter *emitter, const hst_ir_expr *call, const char *formula)
{
    hst_writer *writer = emitter->writer;
    const char *text = "";
    if (strstr(formula, "digamma"))
        hst_writer_need(writer, "digamma");
    for (;; formula++) {
        int plain = (int)strcspn(formula, "ABCVT@");
        text = hst_spell(writer, "%s%.*s", text, plain, formula);
        formula += plain;
        if (!*formula)
            return text;
        const char *part = call->type->dtype == HST_F32 ? "f" : "";
        if (*formula == 'T')
            part = hst_spell_type(writer, call->type);
        else if (*formula != '@')
            part =
                hst_emit_operand(emitter, *formula == 'V' ? call : call->operands[*formula - 'A']);
        text = hst_spell(writer, "%s%s", text, part);
    }
}

static const char *tangent_of_builtin(hst_emitter *emitter, const hst_ir_expr *call)
{
    hst_writer *writer = emitter->writer;
    const char *sum = NULL;
    for (int i = 0; i < call->operand_count && slopes[call->builtin][i]; i++) {
        const char *tangent = tangent_of(emitter, call->operands[i]);
        if (!tangent)
            continue;
        const char *chain = hst_writer_need_typed(writer, "chain", call->type->dtype);
        const char *slope = spell_slope(emitter, call, slopes[call->builtin][i]);
        const char *term = hst_spell(writer, "%s(%s, %s)", chain, slope, tangent);
        sum = sum ? add(writer, sum, "+", term) : term;
    }
    return sum;
}

static const char *tangent_of_operation(hst_emitter *emitter, const hst_ir_expr *expr)
{
    hst_writer *writer = emitter->writer;
    const hst_ir_expr *const *operands = expr->operands + (expr->op == HST_IR_SELECT);
    const char *a = tangent_of(emitter, operands[0]);
    const char *b = expr->operand_count > 1 ? tangent_of(emitter, operands[1]) : NULL;
    if (!a && !b)
        return NULL;
    switch (expr->op) {
    case HST_IR_CONVERT:
        return hst_spell(writer, "((%s)%s)", hst_spell_type(writer, expr->type), a);
    case HST_IR_NEGATE:
        return add(writer, NULL, "-", a);
    case HST_IR_MULTIPLY:
        return add(writer, scale(emitter, a, "*", operands[1]), "+",
                   scale(emitter, b, "*", operands[0]));
    case HST_IR_DIVIDE:
        return scale(emitter, add(writer, a, "-", scale(emitter, b, "*", expr)), "/", operands[1]);
    case HST_IR_SELECT:
        return hst_spell(writer, "(%s ? %s : %s)", hst_emit_operand(emitter, expr->operands[0]),
                         a ? a : "0", b ? b : "0");
    default:
        return add(writer, a, hst_ir_op_spelling(expr->op), b);
    }
}

static const char *tangent_of(hst_emitter *emitter, const hst_ir_expr *expr)
{
    if (!hst_has_twin(emitter->writer, expr->type) || expr->op == HST_IR_CONSTANT)
        return NULL;
    if (expr->op <= HST_IR_MEMBER)
        return twin_of_place(emitter, expr);
    if (expr->op == HST_IR_LOAD) {
        bool is_constant = expr->operands[0]->variable->storage == HST_IR_TABLE;
        return is_constant && expr->type->kind == HST_IR_SCALAR
                   ? NULL
                   : twin_of_place(emitter, expr->operands[0]);
    }
    const char *hoisted = hst_spell_hoisted(emitter, expr);
    if (hoisted)
        return hst_spell_twin(emitter->writer, hoisted);
    return (expr->op == HST_IR_BUILTIN ? tangent_of_builtin : tangent_of_operation)(emitter, expr);
}

const char *hst_spell_tangent(hst_emitter *emitter, const hst_ir_expr *expr)
{
    bool is_checked = emitter->is_checked;
    emitter->is_checked = false;
    const char *text = tangent_of(emitter, expr);
    emitter->is_checked = is_checked;
    return text ? text : "0";
}

const char *hst_spell_twin_declarator(hst_emitter *emitter, const hst_ir_variable *variable,
                                      const hst_ir_expr *value)
{
    hst_writer *writer = emitter->writer;
    if (!hst_has_twin(writer, variable->type))
        return "";
    const char *name = hst_spell_twin(writer, hst_spell_variable(writer, variable));
    const char *zero = variable->type->kind == HST_IR_SCALAR ? "0" : "{0}";
    return hst_spell(writer, ",%s = %s",
                     hst_spell_declaration(writer, variable->type, name) +
                         strlen(hst_spell_type(writer, variable->type)),
                     value ? hst_spell_tangent(emitter, value) : zero);
}

const char *hst_spell_twin_assignment(hst_emitter *emitter, const char *place,
                                      const char *operation, const hst_ir_expr *value)
{
    hst_writer *writer = emitter->writer;
    if (!hst_has_twin(writer, value->type))
        return "";
    return hst_spell(writer, "%s %s %s, ", hst_spell_twin(writer, place), operation,
                     hst_spell_tangent(emitter, value));
}
