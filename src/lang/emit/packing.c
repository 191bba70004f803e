/* Which nests have a packed kernel.
 *
 * A GPU that moves a byte or two a thread spends its time on instructions, not on memory. In a
 * packed kernel a thread runs HST_PACK neighbours of the innermost loop in each of a few rows, and
 * loads and stores whole words. That takes rows which are whole words, and outputs that every
 * iteration sets at its own place and nowhere else. */
#include "lang/emit/analysis.h"

enum { MAX_ROWS = 4, MAX_PACKED_WEIGHT = 4000 };

bool hst_is_row_extent(const hst_ir_nest *nest, const hst_ir_expr *extent)
{
    const hst_ir_variable *limit = hst_loaded_variable(nest->loops[nest->loop_count - 1].limit);
    return limit && limit == hst_loaded_variable(extent);
}

static bool is_own_place(const hst_ir_nest *nest, const hst_ir_expr *place)
{
    if (place->variable->type->rank != nest->loop_count ||
        !hst_is_row_extent(nest, place->operands[0]->type->extent))
        return false;
    for (int loop = nest->loop_count; loop-- > 0; place = place->operands[0])
        if (hst_loaded_variable(place->operands[1]) != nest->loops[loop].counter)
            return false;
    return true;
}

/* Whether every path through the block sets the array. It notes any store to it that is elsewhere,
 * and any jump that might pass one by. */
static bool sets(const hst_ir_nest *nest, const hst_ir_stmt *block, const hst_ir_variable *array,
                 bool *is_irregular)
{
    bool is_set = false;
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        bool is_store = stmt->target && stmt->target->variable == array;
        *is_irregular |=
            stmt->kind == HST_IR_CONTINUE || (is_store && !is_own_place(nest, stmt->target));
        bool in_body = sets(nest, stmt->body, array, is_irregular);
        bool otherwise = sets(nest, stmt->otherwise, array, is_irregular);
        is_set |= is_store || (in_body && (stmt->kind == HST_IR_BLOCK || otherwise));
        sets(nest, stmt->init, array, is_irregular);
        sets(nest, stmt->head, array, is_irregular);
        sets(nest, stmt->step, array, is_irregular);
        for (const hst_ir_case *label = stmt->cases; label; label = label->next)
            sets(nest, label->body, array, is_irregular);
    }
    return is_set;
}

int hst_packed_rows(const hst_ir_function *stage, const hst_ir_nest *nest,
                    const hst_nest_analysis *analysis)
{
    const hst_ir_parallel *inner = &nest->loops[nest->loop_count - 1];
    if (analysis->needs_checks || analysis->traits.has_long_loop ||
        analysis->traits.stored_bytes == 0 || inner->start->op != HST_IR_CONSTANT ||
        inner->start->value.i != 0 || inner->step->op != HST_IR_CONSTANT ||
        inner->step->value.i != 1 || !hst_ir_is_signed(inner->counter->type->dtype))
        return 0;
    for (int id = 0; id < stage->parameter_count; id++) {
        const hst_ir_variable *array = stage->variables[id];
        if (!analysis->uses[id] || !hst_is_array_parameter(array))
            continue;
        bool is_irregular = false;
        if (hst_ir_bits(array->type->dtype) > 16 ||
            (!array->is_const && (hst_block_reads(nest->body, array) ||
                                  !sets(nest, nest->body, array, &is_irregular) || is_irregular)))
            return 0;
    }
    int rows = nest->loop_count > 1 ? MAX_ROWS : 1;
    while (analysis->traits.weight * HST_PACK * rows > MAX_PACKED_WEIGHT)
        rows /= 2;
    return rows;
}
