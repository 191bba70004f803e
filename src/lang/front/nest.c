/* Parallel loops, and gathering them into a nest.
 *
 * An inner loop joins its outer loop's box if its bounds are uniform, nothing follows it, and what
 * precedes it can be repeated in each of its iterations. Any other runs in order within its outer
 * iteration, which is what the sequential build does. */
#include "lang/front/parser.h"

#include "lang/front/operator.h"

typedef struct hst_parallel_loop {
    hst_loop_header header;
    hst_block body;
    hst_ir_stmt *stand_in; /* for an inner loop, in its outer loop's body */
    size_t ordered;        /* the tally where the body began */
    bool can_join;
    bool has_joined;
    struct hst_parallel_loop *last_inner;
} parallel_loop;

static _Noreturn void refuse_header(hst_parser *p, const char *what)
{
    hst_refuse(p->front, p->token,
               "expected %s; a parallel loop counts upwards, as in 'for (int i = 0; i < n; i++)'",
               what);
}

static bool accept_counter(hst_parser *p, const hst_loop_header *header)
{
    return p->token->name == header->counter->token->name && hst_take(p);
}

/* start: specifiers name "=" assignment ";" */
static void parse_start(hst_parser *p, hst_loop_header *header)
{
    if (!hst_starts_declaration(p))
        refuse_header(p, "the counter's declaration");
    const hst_declarator declarator = hst_parse_declarator(p, hst_parse_plain_specifiers(p), true);
    const hst_ir_type *type = declarator.type.type;
    if (!hst_is_integer(type) || type->dtype == HST_BOOL || declarator.type.is_const)
        hst_refuse(p->front, declarator.name,
                   "a parallel loop's counter must be an integer that is not const; work out "
                   "other values from it");
    header->counter = hst_variable_create(p, declarator.name, HST_IR_COUNTER, declarator.type);
    header->counter->parallel_depth++;
    hst_symbol_declare(p, declarator.name, HST_SYMBOL_VARIABLE)->variable = header->counter;
    if (!hst_accept(p, "="))
        refuse_header(p, "'=' and the counter's start");
    header->counter->is_being_initialised = true;
    header->start = hst_operand_as(p, hst_parse_assignment(p), type);
    header->counter->is_being_initialised = false;
    if (!hst_accept(p, ";"))
        refuse_header(p, "';' after the one counter");
}

/* The right side of the operator `after`. */
static const hst_ir_expr *parse_bound(hst_parser *p, const hst_loop_header *header,
                                      const char *after)
{
    const hst_token token = {.name = hst_name_of(p->front, after)};
    const int precedence = hst_operator_find(&token).precedence;
    const bool is_step = after[0] == '+';
    const size_t first_access = p->access_count;
    /* In i = i + a - b the step is a - b. */
    const hst_operand operand =
        precedence ? hst_parse_binary(p, precedence + !is_step) : hst_parse_assignment(p);
    for (size_t i = first_access; i < p->access_count; i++) {
        if (p->accesses[i].variable == header->counter || p->accesses[i].is_write)
            hst_refuse(p->front, p->accesses[i].token,
                       "a parallel loop's limit and step must stay the same throughout it");
    }
    return hst_operand_integer(p, operand,
                               is_step ? "a parallel loop's step" : "a parallel loop's limit");
}

/* limit: name ("<" | "<=") shift-expression ";" | shift-expression (">" | ">=") name ";" */
static void parse_limit(hst_parser *p, hst_loop_header *header)
{
    const bool is_reversed = !accept_counter(p, header);
    if (is_reversed && hst_at(p, ";"))
        refuse_header(p, "a limit");
    if (is_reversed)
        header->limit = parse_bound(p, header, "<");
    header->is_inclusive = hst_accept(p, is_reversed ? ">=" : "<=");
    if (!header->is_inclusive && !hst_accept(p, is_reversed ? ">" : "<"))
        refuse_header(p, "the counter, then '<' or '<='");
    if (!is_reversed)
        header->limit = parse_bound(p, header, "<");
    else if (!accept_counter(p, header))
        refuse_header(p, "the counter");
    if (!hst_accept(p, ";"))
        refuse_header(p, "';' after the one limit");
}

/* step: "++" name | name "++" | name "+=" assignment | name "=" name "+" sum */
static void parse_step(hst_parser *p, hst_loop_header *header)
{
    const bool is_prefix = hst_accept(p, "++");
    if (!accept_counter(p, header))
        refuse_header(p, "'++' or '+=' on the counter");
    if (is_prefix || hst_accept(p, "++"))
        header->step = hst_build_integer(p, hst_span_at(p->token), HST_I32, 1);
    else if (hst_accept(p, "+=") ||
             (hst_accept(p, "=") && accept_counter(p, header) && hst_accept(p, "+")))
        header->step = parse_bound(p, header, p->token[-1].name->text);
    else
        refuse_header(p, "'++' or '+=' on the counter");
    const hst_ir_expr *step = header->step;
    if (hst_is_constant(step) &&
        (step->value.u == 0 || (hst_ir_is_signed(step->type->dtype) && step->value.i < 0)))
        hst_refuse(p->front, p->token - 1, "a parallel loop's step must be positive");
}

static void parse_header(hst_parser *p, hst_loop_header *header)
{
    const hst_token *first = p->token;
    hst_expect(p, "for", "after HST_PARALLEL");
    hst_expect(p, "(", "after 'for'");
    const hst_block outer = hst_block_open(p);
    parse_start(p, header);
    header->effects[0] = hst_block_open(p);
    parse_limit(p, header);
    header->effects[1] = hst_block_open(p);
    parse_step(p, header);
    header->effects[2] = hst_block_close(p, outer);
    hst_expect_closing(p, ")", first + 1);
    header->span = hst_span_from(p, first, first);
}

/* Fills in the stand-in as an ordinary loop. */
static void make_sequential(hst_parser *p, const parallel_loop *loop)
{
    const hst_loop_header *header = &loop->header;
    const hst_span span = header->span;
    hst_variable *counter = header->counter;
    hst_ir_stmt *stmt = loop->stand_in;
    counter->ir.storage = HST_IR_LOCAL;

    const hst_block outer = hst_block_close(p, header->effects[0]);
    hst_emit(p, span.at,
             (hst_ir_stmt){HST_IR_DECLARE, .variable = &counter->ir, .value = header->start});
    stmt->init = hst_block_close(p, header->effects[2]).first;
    const hst_ir_expr *old = hst_build_load(p, span, hst_build_variable(p, span, counter));
    const hst_ir_expr *sum = hst_build_binary(p, span, HST_IR_ADD, old, header->step);
    hst_emit_assign(p, span.at, hst_build_variable(p, span, counter),
                    hst_build_convert(p, span, sum, counter->ir.type->dtype));
    stmt->step = hst_block_close(p, outer).first;

    stmt->head = header->effects[1].first;
    stmt->value = hst_build_binary(p, span, header->is_inclusive ? HST_IR_LESS_EQUAL : HST_IR_LESS,
                                   hst_build_copy(p, span, old, NULL), header->limit);
    stmt->body = loop->body.first;
}

/* Whether the block ends in `last`, perhaps within braces. */
static bool ends_in(const hst_ir_stmt *block, const hst_ir_stmt *last)
{
    while (block && block->next)
        block = block->next;
    return block && (block == last || (block->kind == HST_IR_BLOCK && ends_in(block->body, last)));
}

static void make_nest(hst_parser *p, parallel_loop *outermost)
{
    hst_ir_nest *nest = hst_front_scratch(p->front, sizeof *nest);
    for (parallel_loop *loop = outermost; loop;) {
        nest->loops[nest->loop_count++] = hst_bounds_lower(p, &loop->header);
        loop->has_joined = true;
        parallel_loop *inner = loop->last_inner;
        loop =
            inner && inner->can_join && ends_in(loop->body.first, inner->stand_in) ? inner : NULL;
    }
    for (size_t i = 0; i < p->parallel_loops.count; i++) {
        const parallel_loop *loop = p->parallel_loops.items[i];
        if (!loop->has_joined) {
            make_sequential(p, loop);
            hst_loop_find_counter(loop->stand_in);
        } else if (loop->stand_in) {
            *loop->stand_in =
                (hst_ir_stmt){HST_IR_BLOCK, loop->stand_in->position, .body = loop->body.first,
                              .opens = &loop->header.counter->ir};
        }
    }
    nest->body = outermost->body.first;
    while (nest->body && nest->body->kind == HST_IR_BLOCK && !nest->body->next)
        nest->body = nest->body->body;
    hst_list_add(p->front, &p->nests, nest);
    p->parallel_loops.count = 0;
}

static void parse_iteration(hst_parser *p, parallel_loop *loop)
{
    const hst_parser before = *p;
    loop->ordered = p->counts.ordered;
    p->parallel = loop;
    p->parallel_depth++;
    p->breakable = p->continuable = HST_IN_PARALLEL;
    loop->body = hst_parse_body(p);
    p->parallel = before.parallel;
    p->parallel_depth--;
    p->breakable = before.breakable;
    p->continuable = before.continuable;
    p->counts.ordered++;
}

/* parallel: "HST_PARALLEL" "for" "(" start limit step ")" statement */
void hst_parse_parallel(hst_parser *p)
{
    const hst_token *token = hst_take(p);
    hst_refuse_unsupported(p, token);
    if (p->routine == p->model)
        hst_refuse(p->front, token,
                   "a model is one step of one path, and the paths already run in parallel; "
                   "remove HST_PARALLEL");
    if (p->routine->ir.kind != HST_IR_STAGE)
        hst_refuse(p->front, token,
                   "a helper runs within one iteration, so it cannot have a "
                   "parallel loop; remove HST_PARALLEL, or move the loop into the stage");
    if (p->parallel_depth == HST_IR_MAX_LOOPS)
        hst_refuse(p->front, token,
                   "a nest has at most three parallel loops; make this one an "
                   "ordinary 'for', or merge two of them");
    parallel_loop *outer = p->parallel;
    parallel_loop *loop = hst_front_scratch(p->front, sizeof *loop);
    const size_t varying = p->counts.varying;
    hst_scope_open(p);
    parse_header(p, &loop->header);
    if (outer) {
        loop->can_join = p->counts.varying == varying && p->counts.ordered == outer->ordered;
        loop->stand_in = hst_emit(p, token, (hst_ir_stmt){HST_IR_LOOP, .was_parallel = true});
        outer->last_inner = loop;
    }
    parse_iteration(p, loop);
    hst_scope_close(p);
    hst_list_add(p->front, &p->parallel_loops, loop);
    if (!outer)
        make_nest(p, loop);
}
