/* Weighted sums of neighbouring bytes, in a packed kernel. A row's bytes are put in one word, which
 * the sums of several iterations share, and multiplied by their weights in one instruction. */
#include "lang/emit/writer.h"

#include <string.h>

enum { MAX_ROWS = 16, MIN_TERMS = 4, MAX_TERMS = 64, MAX_WEIGHT = 127 };

/* The iteration's own column is in the middle, so that sums with and without it share the word. */
typedef struct window {
    const char *row;
    const char *columns[3];
    int64_t weights[3];
} window;

typedef struct sum {
    hst_emitter *emitter;
    const char *own;
    window rows[MAX_ROWS];
    int row_count;
    int terms;
} sum;

static bool add_byte(sum *total, const hst_ir_expr *place, int64_t weight)
{
    hst_emitter *emitter = total->emitter;
    if (place->op != HST_IR_INDEX || place->type->dtype != HST_U8 || !place->variable->is_const ||
        !hst_is_near_column(emitter, place) || ++total->terms > MAX_TERMS)
        return false;
    const char *row = hst_emit_place(emitter, place->operands[0]);
    const char *column = hst_emit_operand(emitter, place->operands[1]);
    int index = 0;
    while (index < total->row_count && strcmp(total->rows[index].row, row) != 0)
        index++;
    if (index == MAX_ROWS)
        return false;
    window *found = &total->rows[index];
    if (index == total->row_count)
        total->rows[total->row_count++] = (window){.row = row, .columns[1] = total->own};
    static const int order[] = {1, 0, 2};
    for (int i = 0; i < 3; i++) {
        int slot = order[i];
        if (!found->columns[slot] || strcmp(found->columns[slot], column) == 0) {
            found->columns[slot] = column;
            found->weights[slot] += weight;
            return found->weights[slot] >= -MAX_WEIGHT && found->weights[slot] <= MAX_WEIGHT;
        }
    }
    return false;
}

static bool add_terms(sum *total, const hst_ir_expr *expr, int64_t weight)
{
    const hst_ir_expr *const *operands = expr->operands;
    if (expr->type->dtype != HST_I32 || weight < -MAX_WEIGHT || weight > MAX_WEIGHT)
        return false;
    switch (expr->op) {
    case HST_IR_ADD:
    case HST_IR_SUBTRACT:
        return add_terms(total, operands[1], expr->op == HST_IR_ADD ? weight : -weight) &&
               add_terms(total, operands[0], weight);
    case HST_IR_NEGATE:
        return add_terms(total, operands[0], -weight);
    case HST_IR_MULTIPLY:
        for (int i = 0; i < 2; i++)
            if (operands[i]->op == HST_IR_CONSTANT)
                return add_terms(total, operands[!i], weight * operands[i]->value.i);
        return false;
    case HST_IR_CONVERT:
        return operands[0]->op == HST_IR_LOAD && add_byte(total, operands[0]->operands[0], weight);
    default:
        return false;
    }
}

const char *hst_spell_dot(hst_emitter *emitter, const hst_ir_expr *expr)
{
    hst_writer *writer = emitter->writer;
    if (!emitter->is_packed || (expr->op != HST_IR_ADD && expr->op != HST_IR_SUBTRACT))
        return NULL;
    const hst_ir_variable *counter = writer->nest->loops[writer->nest->loop_count - 1].counter;
    sum total = {.emitter = emitter, .own = hst_spell_variable(writer, counter)};
    if (!add_terms(&total, expr, 1) || total.terms < MIN_TERMS || total.terms < 2 * total.row_count)
        return NULL;
    hst_writer_need(writer, "dot");
    const char *text = "0";
    for (int i = 0; i < total.row_count; i++) {
        const window *row = &total.rows[i];
        const char *first = row->columns[0] ? row->columns[0] : total.own;
        const char *last = row->columns[2] ? row->columns[2] : total.own;
        bool is_swapped = strcmp(first, last) > 0;
        text = hst_spell(writer,
                         "hst_dot(hst_window(HST_WORDS(%s + hst_column), %s - hst_column, "
                         "%s - hst_column, %s - hst_column), %d, %d, %d, %s)",
                         row->row, is_swapped ? last : first, total.own, is_swapped ? first : last,
                         (int)row->weights[is_swapped ? 2 : 0], (int)row->weights[1],
                         (int)row->weights[is_swapped ? 0 : 2], text);
    }
    return text;
}
