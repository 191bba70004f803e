/* One pass over the statements with an interval for each scalar variable. A condition narrows the
 * variables that it compares. A short loop is followed round by round. What any other loop or a
 * switch assigns may hold anything, except a loop's counter, which is monotonic. Arrays hold any
 * value of their type. */
#include "lang/emit/ranges.h"

#include "lang/emit/interval.h"
#include "lang/interpret.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORK = 100000, MAX_TABLE_SLOTS = 1024, TRIAL_SCALAR = 7 };

typedef struct search {
    const hst_stage_analysis *analysis;
    bool is_trial; /* the scalars are made up */
    bool is_safe;
    int work;
    bool lacks_memory;
} search;

/* What is known at one point of a function. */
typedef struct facts {
    search *shared;
    const hst_ir_function *function;
    hst_interval *returned;
    hst_interval *of; /* by variable id; NULL where the point cannot be reached */
} facts;

static void leave(facts *known)
{
    free(known->of);
    known->of = NULL;
}

static facts start(search *shared, const hst_ir_function *function, hst_interval *returned)
{
    facts known = {shared, function, returned, NULL};
    shared->work += 1 + function->variable_count / 16;
    if (shared->work <= MAX_WORK && shared->is_safe) {
        known.of = calloc((size_t)function->variable_count + 1, sizeof *known.of);
        shared->lacks_memory |= !known.of;
    }
    shared->is_safe = known.of != NULL;
    return known;
}

static facts copy_of(const facts *known)
{
    facts copy = known->of ? start(known->shared, known->function, known->returned) : *known;
    if (copy.of)
        memcpy(copy.of, known->of, (size_t)known->function->variable_count * sizeof *copy.of);
    return copy;
}

static hst_interval full_range_of(const hst_ir_type *type)
{
    return hst_interval_full(type->kind == HST_IR_SCALAR ? type->dtype : HST_F64);
}

static void require(const facts *known, const hst_ir_check *check, bool holds)
{
    if (!holds && hst_keeps_check(known->shared->analysis, check))
        known->shared->is_safe = false;
}

static hst_interval evaluate(const facts *known, const hst_ir_expr *expr);

static void check_place(const facts *known, const hst_ir_expr *place)
{
    for (; place->op != HST_IR_VARIABLE; place = place->operands[0]) {
        if (place->op != HST_IR_INDEX)
            continue;
        hst_interval index = evaluate(known, place->operands[1]);
        hst_interval extent = evaluate(known, place->operands[0]->type->extent);
        require(known, place->check,
                known->shared->is_trial ? index.high - index.low < INT32_MAX
                                        : index.low >= 0 && index.high < extent.low);
    }
}

static hst_interval load(const facts *known, const hst_ir_expr *place)
{
    const hst_ir_variable *variable = place->variable;
    check_place(known, place);
    if (place->op == HST_IR_VARIABLE && variable->storage != HST_IR_TABLE)
        return known->of[variable->id];
    const hst_ir_type *element = variable->type;
    while (element->kind == HST_IR_ARRAY)
        element = element->element;
    if (variable->storage != HST_IR_TABLE || element->kind != HST_IR_SCALAR ||
        variable->type->slots > MAX_TABLE_SLOTS)
        return full_range_of(place->type);
    hst_interval range = hst_interval_point(element->dtype, variable->values[0]);
    for (int64_t i = 1; i < variable->type->slots; i++)
        range = hst_interval_join(range, hst_interval_point(element->dtype, variable->values[i]));
    return range;
}

/* Takes `side` to be below `other` by `gap` or more, or with a direction of -1 above it. */
static void narrow(facts *known, const hst_ir_expr *side, hst_interval other, int direction,
                   int gap)
{
    const hst_ir_variable *variable = hst_loaded_variable(side);
    if (!variable || !known->of)
        return;
    hst_interval *range = &known->of[variable->id];
    if (direction > 0)
        range->high = fminl(range->high, other.high - gap);
    else
        range->low = fmaxl(range->low, other.low + gap);
    if (range->low > range->high)
        leave(known);
}

static void assume_comparison(facts *known, const hst_ir_expr *test, bool holds)
{
    bool is_equality = test->op == HST_IR_EQUAL || test->op == HST_IR_NOT_EQUAL;
    bool is_less = (test->op == HST_IR_LESS || test->op == HST_IR_LESS_EQUAL) == holds;
    bool is_strict = (test->op == HST_IR_LESS || test->op == HST_IR_GREATER) == holds;
    hst_interval sides[2] = {evaluate(known, test->operands[0]),
                             evaluate(known, test->operands[1])};
    for (int i = 0; i < 2; i++) {
        const hst_ir_expr *side = test->operands[i];
        hst_interval other = sides[!i];
        bool are_equal = (test->op == HST_IR_EQUAL) == holds;
        if (!is_equality)
            narrow(known, side, other, is_less == (i == 0) ? 1 : -1, is_strict);
        if (is_equality && (are_equal || (other.low == other.high && other.low == sides[i].high)))
            narrow(known, side, other, 1, !are_equal);
        if (is_equality && (are_equal || (other.low == other.high && other.low == sides[i].low)))
            narrow(known, side, other, -1, !are_equal);
    }
}

static void assume(facts *known, const hst_ir_expr *test, bool holds)
{
    if (!known->of)
        return;
    if (test->op == HST_IR_NOT) {
        assume(known, test->operands[0], !holds);
    } else if (test->op == (holds ? HST_IR_AND : HST_IR_OR)) {
        assume(known, test->operands[0], holds);
        assume(known, test->operands[1], holds);
    } else {
        hst_interval value = evaluate(known, test);
        if (holds ? value.high == 0 : value.low == 1)
            leave(known);
        else if (test->op >= HST_IR_EQUAL && test->op <= HST_IR_GREATER_EQUAL &&
                 !hst_ir_is_float(test->operands[0]->type->dtype))
            assume_comparison(known, test, holds);
    }
}

static hst_interval evaluate_choice(const facts *known, const hst_ir_expr *expr)
{
    hst_interval result = {INFINITY, -INFINITY};
    for (int holds = 0; holds < 2; holds++) {
        facts branch = copy_of(known);
        assume(&branch, expr->operands[0], holds);
        if (!branch.of)
            continue;
        hst_interval value = {holds, holds};
        if (expr->op == HST_IR_SELECT)
            value = evaluate(&branch, expr->operands[holds ? 1 : 2]);
        else if (holds == (expr->op == HST_IR_AND))
            value = evaluate(&branch, expr->operands[1]);
        result = hst_interval_join(result, value);
        leave(&branch);
    }
    return result.low <= result.high ? result : full_range_of(expr->type);
}

static hst_interval evaluate(const facts *known, const hst_ir_expr *expr)
{
    hst_dtype dtype = expr->type->dtype;
    if (++known->shared->work > MAX_WORK)
        known->shared->is_safe = false;
    if (!known->shared->is_safe || !known->of)
        return full_range_of(expr->type);
    if (expr->op == HST_IR_CONSTANT)
        return hst_interval_point(dtype, expr->value);
    if (expr->op == HST_IR_LOAD)
        return load(known, expr->operands[0]);
    if (expr->op == HST_IR_AND || expr->op == HST_IR_OR || expr->op == HST_IR_SELECT)
        return evaluate_choice(known, expr);
    hst_interval operands[3] = {{0}};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = evaluate(known, expr->operands[i]);
    hst_interval result = hst_interval_apply(expr, operands);
    if (hst_ir_is_float(dtype))
        return result;
    bool fits = hst_interval_fits(result, dtype);
    hst_interval right = operands[1];
    if (expr->op == HST_IR_DIVIDE || expr->op == HST_IR_REMAINDER)
        require(known, expr->check, right.low > 0 || right.high < 0);
    else if (expr->op == HST_IR_CONVERT)
        require(known, expr->check, fits);
    else
        require(known, expr->check, right.low >= 0 && right.high < hst_ir_bits(dtype));
    require(known, expr->overflow, fits);
    return fits ? result : hst_interval_full(dtype);
}

static void forget(facts *known, const hst_ir_stmt *stmt);

static void forget_block(facts *known, const hst_ir_stmt *block)
{
    for (; block; block = block->next)
        forget(known, block);
}

/* Whatever the statement may assign, after a loop's `init`. */
static void forget(facts *known, const hst_ir_stmt *stmt)
{
    if (known->of && stmt->target && stmt->target->op == HST_IR_VARIABLE)
        known->of[stmt->target->variable->id] = full_range_of(stmt->target->type);
    const hst_ir_stmt *blocks[] = {stmt->init, stmt->head, stmt->body, stmt->step, stmt->otherwise};
    for (size_t i = 0; i < sizeof blocks / sizeof blocks[0]; i++)
        forget_block(known, blocks[i]);
    for (const hst_ir_case *label = stmt->cases; label; label = label->next)
        forget_block(known, label->body);
    known->shared->work++;
}

static void run(facts *known, const hst_ir_stmt *block);

static void run_on_copy(const facts *known, const hst_ir_stmt *block)
{
    facts copy = copy_of(known);
    run(&copy, block);
    leave(&copy);
}

static bool may_jump(const hst_ir_stmt *block)
{
    for (; block; block = block->next)
        if (block->kind == HST_IR_BREAK || block->kind == HST_IR_CONTINUE || block->cases ||
            (block->kind != HST_IR_LOOP && (may_jump(block->body) || may_jump(block->otherwise))))
            return true;
    return false;
}

static void run_loop(facts *known, const hst_ir_stmt *loop)
{
    run(known, loop->init);
    int rounds = may_jump(loop->body) ? 0 : hst_loop_rounds(loop);
    for (int i = 0; i < rounds; i++) {
        run(known, loop->body);
        run(known, loop->step);
    }
    if (!known->of || rounds > 0)
        return;
    const hst_ir_variable *counter = loop->counter;
    hst_interval first = counter ? known->of[counter->id] : (hst_interval){0};
    forget(known, loop);
    facts round = copy_of(known);
    if (round.of && counter && loop->stride > 0)
        round.of[counter->id].low = first.low;
    else if (round.of && counter)
        round.of[counter->id].high = first.high;
    if (loop->body_first)
        run_on_copy(&round, loop->body);
    facts before_test = copy_of(&round);
    run(&round, loop->head);
    assume(&round, loop->value, true);
    run_on_copy(&round, loop->body);
    facts *stepping = loop->body_first ? &before_test : &round;
    forget_block(stepping, loop->body);
    if (stepping->of && counter) {
        /* A counter that may wrap is not monotonic. */
        hst_interval last = stepping->of[counter->id];
        last = (hst_interval){last.low + loop->stride, last.high + loop->stride};
        known->shared->is_safe &=
            hst_ir_is_signed(counter->type->dtype) || hst_interval_fits(last, counter->type->dtype);
    }
    run(stepping, loop->step);
    leave(&round);
    leave(&before_test);
}

static void run_if(facts *known, const hst_ir_stmt *stmt)
{
    facts other = copy_of(known);
    assume(known, stmt->value, true);
    run(known, stmt->body);
    assume(&other, stmt->value, false);
    run(&other, stmt->otherwise);
    if (!known->of) {
        *known = other;
        return;
    }
    for (int id = 0; other.of && id < known->function->variable_count; id++)
        known->of[id] = hst_interval_join(known->of[id], other.of[id]);
    leave(&other);
}

static void run_call(facts *known, const hst_ir_stmt *stmt)
{
    hst_interval returned = {INFINITY, -INFINITY};
    facts inner = start(known->shared, stmt->callee, &returned);
    for (int i = 0; inner.of && i < stmt->callee->parameter_count; i++) {
        if (stmt->arguments[i]->type->kind == HST_IR_ARRAY)
            check_place(known, stmt->arguments[i]);
        else
            inner.of[i] = evaluate(known, stmt->arguments[i]);
    }
    run(&inner, stmt->callee->body);
    leave(&inner);
    if (stmt->variable)
        known->of[stmt->variable->id] =
            returned.low <= returned.high ? returned : full_range_of(stmt->variable->type);
}

static void run_plain(facts *known, const hst_ir_stmt *stmt)
{
    hst_interval value = {0};
    if (stmt->value)
        value = evaluate(known, stmt->value);
    if (stmt->target)
        check_place(known, stmt->target);
    if (stmt->kind == HST_IR_DECLARE)
        known->of[stmt->variable->id] = value;
    if (stmt->target && stmt->target->op == HST_IR_VARIABLE)
        known->of[stmt->target->variable->id] = value;
    require(known, stmt->check, value.low == 1 || (known->shared->is_trial && value.high == 0));
    if (stmt->kind == HST_IR_SWITCH)
        forget(known, stmt);
    for (const hst_ir_case *label = stmt->cases; label; label = label->next)
        run_on_copy(known, label->body);
    if (stmt->kind == HST_IR_RETURN && known->returned)
        *known->returned = hst_interval_join(*known->returned, value);
    if (stmt->kind == HST_IR_RETURN || stmt->kind == HST_IR_BREAK || stmt->kind == HST_IR_CONTINUE)
        leave(known);
}

static void run(facts *known, const hst_ir_stmt *block)
{
    for (; block && known->of && known->shared->is_safe; block = block->next) {
        if (block->kind == HST_IR_BLOCK)
            run(known, block->body);
        else if (block->kind == HST_IR_IF)
            run_if(known, block);
        else if (block->kind == HST_IR_LOOP)
            run_loop(known, block);
        else if (block->kind == HST_IR_CALL)
            run_call(known, block);
        else
            run_plain(known, block);
    }
}

static search analyse(const hst_analysis *analysis, const hst_ir_function *stage, int nest,
                      const hst_ir_value *values)
{
    search shared = {.analysis = &analysis->stages[stage->id],
                     .is_trial = !values,
                     .is_safe = LDBL_MANT_DIG >= 64};
    facts known = start(&shared, stage, NULL);
    for (int id = 0; known.of && id < stage->variable_count; id++) {
        const hst_ir_variable *variable = stage->variables[id];
        hst_dtype dtype = variable->type->dtype;
        if (stage->step && hst_ir_is_float(dtype))
            known.of[id] = hst_interval_full(dtype);
        else if (variable->is_uniform && variable->type->kind == HST_IR_SCALAR && values)
            known.of[id] = hst_interval_point(dtype, values[id]);
        else if (variable->is_uniform && dtype != HST_BOOL)
            known.of[id] = (hst_interval){TRIAL_SCALAR, TRIAL_SCALAR};
    }
    for (int i = 0; known.of && values && i < stage->nests[nest].loop_count; i++) {
        const hst_ir_parallel *loop = &stage->nests[nest].loops[i];
        long double first = evaluate(&known, loop->start).low;
        long double steps = (long double)(hst_ir_parallel_count(loop, values) - 1);
        known.of[loop->counter->id] =
            (hst_interval){first, first + steps * evaluate(&known, loop->step).low};
    }
    run(&known, stage->nests[nest].body);
    leave(&known);
    return shared;
}

bool hst_ranges_prove(const hst_analysis *analysis, const hst_ir_function *stage, int nest,
                      const hst_ir_value *values)
{
    return analyse(analysis, stage, nest, values).is_safe;
}

bool hst_ranges_may_prove(const hst_analysis *analysis, const hst_ir_function *stage, int nest,
                          bool *lacks_memory)
{
    search trial = analyse(analysis, stage, nest, NULL);
    *lacks_memory |= trial.lacks_memory;
    return trial.is_safe;
}
