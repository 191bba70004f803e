/* Whether a launch writes every element of an output, so that it need not be cleared first.
 *
 * It collects the stores that happen on every path through an iteration and whose offset is affine
 * in the loops' counters, and then asks whether they tile the array. */
#include "base/size.h"
#include "lang/interpret.h"
#include "stage/call.h"

#include <stdlib.h>
#include <string.h>

enum { TERMS = 6, MAX_STORES = 64, MAX_WORK = 20000 };

/* offset + the sum of strides[i] k[i], where k[i] counts the rounds of the loop at depth i. */
typedef struct affine {
    int64_t is_known; /* as wide as the rest, so that forms compare as bytes */
    int64_t offset;
    int64_t strides[TERMS];
} affine;

typedef struct store {
    affine place;
    int64_t counts[TERMS]; /* 0 where the stride is */
} store;

/* A bit for each store. Where a path cannot be reached, it has them all. */
typedef uint64_t store_set;

typedef struct search {
    const hst_ir_variable *array;
    const int64_t *shape;
    affine *variables; /* by id */
    int depth;
    int64_t counts[TERMS];
    store stores[MAX_STORES];
    int store_count;
    int work;
    store_set continued; /* at every `continue` of the nearest loop */
    store_set broken;
} search;

static const affine unknown = {0};

static affine constant(hst_dtype dtype, hst_ir_value value)
{
    bool is_small = hst_ir_is_signed(dtype) || value.i >= 0;
    return !hst_ir_is_float(dtype) && is_small ? (affine){true, value.i, {0}} : unknown;
}

static bool is_constant(const affine *affine_form)
{
    return affine_form->is_known &&
           memcmp(affine_form->strides, unknown.strides, sizeof affine_form->strides) == 0;
}

/* a factor + b */
static affine multiply_add(affine a, int64_t factor, affine b)
{
    bool fits = a.is_known && b.is_known && hst_checked_multiply(a.offset, factor, &a.offset) &&
                hst_checked_add(a.offset, b.offset, &a.offset);
    for (int i = 0; i < TERMS; i++)
        fits = fits && hst_checked_multiply(a.strides[i], factor, &a.strides[i]) &&
               hst_checked_add(a.strides[i], b.strides[i], &a.strides[i]);
    return fits ? a : unknown;
}

/* The form, unless the type would wrap it. */
static affine within(const search *at, affine affine_form, hst_dtype dtype)
{
    int64_t ends[2] = {affine_form.offset, affine_form.offset};
    bool fits = !hst_ir_is_float(dtype);
    for (int i = 0; i < at->depth; i++) {
        int64_t reach = 0;
        fits = fits && hst_checked_multiply(affine_form.strides[i], at->counts[i] - 1, &reach) &&
               hst_checked_add(ends[reach > 0], reach, &ends[reach > 0]);
    }
    fits = fits && ends[0] >= hst_ir_least(dtype) &&
           (ends[1] < 0 || (uint64_t)ends[1] <= hst_ir_greatest(dtype));
    return fits ? affine_form : unknown;
}

static affine affine_of(search *at, const hst_ir_expr *expr);

static affine affine_of_load(search *at, const hst_ir_expr *place)
{
    const hst_ir_variable *variable = place->variable;
    if (variable->storage != HST_IR_TABLE)
        return place->op == HST_IR_VARIABLE ? at->variables[variable->id] : unknown;
    if (place->op != HST_IR_INDEX || place->operands[0]->op != HST_IR_VARIABLE)
        return unknown;
    affine index = affine_of(at, place->operands[1]);
    bool exists = is_constant(&index) && index.offset >= 0 && index.offset < variable->type->slots;
    return exists ? constant(place->type->dtype, variable->values[index.offset]) : unknown;
}

static affine affine_of(search *at, const hst_ir_expr *expr)
{
    hst_dtype dtype = expr->type->dtype;
    if (expr->type->kind != HST_IR_SCALAR || hst_ir_is_float(dtype) || ++at->work > MAX_WORK)
        return unknown;
    if (expr->op == HST_IR_CONSTANT)
        return constant(dtype, expr->value);
    if (expr->op == HST_IR_LOAD)
        return affine_of_load(at, expr->operands[0]);
    if (expr->op == HST_IR_CONVERT)
        return within(at, affine_of(at, expr->operands[0]), dtype);
    if (expr->op != HST_IR_ADD && expr->op != HST_IR_SUBTRACT && expr->op != HST_IR_MULTIPLY)
        return unknown;
    affine a = affine_of(at, expr->operands[0]);
    affine b = affine_of(at, expr->operands[1]);
    const affine zero = {.is_known = true};
    if (expr->op != HST_IR_MULTIPLY)
        return within(at, multiply_add(b, expr->op == HST_IR_ADD ? 1 : -1, a), dtype);
    if (is_constant(&a))
        return within(at, multiply_add(b, a.offset, zero), dtype);
    return is_constant(&b) ? within(at, multiply_add(a, b.offset, zero), dtype) : unknown;
}

static affine offset_of(search *at, const hst_ir_expr *place)
{
    if (place->op == HST_IR_VARIABLE)
        return (affine){.is_known = true};
    int axis = at->array->type->rank - place->operands[0]->type->rank;
    return multiply_add(offset_of(at, place->operands[0]), at->shape[axis],
                        affine_of(at, place->operands[1]));
}

static store_set note_store(search *at, const hst_ir_expr *target)
{
    store made = {.place = offset_of(at, target)};
    for (int i = 0; i < at->depth; i++)
        made.counts[i] = made.place.strides[i] ? at->counts[i] : 0;
    int index = 0;
    while (index < at->store_count && memcmp(&at->stores[index], &made, sizeof made) != 0)
        index++;
    if (!made.place.is_known || index == MAX_STORES)
        return 0;
    at->stores[index] = made;
    at->store_count += index == at->store_count;
    return (store_set)1 << index;
}

static store_set walk(search *at, const hst_ir_stmt *block, store_set written);

static store_set walk_round(search *at, const hst_ir_stmt *body, store_set written)
{
    store_set outer = at->continued;
    at->continued = ~(store_set)0;
    written = walk(at, body, written);
    written &= at->continued;
    at->continued = outer;
    return written;
}

static void open_loop(search *at, const hst_ir_variable *counter, affine first, int64_t stride,
                      int64_t count)
{
    first.strides[at->depth] = stride;
    at->counts[at->depth++] = count;
    at->variables[counter->id] = within(at, first, counter->type->dtype);
}

static store_set walk_loop(search *at, const hst_ir_stmt *loop, store_set written)
{
    const hst_ir_expr *start = NULL;
    const hst_ir_expr *limit = NULL;
    bool is_inclusive = false;
    if (!hst_loop_bounds(loop, &start, &limit, &is_inclusive) || at->depth == TERMS)
        return written;
    at->variables[loop->counter->id] = unknown;
    affine first = affine_of(at, start);
    affine length = multiply_add(first, -1, affine_of(at, limit));
    if (!is_constant(&length) || length.offset < !is_inclusive || length.offset == INT64_MAX)
        return written;
    int64_t count = hst_divide_up(length.offset + is_inclusive, loop->stride);
    store_set outer = at->broken;
    store_set after = written;
    at->broken = ~(store_set)0;
    for (int round = 0; round < hst_loop_rounds(loop); round++) {
        at->variables[loop->counter->id] = (affine){true, first.offset + round * loop->stride, {0}};
        after = walk_round(at, loop->body, after);
    }
    if (hst_loop_rounds(loop) == 0) {
        open_loop(at, loop->counter, first, loop->stride, count);
        after = walk_round(at, loop->body, after);
        at->depth--;
    }
    bool may_break = at->broken != ~(store_set)0;
    at->broken = outer;
    return may_break ? written : after;
}

static store_set walk(search *at, const hst_ir_stmt *block, store_set written)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        if (++at->work > MAX_WORK) {
            at->continued = at->broken = 0;
            return 0;
        }
        if (stmt->variable)
            at->variables[stmt->variable->id] =
                stmt->value && !stmt->variable->is_assigned ? affine_of(at, stmt->value) : unknown;
        if (stmt->kind == HST_IR_ASSIGN && stmt->target->variable == at->array)
            written |= note_store(at, stmt->target);
        if (stmt->kind == HST_IR_BLOCK)
            written = walk(at, stmt->body, written);
        if (stmt->kind == HST_IR_IF)
            written = walk(at, stmt->body, written) & walk(at, stmt->otherwise, written);
        if (stmt->kind == HST_IR_LOOP)
            written = walk_loop(at, stmt, written);
        if (stmt->kind == HST_IR_CONTINUE || stmt->kind == HST_IR_SWITCH)
            at->continued &= written;
        if (stmt->kind == HST_IR_BREAK)
            at->broken = 0;
        if (stmt->kind == HST_IR_CONTINUE || stmt->kind == HST_IR_BREAK)
            return ~(store_set)0;
    }
    return written;
}

static int by_value(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Joins the sorted runs that start at `offsets` in groups of one size, which it gives. */
static int64_t join_runs(int64_t *offsets, int *count, int64_t run, int64_t most)
{
    int size = 1;
    while (size < *count && size < most && offsets[size] - offsets[size - 1] == run)
        size++;
    if (*count % size != 0)
        return 1;
    for (int i = 0; i < *count; i++)
        if (i % size != 0 && offsets[i] - offsets[i - 1] != run)
            return 1;
    for (int i = 0; i < *count; i += size)
        offsets[i / size] = offsets[i];
    *count /= size;
    return size;
}

/* Grows the run of elements that the stores like `model` write at each offset, by a loop whose
 * stride is that run or by stores that lie that far apart, until it is the whole array. */
static bool tile(const search *at, store_set written, store model, int64_t total)
{
    int64_t offsets[MAX_STORES];
    int count = 0;
    for (int i = 0; i < at->store_count; i++) {
        store other = at->stores[i];
        int64_t offset = other.place.offset;
        other.place.offset = model.place.offset;
        bool is_like = (written >> i & 1) && memcmp(&other, &model, sizeof model) == 0;
        /* A loop with a negative stride is treated as running forwards from its last offset. */
        for (int k = 0; is_like && k < TERMS; k++) {
            int64_t reach = 0;
            is_like = model.place.strides[k] > INT64_MIN &&
                      hst_checked_multiply(model.place.strides[k], model.counts[k] - 1, &reach) &&
                      hst_checked_add(offset, hst_min(reach, 0), &offset);
        }
        if (is_like && offset >= 0 && offset < total)
            offsets[count++] = offset;
    }
    qsort(offsets, (size_t)count, sizeof *offsets, by_value);
    int64_t run = 1;
    for (int64_t factor = 2; factor > 1 && run < total;) {
        int next = -1;
        for (int k = 0; k < TERMS; k++)
            if (model.counts[k] > 1 &&
                (next < 0 || llabs(model.place.strides[k]) < llabs(model.place.strides[next])))
                next = k;
        int64_t stride = next < 0 ? total : llabs(model.place.strides[next]);
        if (next >= 0 && stride == run) {
            factor = model.counts[next];
            model.counts[next] = 0;
        } else {
            factor = join_runs(offsets, &count, run, stride / run);
        }
        if (!hst_checked_multiply(run, factor, &run))
            return false;
    }
    return count > 0 && offsets[0] == 0 && run == total;
}

static bool nest_covers(search *at, const hst_ir_nest *nest, const hst_ir_value *values)
{
    at->depth = at->store_count = 0;
    for (int i = 0; i < nest->loop_count; i++) {
        const hst_ir_parallel *loop = &nest->loops[i];
        uint64_t count = hst_ir_parallel_count(loop, values);
        affine step = affine_of(at, loop->step);
        if (count == 0 || count > INT64_MAX || !step.is_known)
            return false;
        open_loop(at, loop->counter, affine_of(at, loop->start), step.offset, (int64_t)count);
    }
    store_set written = walk_round(at, nest->body, 0);
    int64_t total = 1;
    for (int axis = 0; axis < at->array->type->rank; axis++)
        total *= at->shape[axis];
    for (int i = 0; i < at->store_count; i++)
        if ((written >> i & 1) && tile(at, written, at->stores[i], total))
            return true;
    return false;
}

bool hst_stage_writes_all(const hst_ir_function *stage, int id, const hst_ir_value *values,
                          const int64_t *shape)
{
    search at = {.array = stage->variables[id], .shape = shape};
    at.variables = calloc((size_t)stage->variable_count, sizeof *at.variables);
    if (!at.variables)
        return false;
    for (int i = 0; i < stage->variable_count; i++)
        if (stage->variables[i]->is_uniform && stage->variables[i]->type->kind == HST_IR_SCALAR)
            at.variables[i] = constant(stage->variables[i]->type->dtype, values[i]);
    bool covers = false;
    for (int i = 0;
         !covers && i < stage->nest_count && !hst_block_reads(stage->nests[i].body, at.array); i++)
        covers = nest_covers(&at, &stage->nests[i], values);
    free(at.variables);
    return covers;
}
