/* Making statements and variables of the IR. */
#include "lang/front/parser.h"

#include "base/text.h"

hst_block hst_block_open(hst_parser *p)
{
    return hst_block_close(p, (hst_block){0});
}

hst_block hst_block_close(hst_parser *p, hst_block outer)
{
    const hst_block inner = p->block;
    p->block = outer;
    return inner;
}

void hst_block_append(hst_parser *p, hst_block block)
{
    if (!block.first)
        return;
    if (p->block.last)
        p->block.last->next = block.first;
    else
        p->block.first = block.first;
    p->block.last = block.last;
}

hst_ir_stmt *hst_emit(hst_parser *p, const hst_token *token, hst_ir_stmt stmt)
{
    hst_ir_stmt *node = hst_front_keep(p->front, sizeof *node);
    *node = stmt;
    node->position = hst_token_site(token);
    hst_block_append(p, (hst_block){node, node});
    return node;
}

void hst_emit_assign(hst_parser *p, const hst_token *token, const hst_ir_expr *target,
                     const hst_ir_expr *value)
{
    hst_emit(p, token, (hst_ir_stmt){HST_IR_ASSIGN, .target = target, .value = value});
}

void hst_emit_check(hst_parser *p, hst_span span, hst_ir_check_kind kind,
                    const hst_ir_expr *condition)
{
    if (hst_is_constant(condition) && condition->value.u)
        return;
    hst_ir_check *check = hst_check_create(p, span, kind);
    check->is_assumed = kind == HST_IR_CHECK_REQUIRE;
    if (check->is_assumed)
        hst_checks_assume(condition);
    hst_emit(p, span.at, (hst_ir_stmt){HST_IR_CHECK, .value = condition, .check = check});
}

hst_variable *hst_variable_create(hst_parser *p, const hst_token *token, hst_ir_storage storage,
                                  hst_qualified type)
{
    hst_variable *variable = hst_front_keep(p->front, sizeof *variable);
    variable->ir = (hst_ir_variable){
        .name = token->name->text,
        .storage = storage,
        .type = type.type,
        .position = hst_token_site(token),
        .is_const = type.is_const,
    };
    variable->token = token;
    variable->parallel_depth = p->parallel_depth;
    return variable;
}

hst_variable *hst_temporary_create(hst_parser *p, const hst_token *token, const char *stem,
                                   const char *suffix, const hst_ir_type *type)
{
    char name[96];
    hst_format(name, sizeof name, "%.64s%s", stem, suffix);
    hst_variable *variable =
        hst_variable_create(p, token, HST_IR_LOCAL, (hst_qualified){type, false});
    variable->ir.name = hst_name_of(p->front, name)->text;
    variable->ir.is_temporary = true;
    return variable;
}

const hst_ir_expr *hst_emit_temporary(hst_parser *p, hst_span span, const char *stem,
                                      const char *suffix, const hst_ir_expr *value)
{
    const hst_variable *variable = hst_temporary_create(p, span.at, stem, suffix, value->type);
    hst_emit(p, span.at, (hst_ir_stmt){HST_IR_DECLARE, .variable = &variable->ir, .value = value});
    return hst_build_variable(p, span, variable);
}
