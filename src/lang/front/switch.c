/* The switch statement. */
#include "lang/front/parser.h"

enum { MAX_CASES = 1023 };

/* label: "case" constant ":" | "default" ":" */
static hst_ir_case *parse_label(hst_parser *p, const hst_ir_stmt *stmt)
{
    const hst_token *token = hst_take(p);
    hst_ir_case *label = hst_front_keep(p->front, sizeof *label);
    label->is_default = hst_token_is(token, "default");
    if (!label->is_default) {
        const hst_ir_expr *value = hst_parse_constant(p, "a case's value");
        hst_ir_value_convert(value->type->dtype, value->value, stmt->value->type->dtype,
                             &label->value);
    }
    const hst_span span = hst_span_from(p, token, token);
    hst_expect(p, ":", "after the label");
    int count = 0;
    for (const hst_ir_case *other = stmt->cases; other; other = other->next) {
        if (other->is_default == label->is_default && other->value.u == label->value.u)
            hst_refuse(p->front, token, "duplicate '%s' in this switch",
                       hst_span_text(p->front, span));
        if (++count > MAX_CASES)
            hst_refuse(p->front, token, "a switch has at most %d cases; use a table", MAX_CASES);
    }
    return label;
}

/* C keeps a case's variables in scope for the cases after it, which may be entered directly. So
 * they are declared in the open block, which is the one around the switch. */
static const hst_ir_stmt *hoist_declarations(hst_parser *p, hst_block body)
{
    hst_block kept = {0};
    for (hst_ir_stmt *stmt = body.first, *next; stmt; stmt = next) {
        next = (hst_ir_stmt *)stmt->next;
        stmt->next = NULL;
        if (stmt->kind == HST_IR_DECLARE && !stmt->variable->is_temporary) {
            hst_variable *variable = hst_variable_of(stmt->variable);
            const hst_ir_expr *value = stmt->value;
            variable->may_be_unset = !stmt->is_zeroed;
            stmt->value = NULL;
            hst_block_append(p, (hst_block){stmt, stmt});
            const hst_block outer = hst_block_close(p, kept);
            if (value)
                hst_emit_assign(p, variable->token,
                                hst_build_variable(p, hst_span_at(variable->token), variable),
                                value);
            kept = hst_block_close(p, outer);
        } else {
            const hst_block outer = hst_block_close(p, kept);
            hst_block_append(p, (hst_block){stmt, stmt});
            kept = hst_block_close(p, outer);
        }
    }
    return kept.first;
}

static bool at_label(const hst_parser *p)
{
    return hst_at(p, "case") || hst_at(p, "default");
}

/* The items up to the next label. */
static const hst_ir_stmt *parse_case_body(hst_parser *p)
{
    const hst_block outer = hst_block_open(p);
    while (!at_label(p) && !hst_at(p, "}") && p->token->kind != HST_TOKEN_END)
        hst_parse_item(p);
    const hst_block body = hst_block_close(p, outer);
    return at_label(p) ? hoist_declarations(p, body) : body.first;
}

/* switch: "switch" "(" expression ")" "{" item* (label item*)* "}" */
void hst_parse_switch(hst_parser *p)
{
    const hst_token *token = hst_take(p);
    hst_expect(p, "(", "after 'switch'");
    hst_ir_stmt stmt = {.kind = HST_IR_SWITCH};
    stmt.value = hst_operand_integer(p, hst_parse_expression(p), "a switch's value");
    hst_expect_closing(p, ")", token + 1);
    const hst_token *opening = p->token;
    hst_expect(p, "{", "around the cases");
    const hst_jump_context breakable = p->breakable;
    p->breakable = HST_IN_SWITCH;
    hst_scope_open(p);
    /* What comes before the first label never runs. */
    parse_case_body(p);
    for (const hst_ir_case **link = &stmt.cases; at_label(p);) {
        hst_ir_case *label = parse_label(p, &stmt);
        label->body = parse_case_body(p);
        *link = label;
        link = &label->next;
    }
    hst_expect_closing(p, "}", opening);
    hst_scope_close(p);
    p->breakable = breakable;
    hst_emit(p, token, stmt);
}
