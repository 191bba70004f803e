/* Statements, apart from switch and the parallel loop. */
#include "lang/front/parser.h"

void hst_parse_item(hst_parser *p)
{
    p->access_count = p->last_write = 0;
    hst_skip_attributes(p);
    if (hst_starts_declaration(p))
        hst_parse_declaration(p);
    else
        hst_parse_statement(p);
}

void hst_parse_items(hst_parser *p)
{
    const hst_token *opening = hst_take(p);
    while (!hst_at(p, "}") && p->token->kind != HST_TOKEN_END)
        hst_parse_item(p);
    hst_expect_closing(p, "}", opening);
}

hst_block hst_parse_body(hst_parser *p)
{
    const hst_block outer = hst_block_open(p);
    hst_scope_open(p);
    if (hst_at(p, "{"))
        hst_parse_items(p);
    else
        hst_parse_statement(p);
    hst_scope_close(p);
    return hst_block_close(p, outer);
}

/* A stage's prologue stays one flat list, so that its nests see all its variables. */
static void parse_block(hst_parser *p)
{
    const hst_token *token = p->token;
    const hst_block body = hst_parse_body(p);
    if (hst_is_in_prologue(p))
        hst_block_append(p, body);
    else if (body.first)
        hst_emit(p, token, (hst_ir_stmt){HST_IR_BLOCK, .body = body.first});
}

static const hst_ir_expr *parse_test(hst_parser *p)
{
    const hst_token *opening = p->token;
    hst_expect(p, "(", "before the condition");
    const hst_ir_expr *test = hst_operand_condition(p, hst_parse_expression(p));
    hst_expect_closing(p, ")", opening);
    return test;
}

/* if: "if" "(" expression ")" statement ("else" statement)? */
static void parse_if(hst_parser *p)
{
    const hst_token *token = hst_take(p);
    const hst_ir_expr *test = parse_test(p);
    hst_ir_stmt *stmt = hst_emit(p, token, (hst_ir_stmt){HST_IR_IF, .value = test});
    stmt->body = hst_parse_body(p).first;
    if (hst_accept(p, "else"))
        stmt->otherwise = hst_parse_body(p).first;
}

static void parse_loop_body(hst_parser *p, hst_ir_stmt *loop)
{
    const hst_jump_context breakable = p->breakable;
    const hst_jump_context continuable = p->continuable;
    p->breakable = p->continuable = HST_IN_LOOP;
    p->counts.ordered++;
    loop->body = hst_parse_body(p).first;
    p->breakable = breakable;
    p->continuable = continuable;
}

static void parse_loop_test(hst_parser *p, hst_ir_stmt *loop)
{
    const hst_block outer = hst_block_open(p);
    loop->value = parse_test(p);
    loop->head = hst_block_close(p, outer).first;
}

/* while: "while" "(" expression ")" statement */
static void parse_while(hst_parser *p)
{
    hst_ir_stmt *loop = hst_emit(p, hst_take(p), (hst_ir_stmt){.kind = HST_IR_LOOP});
    parse_loop_test(p, loop);
    parse_loop_body(p, loop);
}

/* do: "do" statement "while" "(" expression ")" ";" */
static void parse_do(hst_parser *p)
{
    hst_ir_stmt *loop = hst_emit(p, hst_take(p), (hst_ir_stmt){HST_IR_LOOP, .body_first = true});
    parse_loop_body(p, loop);
    hst_expect(p, "while", "after the body of a do loop");
    parse_loop_test(p, loop);
    hst_expect(p, ";", "after the do loop");
}

static bool assigns(const hst_ir_stmt *block, const hst_ir_variable *variable)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        if ((stmt->target && stmt->target->variable == variable) || assigns(stmt->body, variable) ||
            assigns(stmt->otherwise, variable) || assigns(stmt->init, variable) ||
            assigns(stmt->head, variable) || assigns(stmt->step, variable))
            return true;
        for (const hst_ir_case *label = stmt->cases; label; label = label->next) {
            if (assigns(label->body, variable))
                return true;
        }
    }
    return false;
}

void hst_loop_find_counter(hst_ir_stmt *loop)
{
    const hst_ir_stmt *step = loop->step;
    if (!step || step->next || step->kind != HST_IR_ASSIGN || step->target->op != HST_IR_VARIABLE)
        return;
    const hst_ir_variable *counter = step->target->variable;
    const hst_ir_expr *sum = step->value;
    if (counter->storage != HST_IR_LOCAL || !hst_is_integer(counter->type) ||
        (sum->op != HST_IR_ADD && sum->op != HST_IR_SUBTRACT))
        return;
    const hst_ir_expr *old = sum->operands[0];
    const hst_ir_expr *stride = sum->operands[1];
    if (old->op != HST_IR_LOAD || old->operands[0]->variable != counter || !hst_is_constant(stride))
        return;
    const int64_t least = hst_ir_is_signed(counter->type->dtype) ? -INT32_MAX : 0;
    if (stride->value.i == 0 || stride->value.i < least || stride->value.i > INT32_MAX ||
        assigns(loop->head, counter) || assigns(loop->body, counter))
        return;
    loop->counter = counter;
    loop->stride = sum->op == HST_IR_ADD ? stride->value.i : -stride->value.i;
}

/* for: "for" "(" (declaration | expression? ";") expression? ";" expression? ")" statement */
static void parse_for(hst_parser *p)
{
    const hst_token *token = hst_take(p);
    hst_ir_stmt *loop = hst_emit(p, token, (hst_ir_stmt){.kind = HST_IR_LOOP});
    hst_expect(p, "(", "after 'for'");
    hst_scope_open(p);
    const hst_block outer = hst_block_open(p);
    if (hst_starts_declaration(p)) {
        hst_parse_declaration(p);
    } else {
        if (!hst_at(p, ";"))
            hst_operand_discard(p, hst_parse_expression(p));
        hst_expect(p, ";", "after the loop's start");
    }
    loop->init = hst_block_open(p).first;
    loop->value = hst_at(p, ";") ? hst_build_integer(p, hst_span_at(token), HST_BOOL, true)
                                 : hst_operand_condition(p, hst_parse_expression(p));
    hst_expect(p, ";", "after the loop's condition");
    loop->head = hst_block_open(p).first;
    if (!hst_at(p, ")"))
        hst_operand_discard(p, hst_parse_expression(p));
    hst_expect_closing(p, ")", token + 1);
    loop->step = hst_block_close(p, outer).first;
    parse_loop_body(p, loop);
    hst_scope_close(p);
    hst_loop_find_counter(loop);
}

static void parse_break(hst_parser *p)
{
    const hst_token *token = hst_take(p);
    if (p->breakable == HST_IN_PARALLEL)
        hst_refuse(p->front, token,
                   "cannot break out of a parallel loop, whose iterations run in "
                   "no order; end this iteration with 'continue'");
    if (p->breakable == HST_IN_NOTHING)
        hst_refuse(p->front, token, "'break' is not inside a loop or a switch");
    hst_emit(p, token, (hst_ir_stmt){.kind = HST_IR_BREAK});
    hst_expect(p, ";", "after 'break'");
}

static void parse_continue(hst_parser *p)
{
    const hst_token *token = hst_take(p);
    if (p->continuable == HST_IN_NOTHING)
        hst_refuse(p->front, token, "'continue' is not inside a loop");
    p->counts.ordered++;
    hst_emit(p, token, (hst_ir_stmt){.kind = HST_IR_CONTINUE});
    hst_expect(p, ";", "after 'continue'");
}

/* return: "return" expression? ";" */
static void parse_return(hst_parser *p)
{
    const hst_token *token = hst_take(p);
    const hst_ir_function *function = &p->routine->ir;
    if (function->kind == HST_IR_STAGE) {
        if (p->scope == 1 && hst_accept(p, ";") && hst_at(p, "}"))
            return;
        hst_refuse(p->front, token,
                   "a stage cannot return early; end an iteration with "
                   "'continue', or refuse the launch with HST_REQUIRE");
    }
    const bool is_void = function->result->kind == HST_IR_VOID;
    if (!is_void && hst_at(p, ";"))
        hst_refuse(p->front, token, "'%s' must return a value of type '%s'", function->name,
                   hst_type_text(p, function->result));
    const hst_ir_expr *value = NULL;
    if (!hst_at(p, ";")) {
        const hst_operand operand = hst_parse_expression(p);
        if (is_void && operand.expr)
            hst_refuse(p->front, token + 1, "'%s' is void, so it cannot return a value",
                       function->name);
        value = is_void ? NULL : hst_operand_as(p, operand, function->result);
    }
    hst_emit(p, token, (hst_ir_stmt){HST_IR_RETURN, .value = value});
    hst_expect(p, ";", "after the return statement");
}

static void parse_expression_statement(hst_parser *p)
{
    const hst_token *token = p->token;
    if (hst_at(p, "case") || hst_at(p, "default"))
        hst_refuse(p->front, token, "'%s' must stand directly inside the braces of a switch",
                   token->name->text);
    if (token->kind == HST_TOKEN_WORD && hst_token_is(token + 1, ":"))
        hst_refuse(p->front, token,
                   "Stage C has no labels, as it has no goto; use break, "
                   "continue, a flag or a helper that returns");
    if (hst_starts_type(token))
        hst_refuse(p->front, token, "a declaration cannot stand alone here; put it in braces");
    hst_operand_discard(p, hst_parse_expression(p));
    hst_expect(p, ";", "after the expression");
}

static const struct {
    const char *word;
    void (*parse)(hst_parser *p);
    bool needs_iteration;
} statements[] = {
    {"{", parse_block, false},       {"if", parse_if, true},
    {"for", parse_for, true},        {"while", parse_while, true},
    {"do", parse_do, true},          {"switch", hst_parse_switch, true},
    {"break", parse_break, false},   {"continue", parse_continue, false},
    {"return", parse_return, false}, {"HST_PARALLEL", hst_parse_parallel, false},
};

void hst_parse_statement(hst_parser *p)
{
    hst_skip_attributes(p);
    if (hst_accept(p, ";"))
        return;
    for (size_t i = 0; i < sizeof statements / sizeof statements[0]; i++) {
        if (!hst_at(p, statements[i].word))
            continue;
        if (statements[i].needs_iteration && hst_is_in_prologue(p))
            hst_refuse(p->front, p->token,
                       "outside its parallel loops a stage has only HST_REQUIRE and scalar "
                       "declarations; %s",
                       hst_at(p, "for")
                           ? "put HST_PARALLEL before this loop, or move it inside one"
                           : "move this inside an 'HST_PARALLEL for' or into a helper");
        hst_front_enter(p->front, p->token);
        statements[i].parse(p);
        hst_front_leave(p->front);
        return;
    }
    parse_expression_statement(p);
}
