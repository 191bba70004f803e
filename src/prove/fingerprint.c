#include "prove/fingerprint.h"

#include <string.h>

typedef struct walk {
    hst_hash hash;
    bool *is_reached;
} walk;

static void add_expr(walk *state, const hst_ir_expr *expr);
static void add_function(walk *state, const hst_ir_function *function);

/* Seven bits a byte, since most numbers are small and hashing is most of a cached proof's cost. */
static void add(walk *state, uint64_t number)
{
    unsigned char bytes[10];
    size_t count = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[count++] = (unsigned char)(number | 0x80);
    bytes[count++] = (unsigned char)number;
    hst_hash_add(&state->hash, bytes, count);
}

static void add_text(walk *state, const char *text)
{
    hst_hash_add(&state->hash, text, strlen(text) + 1);
}

/* Structs are covered once, in the program's list. */
static void add_type(walk *state, const hst_ir_type *type)
{
    add(state, type->kind);
    if (type->kind == HST_IR_SCALAR)
        add(state, type->dtype);
    if (type->kind == HST_IR_STRUCT)
        add_text(state, type->name);
    if (type->kind == HST_IR_ARRAY) {
        add_expr(state, type->extent);
        add_type(state, type->element);
    }
}

static void add_check(walk *state, const hst_ir_check *check)
{
    add(state, check ? (uint64_t)check->id + 1 : 0);
    if (!check)
        return;
    add(state, check->kind * 2 + check->is_assumed);
    add(state, (uint64_t)check->position.line);
    add(state, (uint64_t)check->position.column);
}

static void add_name(walk *state, const hst_ir_variable *variable)
{
    add(state, variable ? (uint64_t)variable->id * 4 + variable->storage + 1 : 0);
}

static void add_variable(walk *state, const hst_ir_variable *variable)
{
    add_text(state, variable->name);
    add(state, variable->is_const * 2 + variable->is_assigned);
    add_type(state, variable->type);
    for (int64_t i = 0; variable->values && i < variable->type->slots; i++)
        add(state, variable->values[i].u);
}

static void add_expr(walk *state, const hst_ir_expr *expr)
{
    add(state, expr ? expr->op + 1 : 0);
    if (!expr)
        return;
    if (expr->type->kind == HST_IR_SCALAR)
        add(state, expr->type->dtype + 1);
    else
        add(state, 0);
    add_check(state, expr->check);
    add_check(state, expr->overflow);
    if (expr->op == HST_IR_VARIABLE)
        add_name(state, expr->variable);
    if (expr->op == HST_IR_MEMBER)
        add(state, (uint64_t)expr->field->slot);
    if (expr->op == HST_IR_CONSTANT)
        add(state, expr->value.u);
    if (expr->op == HST_IR_BUILTIN)
        add(state, expr->builtin);
    for (int i = 0; i < expr->operand_count; i++)
        add_expr(state, expr->operands[i]);
}

static void add_block(walk *state, const hst_ir_stmt *stmt)
{
    for (; stmt; stmt = stmt->next) {
        add(state, 1 + stmt->kind * 4 + stmt->is_zeroed * 2 + stmt->body_first);
        add_name(state, stmt->variable);
        add_name(state, stmt->opens);
        add_expr(state, stmt->target);
        add_expr(state, stmt->value);
        add_check(state, stmt->check);
        if (stmt->kind == HST_IR_CALL) {
            add_function(state, stmt->callee);
            for (int i = 0; i < stmt->callee->parameter_count; i++)
                add_expr(state, stmt->arguments[i]);
        }
        add_block(state, stmt->init);
        add_block(state, stmt->head);
        add_block(state, stmt->body);
        add_block(state, stmt->otherwise);
        add_block(state, stmt->step);
        for (const hst_ir_case *label = stmt->cases; label; label = label->next) {
            add(state, 1 + label->is_default);
            add(state, label->is_default ? 0 : label->value.u);
            add_block(state, label->body);
        }
        add(state, 0);
    }
    add(state, 0);
}

static void add_function(walk *state, const hst_ir_function *function)
{
    add(state, (uint64_t)function->id);
    if (state->is_reached[function->id])
        return;
    state->is_reached[function->id] = true;
    add_text(state, function->name);
    add_type(state, function->result);
    add(state, (uint64_t)function->parameter_count);
    add(state, (uint64_t)function->variable_count);
    for (int i = 0; i < function->variable_count; i++)
        add_variable(state, function->variables[i]);
    add_block(state, function->body);
    add(state, (uint64_t)function->nest_count);
    for (int i = 0; i < function->nest_count; i++) {
        const hst_ir_nest *nest = &function->nests[i];
        add(state, (uint64_t)nest->loop_count);
        for (int j = 0; j < nest->loop_count; j++) {
            add_name(state, nest->loops[j].counter);
            add_expr(state, nest->loops[j].start);
            add_expr(state, nest->loops[j].limit);
            add_expr(state, nest->loops[j].step);
        }
        add_block(state, nest->body);
    }
}

hst_digest hst_fingerprint(const hst_ir_program *program, const hst_ir_function *stage,
                           bool *is_reached)
{
    walk state = {.hash = hst_hash_start()};
    state.is_reached = is_reached;
    const int counts[] = {program->check_count, program->file_count, program->struct_count,
                          program->table_count};
    hst_hash_add(&state.hash, counts, sizeof counts);
    for (int i = 0; i < program->file_count; i++) {
        add_text(&state, program->files[i]->name);
        add_text(&state, program->files[i]->is_built_in ? "" : program->files[i]->text);
    }
    for (int i = 0; i < program->struct_count; i++) {
        const hst_ir_type *type = program->structs[i];
        add_type(&state, type);
        add(&state, (uint64_t)type->field_count);
        for (int j = 0; j < type->field_count; j++)
            add_type(&state, type->fields[j].type);
    }
    for (int i = 0; i < program->table_count; i++)
        add_variable(&state, program->tables[i]);
    add_function(&state, stage);
    return hst_hash_finish(&state.hash);
}
