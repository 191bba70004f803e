/* Expressions. They have no effects, so their checks are written as statements ahead of them, in
 * the order of evaluation, and what is left is one line of plain C. */
#include "lang/emit/writer.h"

/* How loosely a text binds. Beyond sums, parentheses are kept for the reader's sake. */
typedef enum binding { TIGHT, PRODUCT, SUM, LOOSE } binding;

typedef struct term {
    const char *text;
    binding binds;
} term;

/* An array is flat, so a place in one is its start and, after any index, a count of such places. */
typedef struct location {
    const char *base;
    term index;
    bool is_packed; /* it counts from the thread's first column, in a packed kernel */
} location;

static term emit(hst_emitter *emitter, const hst_ir_expr *expr);

static const char *at_most(hst_emitter *emitter, term operand, binding most)
{
    return operand.binds > most ? hst_spell(emitter->writer, "(%s)", operand.text) : operand.text;
}

const char *hst_emit_value(hst_emitter *emitter, const hst_ir_expr *expr)
{
    return emit(emitter, expr).text;
}

const char *hst_emit_operand(hst_emitter *emitter, const hst_ir_expr *expr)
{
    return at_most(emitter, emit(emitter, expr), TIGHT);
}

static bool has_own_checks(const hst_emitter *emitter, const hst_ir_expr *expr)
{
    const hst_stage_analysis *analysis = emitter->writer->stage;
    return emitter->is_checked &&
           (hst_keeps_check(analysis, expr->check) || hst_keeps_check(analysis, expr->overflow));
}

bool hst_emits_checks(const hst_emitter *emitter, const hst_ir_expr *expr)
{
    for (int i = 0; emitter->is_checked && i < expr->operand_count; i++)
        if (hst_emits_checks(emitter, expr->operands[i]))
            return true;
    return has_own_checks(emitter, expr);
}

static const char *new_name(hst_emitter *emitter)
{
    return hst_spell(emitter->writer, "t%d", ++emitter->names);
}

/* A check repeats its node's operands, so any that is more than a name gets one. */
static term emit_operand(hst_emitter *emitter, const hst_ir_expr *expr, int which)
{
    const hst_ir_expr *operand = expr->operands[which];
    term result = emit(emitter, operand);
    if (!has_own_checks(emitter, expr) || operand->op == HST_IR_CONSTANT ||
        hst_loaded_variable(operand))
        return result;
    const char *name = new_name(emitter);
    hst_line(emitter, "const %s = %s;", hst_spell_declaration(emitter->writer, operand->type, name),
             result.text);
    return (term){name, TIGHT};
}

bool hst_is_near_column(const hst_emitter *emitter, const hst_ir_expr *place)
{
    const hst_ir_nest *nest = emitter->writer->nest;
    return emitter->is_packed && hst_is_array_parameter(place->variable) &&
           place->type->slots > 0 && hst_is_row_extent(nest, place->operands[0]->type->extent) &&
           hst_linear_of(emitter, place->operands[1]).counter ==
               nest->loops[nest->loop_count - 1].counter;
}

static location locate_column(hst_emitter *emitter, const hst_ir_expr *place, location row,
                              term index, const char *extent)
{
    hst_writer *writer = emitter->writer;
    const char *first = "hst_column";
    if (row.index.text)
        first = hst_spell(writer, "(%s * %s + hst_column)", at_most(emitter, row.index, PRODUCT),
                          extent);
    if (place->type->slots > 1)
        first = hst_spell(writer, "%s * %lld", first, (long long)place->type->slots);
    return (location){hst_spell(writer, "%s + %s", row.base, first),
                      {hst_spell(writer, "%s - hst_column", at_most(emitter, index, SUM)), SUM},
                      true};
}

/* An array's argument is not `is_element`, and must be a plain pointer. */
static location locate(hst_emitter *emitter, const hst_ir_expr *place, bool is_element)
{
    hst_writer *writer = emitter->writer;
    if (place->op == HST_IR_VARIABLE)
        return (location){.base = hst_spell_variable(writer, place->variable)};
    location found = locate(emitter, place->operands[0], is_element);
    if (place->op == HST_IR_MEMBER) {
        const char *member = hst_spell_name(writer, place->field->name);
        return (location){.base = hst_spell(writer, "%s.%s", found.base, member)};
    }
    term index = emit_operand(emitter, place, 1);
    const char *extent = hst_emit_operand(emitter, place->operands[0]->type->extent);
    if (has_own_checks(emitter, place))
        hst_emit_checks(emitter, place, index.text, extent);
    if (is_element && hst_is_near_column(emitter, place)) {
        found = locate_column(emitter, place, found, index, extent);
        index = found.index;
    } else if (found.index.text)
        index = (term){hst_spell(writer, "%s * %s + %s", at_most(emitter, found.index, PRODUCT),
                                 extent, at_most(emitter, index, PRODUCT)),
                       SUM};
    else if (place->type->kind == HST_IR_ARRAY)
        index = (term){hst_spell(writer, "(hst_index)%s", at_most(emitter, index, TIGHT)), TIGHT};
    if (place->type->kind == HST_IR_ARRAY)
        return (location){found.base, index, found.is_packed};
    if (found.is_packed && !place->variable->is_const)
        return (location){.base =
                              hst_spell(writer, "%s[%s]",
                                        hst_spell_variable(writer, place->variable), index.text)};
    if (found.is_packed) {
        const char *unpack = hst_writer_need_typed(writer, "unpack", place->type->dtype);
        return (location){.base = hst_spell(writer, "%s(%s, %s)", unpack, found.base, index.text)};
    }
    return (location){.base = hst_spell(writer, "%s[%s]", found.base, index.text)};
}

const char *hst_emit_place(hst_emitter *emitter, const hst_ir_expr *place)
{
    location found = locate(emitter, place, place->type->kind != HST_IR_ARRAY);
    if (!found.index.text)
        return found.base;
    const char *text =
        hst_spell(emitter->writer, "%s + %s", found.base, at_most(emitter, found.index, PRODUCT));
    for (const hst_ir_type *type = place->type; type->kind == HST_IR_ARRAY; type = type->element)
        text = hst_spell(emitter->writer, "%s * %s", text, hst_emit_operand(emitter, type->extent));
    return text;
}

hst_address_space hst_address_space_of(const hst_emitter *emitter, const hst_ir_expr *place)
{
    const hst_ir_variable *variable = place->variable;
    if (variable->storage == HST_IR_TABLE && emitter->writer->table_buffer)
        return HST_GLOBAL;
    if (variable->storage == HST_IR_TABLE)
        return emitter->writer->target == HST_DEVICE_OPENCL ? HST_CONSTANT : HST_PRIVATE;
    if (!hst_is_array_parameter(variable))
        return HST_PRIVATE;
    return emitter->spaces ? (hst_address_space)emitter->spaces[variable->id] : HST_GLOBAL;
}

static term emit_load(hst_emitter *emitter, const hst_ir_expr *expr)
{
    const hst_ir_expr *place = expr->operands[0];
    const char *text = hst_emit_place(emitter, place);
    /* The caller's array may hold any byte, and a proof takes a bool for 0 or 1. */
    if (expr->type == hst_ir_scalar_type(HST_BOOL) &&
        hst_address_space_of(emitter, place) == HST_GLOBAL)
        return (term){hst_spell(emitter->writer, "%s != 0", text), LOOSE};
    return (term){text, TIGHT};
}

/* An operand that is not evaluated must not be checked either, so the choice becomes an `if`. */
static term emit_choice(hst_emitter *emitter, const hst_ir_expr *expr)
{
    const char *name = new_name(emitter);
    const char *declaration = hst_spell_declaration(emitter->writer, expr->type, name);
    const char *condition = hst_emit_value(emitter, expr->operands[0]);
    if (expr->op == HST_IR_SELECT) {
        hst_line(emitter, "%s;", declaration);
        hst_line(emitter, "if (%s) {", condition);
    } else {
        hst_line(emitter, "%s = %s;", declaration, condition);
        hst_line(emitter, "if (%s%s) {", expr->op == HST_IR_OR ? "!" : "", name);
    }
    hst_line(emitter, "%s = %s;", name, hst_emit_value(emitter, expr->operands[1]));
    if (expr->op == HST_IR_SELECT) {
        hst_line(emitter, "} else {");
        hst_line(emitter, "%s = %s;", name, hst_emit_value(emitter, expr->operands[2]));
    }
    hst_line(emitter, "}");
    return (term){name, TIGHT};
}

static const char *name_builtin(hst_writer *writer, const hst_ir_expr *expr)
{
    hst_ir_builtin builtin = expr->builtin;
    const char *name = hst_ir_builtin_name(builtin);
    if (builtin == HST_IR_UNIFORM || builtin == HST_IR_NORMAL) {
        hst_writer_need(writer, "philox");
        if (builtin == HST_IR_NORMAL) {
            hst_writer_need(writer, "double");
            return hst_writer_need_typed(writer, "normal", expr->type->dtype);
        }
        name = hst_spell(writer, "uniform_%s", hst_spell_type(writer, expr->type));
        hst_writer_need(writer, name);
        return hst_spell(writer, "hst_%s", name);
    }
    const hst_ir_expr *operand = expr->operands[0];
    if (builtin == HST_IR_SQRT && expr->type->dtype == HST_F32 && operand->op == HST_IR_CONVERT &&
        !hst_ir_is_float(operand->operands[0]->type->dtype) && writer->target != HST_DEVICE_CPU)
        name = "whole_root";
    const char *own = hst_writer_need_typed(writer, name, expr->operands[0]->type->dtype);
    if (own)
        return own;
    bool takes_f = expr->type->dtype == HST_F32 && writer->target != HST_DEVICE_OPENCL;
    return hst_spell(writer, "%s%s", name, takes_f ? "f" : "");
}

static term emit_builtin(hst_emitter *emitter, const hst_ir_expr *expr, const term *operands)
{
    hst_writer *writer = emitter->writer;
    const char *list = "";
    for (int i = 0; i < expr->operand_count; i++)
        list = hst_spell_list(writer, list, operands[i].text);
    const char *call = hst_spell(writer, "%s(%s)", name_builtin(writer, expr), list);
    if (expr->type->dtype == HST_BOOL)
        return (term){hst_spell(writer, "%s != 0", call), LOOSE};
    return (term){call, TIGHT};
}

static term emit_binary(hst_emitter *emitter, const hst_ir_expr *expr, const term *operands)
{
    binding binds = LOOSE;
    if (expr->op == HST_IR_ADD || expr->op == HST_IR_SUBTRACT)
        binds = SUM;
    if (expr->op >= HST_IR_MULTIPLY && expr->op <= HST_IR_REMAINDER)
        binds = PRODUCT;
    /* A chain of one operator needs no parentheses, of which compilers take only so many. */
    bool is_chain = expr->operands[0]->op == expr->op &&
                    (expr->op < HST_IR_EQUAL || expr->op > HST_IR_GREATER_EQUAL);
    const char *left = at_most(emitter, operands[0], binds == LOOSE && !is_chain ? SUM : binds);
    const char *right = at_most(emitter, operands[1], (binding)(binds - 1));
    const char *spelling = hst_ir_op_spelling(expr->op);
    const char *text = hst_spell(emitter->writer, "%s %s %s", left, spelling, right);
    bool is_comparison = expr->op >= HST_IR_EQUAL && expr->op <= HST_IR_GREATER_EQUAL;
    const char *test = is_comparison ? hst_spell_edge_test(emitter, expr, text) : NULL;
    return (term){test ? test : text, binds};
}

static term emit_operation(hst_emitter *emitter, const hst_ir_expr *expr, const term *operands)
{
    hst_writer *writer = emitter->writer;
    if (expr->op == HST_IR_BUILTIN)
        return emit_builtin(emitter, expr, operands);
    if (expr->op == HST_IR_SELECT)
        return (term){hst_spell(writer, "%s ? %s : %s", at_most(emitter, operands[0], SUM),
                                at_most(emitter, operands[1], SUM),
                                at_most(emitter, operands[2], SUM)),
                      LOOSE};
    if (expr->operand_count == 2)
        return emit_binary(emitter, expr, operands);
    const char *operand = at_most(emitter, operands[0], TIGHT);
    if (expr->op == HST_IR_ABS) {
        const char *name = hst_writer_need_typed(writer, "abs", expr->type->dtype);
        return (term){hst_spell(writer, "%s(%s)", name, operands[0].text), TIGHT};
    }
    if (expr->op != HST_IR_CONVERT)
        return (term){hst_spell(writer, "%s%s%s", hst_ir_op_spelling(expr->op),
                                operand[0] == '-' ? " " : "", operand),
                      TIGHT};
    if (expr->type->dtype == HST_BOOL)
        return (term){hst_spell(writer, "%s != 0", operand), LOOSE};
    hst_dtype from = expr->operands[0]->type->dtype;
    if (hst_ir_is_float(from) && !hst_ir_is_float(expr->type->dtype) &&
        writer->target == HST_DEVICE_CPU)
        operand = hst_spell(writer, "%s(%s)", hst_writer_need_typed(writer, "whole", from),
                            operands[0].text);
    /* The value is known to fit, and a GPU would mask it again. */
    bool is_wider =
        emitter->is_packed && hst_ir_is_float(from) && hst_ir_bits(expr->type->dtype) < 32;
    const char *type = is_wider ? "int32_t" : hst_spell_type(writer, expr->type);
    return (term){hst_spell(writer, "(%s)%s", type, operand), TIGHT};
}

static term emit(hst_emitter *emitter, const hst_ir_expr *expr)
{
    if (expr->op == HST_IR_CONSTANT)
        return (term){hst_spell_constant(emitter->writer, expr->type->dtype, expr->value), TIGHT};
    if (expr->op == HST_IR_LOAD)
        return emit_load(emitter, expr);
    const char *hoisted = hst_spell_hoisted(emitter, expr);
    if (hoisted)
        return (term){hoisted, TIGHT};
    const char *dot = hst_spell_dot(emitter, expr);
    if (dot)
        return (term){dot, TIGHT};
    bool is_lazy = expr->op == HST_IR_AND || expr->op == HST_IR_OR || expr->op == HST_IR_SELECT;
    for (int i = 1; is_lazy && i < expr->operand_count; i++)
        if (hst_emits_checks(emitter, expr->operands[i]))
            return emit_choice(emitter, expr);
    term operands[3] = {{"0", TIGHT}, {"0", TIGHT}, {"0", TIGHT}};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = emit_operand(emitter, expr, i);
    if (has_own_checks(emitter, expr))
        hst_emit_checks(emitter, expr, operands[0].text, operands[1].text);
    return emit_operation(emitter, expr, operands);
}
