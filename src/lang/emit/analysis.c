#include "lang/emit/analysis.h"

#include "base/error.h"
#include "base/size.h"
#include "lang/emit/ranges.h"

#include <stdlib.h>

enum {
    MAX_ROUNDS = 32,
    MAX_WEIGHT = 1 << 30,
    /* A thread should store this much, to have enough loads in flight and to share a stencil's. */
    BYTES_PER_THREAD = 16,
    MAX_SPAN = 8,
    MAX_SPAN_WEIGHT = 2400,
};

typedef struct walk {
    hst_analysis *analysis;
    hst_stage_analysis *stage;
    hst_traits traits;
    bool *uses; /* NULL in a helper */
} walk;

bool hst_keeps_check(const hst_stage_analysis *stage, const hst_ir_check *check)
{
    return check && stage->kept[check->id] && !check->is_assumed && !check->at_launch &&
           check->kind != HST_IR_CHECK_UNSET;
}

const hst_ir_variable *hst_loaded_variable(const hst_ir_expr *expr)
{
    bool is_variable = expr->op == HST_IR_LOAD && expr->operands[0]->op == HST_IR_VARIABLE;
    return is_variable ? expr->operands[0]->variable : NULL;
}

bool hst_loop_bounds(const hst_ir_stmt *loop, const hst_ir_expr **start, const hst_ir_expr **limit,
                     bool *is_inclusive)
{
    const hst_ir_stmt *init = loop->init;
    const hst_ir_expr *test = loop->value;
    if (!loop->counter || loop->stride < 0 || loop->body_first || loop->head || !init ||
        init->next || init->kind != HST_IR_DECLARE || init->variable != loop->counter ||
        !init->value || (test->op != HST_IR_LESS && test->op != HST_IR_LESS_EQUAL) ||
        hst_loaded_variable(test->operands[0]) != loop->counter)
        return false;
    *start = init->value;
    *limit = test->operands[1];
    *is_inclusive = test->op == HST_IR_LESS_EQUAL;
    return true;
}

int hst_loop_rounds(const hst_ir_stmt *loop)
{
    const hst_ir_expr *start = NULL;
    const hst_ir_expr *limit = NULL;
    bool is_inclusive = false;
    if (!hst_loop_bounds(loop, &start, &limit, &is_inclusive) || start->op != HST_IR_CONSTANT ||
        limit->op != HST_IR_CONSTANT)
        return 0;
    uint64_t length = limit->value.u - start->value.u + is_inclusive;
    /* Near the ends of its type, a counter might wrap and go on. */
    bool is_safe = start->value.i > -MAX_WEIGHT && start->value.i < MAX_WEIGHT &&
                   loop->stride < MAX_WEIGHT / 2 &&
                   (start->value.i >= 0 || hst_ir_is_signed(start->type->dtype));
    return is_safe && length <= MAX_ROUNDS ? (int)hst_divide_up((int64_t)length, loop->stride) : 0;
}

/* A signed counter would overflow first. An unsigned one cannot wrap if it moves by 1 towards a
 * strict bound. */
bool hst_loop_may_be_endless(const hst_ir_stmt *loop)
{
    if (!loop->counter)
        return true;
    if (hst_ir_is_signed(loop->counter->type->dtype) || hst_loop_rounds(loop) > 0)
        return false;
    const hst_ir_expr *test = loop->value;
    const bool is_bounded = (loop->stride == 1 && test->op == HST_IR_LESS) ||
                            (loop->stride == -1 && test->op == HST_IR_GREATER);
    return !is_bounded || hst_loaded_variable(test->operands[0]) != loop->counter;
}

static bool expr_reads(const hst_ir_expr *expr, const hst_ir_variable *array)
{
    for (int i = 0; expr && i < expr->operand_count; i++)
        if (expr_reads(expr->operands[i], array))
            return true;
    return expr && expr->op == HST_IR_LOAD && expr->operands[0]->variable == array;
}

bool hst_block_reads(const hst_ir_stmt *block, const hst_ir_variable *array)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        bool found = expr_reads(stmt->value, array) || expr_reads(stmt->target, array) ||
                     (stmt->kind == HST_IR_ATOMIC_ADD && stmt->target->variable == array) ||
                     hst_block_reads(stmt->init, array) || hst_block_reads(stmt->head, array) ||
                     hst_block_reads(stmt->body, array) || hst_block_reads(stmt->step, array) ||
                     hst_block_reads(stmt->otherwise, array);
        for (int i = 0; stmt->kind == HST_IR_CALL && i < stmt->callee->parameter_count; i++)
            found |= stmt->arguments[i]->variable == array || expr_reads(stmt->arguments[i], array);
        for (const hst_ir_case *label = stmt->cases; label; label = label->next)
            found |= hst_block_reads(label->body, array);
        if (found)
            return true;
    }
    return false;
}

static bool holds_double(const hst_ir_type *type)
{
    while (type->kind == HST_IR_ARRAY)
        type = type->element;
    for (int i = 0; type->kind == HST_IR_STRUCT && i < type->field_count; i++)
        if (holds_double(type->fields[i].type))
            return true;
    return type->kind == HST_IR_SCALAR && type->dtype == HST_F64;
}

static void note_type(walk *at, const hst_ir_type *type, const hst_ir_position *position)
{
    if (!at->traits.double_use && holds_double(type))
        at->traits.double_use = position;
    if (!at->traits.float_use && type == hst_ir_scalar_type(HST_F32))
        at->traits.float_use = position;
}

static void add_traits(hst_traits *sum, const hst_traits *part, int times)
{
    sum->has_checks |= part->has_checks;
    sum->has_long_loop |= part->has_long_loop;
    sum->weight = hst_min(sum->weight + part->weight * times, MAX_WEIGHT);
    sum->stored_bytes = hst_min(sum->stored_bytes + part->stored_bytes * times, MAX_WEIGHT);
    sum->local_slots = hst_min(sum->local_slots + part->local_slots, MAX_WEIGHT);
    if (!sum->double_use)
        sum->double_use = part->double_use;
    if (!sum->float_use)
        sum->float_use = part->float_use;
}

static void walk_expr(walk *at, const hst_ir_expr *expr)
{
    if (!expr)
        return;
    const hst_ir_check *checks[] = {expr->check, expr->overflow};
    for (int i = 0; i < 2; i++) {
        if (hst_keeps_check(at->stage, checks[i])) {
            at->traits.has_checks = true;
            at->analysis->checked[checks[i]->id] = expr;
        }
    }
    bool is_builtin = expr->op == HST_IR_BUILTIN;
    note_type(at, expr->type, &expr->position);
    if (is_builtin && expr->builtin == HST_IR_NORMAL)
        note_type(at, hst_ir_scalar_type(HST_F64), &expr->position);
    at->traits.weight += is_builtin ? 16 : expr->op > HST_IR_LOAD || expr->op == HST_IR_INDEX;
    if (expr->op == HST_IR_VARIABLE && at->uses && expr->variable->storage != HST_IR_TABLE &&
        !at->uses[expr->variable->id]) {
        at->uses[expr->variable->id] = true;
        for (const hst_ir_type *type = expr->type; type->kind == HST_IR_ARRAY; type = type->element)
            walk_expr(at, type->extent);
    }
    for (int i = 0; i < expr->operand_count; i++)
        walk_expr(at, expr->operands[i]);
}

static void note_local(walk *at, const hst_ir_variable *variable)
{
    if (variable->type->kind != HST_IR_SCALAR && !hst_is_array_parameter(variable))
        at->traits.local_slots += variable->type->slots;
}

static void walk_block(walk *at, const hst_ir_stmt *block);

static void walk_parts(walk *at, const hst_ir_stmt *stmt)
{
    at->traits.has_checks |= hst_keeps_check(at->stage, stmt->check);
    walk_expr(at, stmt->value);
    walk_expr(at, stmt->target);
    if (stmt->variable) {
        note_type(at, stmt->variable->type, &stmt->position);
        note_local(at, stmt->variable);
    }
    if (stmt->target && hst_is_array_parameter(stmt->target->variable))
        at->traits.stored_bytes += (int64_t)hst_dtype_size(stmt->target->type->dtype);
    if (stmt->kind == HST_IR_CALL) {
        for (int i = 0; i < stmt->callee->parameter_count; i++) {
            walk_expr(at, stmt->arguments[i]);
            note_local(at, stmt->callee->variables[i]);
        }
        hst_traits *helper = &at->stage->helpers[stmt->callee->id];
        if (helper->weight == 0) {
            walk callee = {.analysis = at->analysis, .stage = at->stage, .traits.weight = 1};
            walk_block(&callee, stmt->callee->body);
            *helper = callee.traits;
        }
        add_traits(&at->traits, helper, 1);
    }
    const hst_ir_stmt *blocks[] = {stmt->init, stmt->head, stmt->body, stmt->step, stmt->otherwise};
    for (size_t i = 0; i < sizeof blocks / sizeof blocks[0]; i++)
        walk_block(at, blocks[i]);
    for (const hst_ir_case *label = stmt->cases; label; label = label->next)
        walk_block(at, label->body);
}

static void walk_block(walk *at, const hst_ir_stmt *block)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        walk inner = {
            .analysis = at->analysis, .stage = at->stage, .traits.weight = 1, .uses = at->uses};
        walk_parts(&inner, stmt);
        int rounds = stmt->kind == HST_IR_LOOP ? hst_loop_rounds(stmt) : 1;
        inner.traits.has_long_loop |= rounds == 0;
        add_traits(&at->traits, &inner.traits, rounds ? rounds : 1);
    }
}

/* `at` gathers the traits of the statements so far. */
static void find_checked_prefixes(walk *at, const hst_ir_stmt *block, const hst_ir_nest *nest,
                                  hst_nest_analysis *found)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        for (int loop = 1; loop < nest->loop_count; loop++)
            if (stmt->opens == nest->loops[loop].counter)
                found->has_checked_prefix[loop] = at->traits.has_checks;
        if (stmt->kind == HST_IR_BLOCK)
            find_checked_prefixes(at, stmt->body, nest, found);
        else
            walk_parts(at, stmt);
    }
}

static int choose_span(const hst_traits *traits)
{
    int span = 1;
    while (!traits->has_long_loop && traits->local_slots <= HST_FEW_LOCAL_SLOTS &&
           span < MAX_SPAN && span * traits->stored_bytes < BYTES_PER_THREAD &&
           traits->weight * span * 2 <= MAX_SPAN_WEIGHT)
        span *= 2;
    return span;
}

static bool analyse_stage(hst_analysis *analysis, const hst_ir_function *stage, const bool *kept)
{
    hst_nest_analysis *nests = calloc((size_t)stage->nest_count + 1, sizeof *nests);
    hst_stage_analysis *own = &analysis->stages[stage->id];
    *own = (hst_stage_analysis){kept, calloc((size_t)stage->id + 1, sizeof(hst_traits)), nests};
    if (!own->helpers)
        return false;
    bool has_checks = false;
    bool lacks_memory = false;
    for (int i = 0; nests && i < stage->nest_count; i++) {
        const hst_ir_nest *nest = &stage->nests[i];
        nests[i].uses = calloc((size_t)stage->variable_count, sizeof(bool));
        if (!nests[i].uses)
            return false;
        walk at = {.analysis = analysis, .stage = own, .uses = nests[i].uses};
        for (int loop = 0; loop < nest->loop_count; loop++)
            walk_expr(&at, nest->loops[loop].step);
        walk_block(&at, nest->body);
        find_checked_prefixes(&(walk){.analysis = analysis, .stage = own}, nest->body, nest,
                              &nests[i]);
        nests[i].traits = at.traits;
        nests[i].span = choose_span(&at.traits);
        nests[i].needs_checks =
            at.traits.has_checks && !hst_ranges_may_prove(analysis, stage, i, &lacks_memory);
        nests[i].packed_rows = hst_packed_rows(stage, nest, &nests[i]);
        has_checks |= at.traits.has_checks;
    }
    for (int i = 0; nests && i < stage->nest_count; i++)
        nests[i].is_guarded = has_checks;
    return nests && !lacks_memory;
}

size_t hst_kept_size(const hst_ir_program *program)
{
    size_t size = 0;
    for (int i = 0; i < program->function_count; i++)
        size += program->functions[i]->kind == HST_IR_STAGE ? (size_t)program->check_count : 0;
    return size;
}

hst_status hst_analysis_create(const hst_ir_program *program, const bool *kept,
                               hst_analysis *analysis, hst_error *error)
{
    *analysis = (hst_analysis){
        .program = program,
        .stages = calloc((size_t)program->function_count + 1, sizeof(hst_stage_analysis)),
        .checked = calloc((size_t)program->check_count + 1, sizeof(hst_ir_expr *)),
    };
    bool has_memory = analysis->stages && analysis->checked;
    for (int i = 0; has_memory && i < program->function_count; i++) {
        if (program->functions[i]->kind == HST_IR_STAGE) {
            has_memory = analyse_stage(analysis, program->functions[i], kept);
            kept += program->check_count;
        }
    }
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "a program");
}

void hst_analysis_free(hst_analysis *analysis)
{
    for (int i = 0; analysis->stages && i < analysis->program->function_count; i++) {
        hst_stage_analysis *stage = &analysis->stages[i];
        for (int n = 0; stage->nests && n < analysis->program->functions[i]->nest_count; n++)
            free(stage->nests[n].uses);
        free(stage->nests);
        free(stage->helpers);
    }
    free(analysis->stages);
    free(analysis->checked);
    *analysis = (hst_analysis){0};
}
