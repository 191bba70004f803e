/* The last pass. It numbers the variables and checks that are left in the finished tree, gives
 * names that do not clash, and holds each function to the limits on size. */
#include "lang/front/parser.h"

#include "base/size.h"
#include "base/text.h"

/* Values of hst_name.owner; a function's variables have FIRST_FUNCTION + its id. */
enum { STRUCTS = 1, GLOBALS, FIRST_FUNCTION };

enum { MAX_STEM = 64, MAX_STAGE_ROWS = 1 << 23 };

typedef struct numbering {
    hst_front *front;
    hst_list checks;
    hst_routine *routine;
    hst_list variables;
    bool at_launch;
    int64_t callee_slots;
    int expression_height; /* the greatest so far */
    int statement_height;
} numbering;

static const char *unique_name(hst_front *front, const char *text, int owner)
{
    hst_name *name = hst_name_of(front, text);
    hst_name *stem = hst_name_find(front, text, strnlen(text, MAX_STEM));
    if (stem->suffix_owner != owner)
        stem->suffix = 1;
    stem->suffix_owner = owner;
    while (name->owner == owner || (owner > GLOBALS && name->owner == GLOBALS)) {
        char longer[MAX_STEM + 16];
        hst_format(longer, sizeof longer, "%s_%d", stem->text, ++stem->suffix);
        name = hst_name_of(front, longer);
    }
    name->owner = owner;
    return name->text;
}

static void add_variable(numbering *in, const hst_ir_variable *ir)
{
    hst_variable *variable = hst_variable_of(ir);
    variable->ir.id = (int)in->variables.count;
    variable->ir.unique_name =
        unique_name(in->front, ir->name, FIRST_FUNCTION + in->routine->ir.id);
    variable->ir.is_uniform = in->at_launch && (ir->storage == HST_IR_LOCAL || !ir->type->rank);
    hst_list_add(in->front, &in->variables, variable);
}

static void add_check(numbering *in, const hst_ir_check *ir)
{
    if (!ir)
        return;
    hst_check_site *site = (hst_check_site *)ir;
    site->ir.id = (int)in->checks.count;
    site->ir.function = &in->routine->ir;
    site->ir.text = hst_span_text(in->front, site->span);
    site->ir.at_launch = in->at_launch;
    hst_list_add(in->front, &in->checks, site);
}

static void number_expression(numbering *in, const hst_ir_expr *expr)
{
    if (!expr)
        return;
    in->expression_height = (int)hst_max(in->expression_height, expr->height);
    for (int i = 0; i < expr->operand_count; i++)
        number_expression(in, expr->operands[i]);
    if (expr->op == HST_IR_LOAD && !hst_variable_of(expr->operands[0]->variable)->may_be_unset)
        ((hst_ir_expr *)expr)->check = NULL;
    add_check(in, expr->check);
    add_check(in, expr->overflow);
}

static void mark_assigned(const hst_ir_expr *place)
{
    hst_ir_variable *ir = &hst_variable_of(place->variable)->ir;
    ir->is_assigned = true;
    ir->is_const = false;
}

static void number_call(numbering *in, const hst_ir_stmt *stmt, int height)
{
    const hst_routine *callee = (const hst_routine *)stmt->callee;
    for (int i = 0; i < callee->ir.parameter_count; i++) {
        number_expression(in, stmt->arguments[i]);
        if (stmt->arguments[i]->type->rank && !callee->ir.variables[i]->is_const)
            mark_assigned(stmt->arguments[i]);
    }
    in->routine->height = (int)hst_max(in->routine->height, height + callee->height);
    in->callee_slots = hst_max(in->callee_slots, callee->local_slots);
}

static void number_block(numbering *in, const hst_ir_stmt *block, int height)
{
    for (const hst_ir_stmt *stmt = block; stmt; stmt = stmt->next) {
        in->routine->height = (int)hst_max(in->routine->height, height);
        number_block(in, stmt->init, height + 1);
        number_block(in, stmt->head, height + 1);
        number_expression(in, stmt->value);
        number_expression(in, stmt->target);
        if (stmt->target)
            mark_assigned(stmt->target);
        if (stmt->callee)
            number_call(in, stmt, height);
        if (stmt->variable)
            add_variable(in, stmt->variable);
        add_check(in, stmt->check);
        number_block(in, stmt->body, height + 1);
        number_block(in, stmt->otherwise, height + 1);
        number_block(in, stmt->step, height + 1);
        for (const hst_ir_case *label = stmt->cases; label; label = label->next)
            number_block(in, label->body, height + 1);
    }
}

static void lay_out_frame(const numbering *in)
{
    hst_routine *routine = in->routine;
    routine->ir.slot_count = routine->ir.variable_count;
    routine->local_slots = in->callee_slots;
    for (size_t i = 0; i < in->variables.count; i++) {
        hst_variable *variable = in->variables.items[i];
        const hst_ir_type *type = variable->ir.type;
        variable->ir.slot = variable->ir.id;
        if (hst_is_scalar(type) || (type->rank && variable->ir.storage == HST_IR_PARAMETER))
            continue;
        if (type->slots > HST_MAX_LOCAL_SLOTS - routine->local_slots)
            hst_refuse(in->front, variable->token,
                       "with '%s', the local arrays and structs of '%s' and its helpers hold more "
                       "than %d scalars; use a row of an output array as scratch space",
                       variable->ir.name, routine->ir.name, HST_MAX_LOCAL_SLOTS);
        variable->ir.slot = routine->ir.slot_count;
        routine->ir.slot_count += type->slots;
        routine->local_slots += type->slots;
    }
}

static void number_function(numbering *in, hst_routine *routine)
{
    hst_ir_function *ir = &routine->ir;
    in->routine = routine;
    in->variables.count = 0;
    in->callee_slots = 0;
    in->at_launch = ir->kind == HST_IR_STAGE;
    for (size_t i = 0; i < routine->parameters.count; i++) {
        const hst_ir_variable *parameter = routine->parameters.items[i];
        add_variable(in, parameter);
        for (const hst_ir_type *type = parameter->type; type->rank; type = type->element)
            number_expression(in, type->extent);
    }
    number_block(in, ir->body, 1);
    in->at_launch = false;
    for (int i = 0; i < ir->nest_count; i++) {
        for (int j = 0; j < ir->nests[i].loop_count; j++)
            add_variable(in, ir->nests[i].loops[j].counter);
        number_block(in, ir->nests[i].body, 1);
    }
    if (routine->height > HST_IR_MAX_HEIGHT)
        hst_refuse(in->front, routine->token,
                   "the statements of '%s' and its helpers nest more than %d levels deep", ir->name,
                   HST_IR_MAX_HEIGHT);
    in->statement_height = (int)hst_max(in->statement_height, routine->height);
    ir->parameter_count = (int)routine->parameters.count;
    ir->variable_count = (int)in->variables.count;
    ir->variables = hst_front_keep_list(in->front, &in->variables);
    lay_out_frame(in);
}

static void name_globals(const hst_parser *p)
{
    for (size_t i = 0; i < p->structs.count; i++) {
        hst_ir_type *type = p->structs.items[i];
        type->name = unique_name(p->front, type->name ? type->name : "unnamed", STRUCTS);
    }
    for (size_t i = 0; i < p->routines.count; i++) {
        hst_ir_function *function = p->routines.items[i];
        function->id = (int)i;
        hst_name_of(p->front, function->name)->owner = GLOBALS;
    }
    for (size_t i = 0; i < p->tables.count; i++) {
        hst_ir_variable *table = p->tables.items[i];
        table->id = (int)i;
        table->unique_name = unique_name(p->front, table->name, GLOBALS);
    }
}

/* What is proved and kept is recorded for each stage, with a row for every check and function. */
static void check_stage_count(const hst_parser *p, size_t check_count)
{
    size_t rows = 0;
    for (size_t i = 0; i < p->routines.count; i++) {
        const hst_routine *routine = p->routines.items[i];
        rows += routine->ir.kind == HST_IR_STAGE ? check_count + p->routines.count : 0;
        if (rows > MAX_STAGE_ROWS)
            hst_refuse(p->front, routine->token,
                       "with '%s', the file's stages times its %zu checks and functions are more "
                       "than %d; split the file",
                       routine->ir.name, check_count + p->routines.count, MAX_STAGE_ROWS);
    }
}

hst_ir_program *hst_program_number(hst_parser *p)
{
    hst_front *front = p->front;
    numbering in = {.front = front};
    name_globals(p);
    for (size_t i = 0; i < p->routines.count; i++)
        number_function(&in, p->routines.items[i]);
    check_stage_count(p, in.checks.count);
    hst_ir_program *program = hst_front_keep(front, sizeof *program);
    *program = (hst_ir_program){
        .functions = hst_front_keep_list(front, &p->routines),
        .function_count = (int)p->routines.count,
        .tables = hst_front_keep_list(front, &p->tables),
        .table_count = (int)p->tables.count,
        .structs = hst_front_keep_list(front, &p->structs),
        .struct_count = (int)p->structs.count,
        .checks = hst_front_keep_list(front, &in.checks),
        .check_count = (int)in.checks.count,
        .files = hst_front_keep_list(front, &front->files),
        .file_count = (int)front->files.count,
        .height = in.statement_height + in.expression_height,
        .arena = front->kept,
    };
    return program;
}
