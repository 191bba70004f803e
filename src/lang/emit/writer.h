/* The state of one emission, and what its parts share. Nothing here fails: a lack of memory is
 * noted in the writer, and reported at the end. */
#ifndef HST_LANG_EMIT_WRITER_H
#define HST_LANG_EMIT_WRITER_H

#include "lang/emit/emit.h"

/* Past this, inlining or unrolling by force would cost more in compiling than it gains. */
enum { HST_MAX_EXPANDED_WEIGHT = 4000 };

typedef struct hst_temp_string hst_temp_string;

typedef struct hst_writer {
    hst_device_kind target;
    bool lacks_memory;
    bool is_for_fingerprint;
    bool has_tangents;                  /* tangent.c */
    const hst_ir_program *table_buffer; /* whose tables are in a buffer, or NULL */
    hst_bytes support;                  /* pieces, structs and tables, as each is first needed */
    hst_bytes functions;                /* each after those that it calls */
    hst_bytes written;                  /* the keys of hst_writer_once */
    hst_temp_string *strings;

    const hst_stage_analysis *stage; /* that is being written */
    int stage_id;
    const hst_ir_nest *nest;       /* that is being written */
    int margins[HST_IR_MAX_LOOPS]; /* how far from each loop's ends its edge tests all fold
                                    */
    int copies;                    /* of helpers that were written for one call alone */
} hst_writer;

/* Where an array lies, which OpenCL must be told and HST_ADD must know. */
typedef enum hst_address_space {
    HST_PRIVATE = 'p',
    HST_GLOBAL = 'g',
    HST_CONSTANT = 'c'
} hst_address_space;

/* A signed integer that is a parallel counter and a uniform variable, each with a sign or absent,
 * plus a number from `low` to `high`. One that is not known may still name a counter, which it is
 * likely to be near. */
typedef struct hst_linear {
    bool is_known;
    const hst_ir_variable *counter;
    const hst_ir_variable *uniform;
    int counter_sign;
    int uniform_sign;
    int64_t low;
    int64_t high;
} hst_linear;

enum { HST_MAX_HOISTED = 32 };

/* Expressions of a model's step that are worked out once a path, into hst_values from `first`. */
typedef struct hst_hoisted {
    int first;
    int count;
    const hst_ir_expr *exprs[HST_MAX_HOISTED];
} hst_hoisted;

/* The state of writing one function. */
typedef struct hst_emitter {
    hst_writer *writer;
    const hst_ir_function *function;
    const char *spaces; /* a helper's, by parameter; NULL in a stage */
    bool is_checked;
    bool is_packed;
    bool unrolls;
    const hst_ir_variable *empty_loop; /* the counter of a loop whose body is left out, or NULL */
    hst_linear *linear;         /* by variable id; NULL unless it is told of the edges, in hst_at */
    const char *leave;          /* the statement that returns after a failure */
    const hst_hoisted *hoisted; /* NULL but in a model's step */

    hst_bytes text;
    int depth;
    hst_ir_position next; /* the source position that a compiler will give the next line */
    int names;            /* of temporaries and labels so far */
    const char *skip;     /* the statement for `continue` */
    bool *was_skipped;
} hst_emitter;

/* The second frees the writer, and gives its source. */
hst_writer hst_writer_start(hst_device_kind target);
hst_status hst_writer_finish(hst_writer *writer, hst_bytes *source, hst_error *error);

/* A string that lasts until hst_writer_free_strings. */
const char *hst_spell(hst_writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void hst_writer_free_strings(hst_writer *writer);
void hst_writer_add(hst_writer *writer, hst_bytes *text, const char *more);

/* `list` and `item`, with a comma between them unless `list` is empty. */
const char *hst_spell_list(hst_writer *writer, const char *list, const char *item);

/* Records `key`, and returns whether it is new. It keeps a definition from being written twice. */
bool hst_writer_once(hst_writer *writer, const char *key);

/* Adds a piece of support.cl, if the target has it. The typed one gives the name of its function,
 * or NULL. */
void hst_writer_need(hst_writer *writer, const char *piece);
const char *hst_writer_need_typed(hst_writer *writer, const char *piece, hst_dtype dtype);

/* Writes a line, indented by the braces so far. */
void hst_line(hst_emitter *emitter, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes a #line unless the next line is at that position already. */
void hst_line_from(hst_emitter *emitter, hst_ir_position position);

/* Moves the routine's text to the writer's functions. */
void hst_emitter_finish(hst_emitter *emitter);

/* ---- spelling.c ---- */

const char *hst_spell_name(hst_writer *writer, const char *name);
const char *hst_spell_dtype(hst_writer *writer, hst_dtype dtype);
/* Of an array, its innermost elements' type. */
const char *hst_spell_type(hst_writer *writer, const hst_ir_type *type);
const char *hst_spell_constant(hst_writer *writer, hst_dtype dtype, hst_ir_value value);
const char *hst_spell_variable(hst_writer *writer, const hst_ir_variable *variable);
/* Arrays are flat. */
const char *hst_spell_declaration(hst_writer *writer, const hst_ir_type *type, const char *name);
const char *hst_spell_parameter(hst_writer *writer, const hst_ir_variable *parameter,
                                hst_address_space space, bool is_restricted);

/* The first of a function's parameters, or of a call's arguments: the buffer of tables, or "". */
const char *hst_spell_table_buffer(const hst_writer *writer, bool is_parameter);

/* ---- expression.c. These write the checks that an expression needs, and give its text. ---- */

const char *hst_emit_value(hst_emitter *emitter, const hst_ir_expr *expr);
/* The same, fit to be any operator's operand. */
const char *hst_emit_operand(hst_emitter *emitter, const hst_ir_expr *expr);
/* A scalar or struct that can be assigned; for an array, a pointer to its first element. */
const char *hst_emit_place(hst_emitter *emitter, const hst_ir_expr *place);
hst_address_space hst_address_space_of(const hst_emitter *emitter, const hst_ir_expr *place);
bool hst_emits_checks(const hst_emitter *emitter, const hst_ir_expr *expr);

/* Whether the place is a column of an array of a packed kernel, near the iteration's own. */
bool hst_is_near_column(const hst_emitter *emitter, const hst_ir_expr *place);

/* ---- dot.c ---- */

/* NULL unless the expression is a weighted sum of such bytes. */
const char *hst_spell_dot(hst_emitter *emitter, const hst_ir_expr *expr);

/* ---- hoist.c ---- */

/* Finds what to hoist from the routine's function, a model's step, and writes what works it out. */
void hst_emit_hoisted(hst_emitter *emitter, hst_hoisted *hoisted);
/* NULL unless the expression is hoisted. */
const char *hst_spell_hoisted(hst_emitter *emitter, const hst_ir_expr *expr);

/* ---- tangent.c. An expression's tangent is spelt after its value, which writes the checks. ----
 */

bool hst_has_twin(const hst_writer *writer, const hst_ir_type *type);
/* The twin of a place, given the place's text. */
const char *hst_spell_twin(hst_writer *writer, const char *place);
const char *hst_spell_twin_parameter(hst_writer *writer, const hst_ir_variable *parameter);
/* Of a value, or of an array argument. */
const char *hst_spell_tangent(hst_emitter *emitter, const hst_ir_expr *expr);
/* What follows a declaration, whose `value` may be NULL, and what precedes an assignment, to do the
 * same for the twin. Both are "" where there is none. */
const char *hst_spell_twin_declarator(hst_emitter *emitter, const hst_ir_variable *variable,
                                      const hst_ir_expr *value);
const char *hst_spell_twin_assignment(hst_emitter *emitter, const char *place,
                                      const char *operation, const hst_ir_expr *value);

/* ---- check.c ---- */

/* Tests the node's own checks, given the texts of its operands; for an index, it and the extent. */
void hst_emit_checks(hst_emitter *emitter, const hst_ir_expr *expr, const char *a, const char *b);
void hst_emit_failure(hst_emitter *emitter, const hst_ir_check *check, const char *condition,
                      const char *a, const char *b);

/* ---- edge.c ---- */

void hst_linear_start(hst_emitter *emitter);
hst_linear hst_linear_of(const hst_emitter *emitter, const hst_ir_expr *expr);
void hst_linear_declare(hst_emitter *emitter, const hst_ir_variable *variable, hst_linear value);
void hst_linear_enter_loop(hst_emitter *emitter, const hst_ir_stmt *loop);
/* A comparison's text, made to fold away from the edges; NULL if it is no test for one. */
const char *hst_spell_edge_test(hst_emitter *emitter, const hst_ir_expr *expr, const char *test);

/* ---- statement.c ---- */

void hst_emit_block(hst_emitter *emitter, const hst_ir_stmt *block);

#endif
