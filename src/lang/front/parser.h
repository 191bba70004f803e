/* The parser, which checks types and lowers in the same pass, and how its files call each other.
 *
 * Parsing an expression appends its effects to the open block as statements, and returns what is
 * left, which is pure. */
#ifndef HST_LANG_FRONT_PARSER_H
#define HST_LANG_FRONT_PARSER_H

#include "lang/front/front.h"

enum {
    HST_MAX_FUNCTION_PARAMETERS = 127,
    HST_MAX_TABLE_SLOTS = 1 << 20, /* scalars in all tables, and so in any type */
    HST_MAX_LOCAL_SLOTS = 1 << 15, /* scalars in the arrays and structs of one iteration */
};

/* What a word is to the grammar, in hst_name.keyword. */
typedef enum hst_keyword {
    HST_KEYWORD_NONE,
    HST_KEYWORD_TYPE,      /* may begin a type name */
    HST_KEYWORD_SPECIFIER, /* may begin a declaration only */
    HST_KEYWORD_OTHER,
} hst_keyword;

/* The tokens of a construct, and the one to point at. */
typedef struct hst_span {
    const hst_token *first;
    const hst_token *at;
    const hst_token *last;
} hst_span;

typedef struct hst_qualified {
    const hst_ir_type *type;
    bool is_const;
} hst_qualified;

/* These begin with a node of the IR, and add what only the parser needs. */

typedef struct hst_aggregate {
    hst_ir_type ir;
    int64_t bytes; /* as C lays it out; 0 while a struct is incomplete */
    int alignment;
    int depth;
} hst_aggregate;

typedef struct hst_check_site {
    hst_ir_check ir;
    hst_span span;
} hst_check_site;

typedef struct hst_variable {
    hst_ir_variable ir;
    const hst_token *token;
    const hst_ir_expr *constant; /* the value of a const scalar, if it is known */
    int parallel_depth;          /* parallel loops around its declaration */
    int writes;
    bool is_being_initialised;
    bool may_be_unset;
    bool is_in_extent;
    size_t read_mark;
    size_t write_mark;
} hst_variable;

typedef struct hst_call_site {
    hst_ir_stmt *stmt;
    hst_span span;
    const hst_span *arguments;
} hst_call_site;

typedef struct hst_routine {
    hst_ir_function ir;
    const hst_token *token;
    hst_list parameters; /* of hst_variable */
    hst_list calls;      /* of hst_call_site */
    bool is_defined;
    enum { HST_UNVISITED, HST_VISITING, HST_VISITED } visit;
    /* Each with the worst of the helpers that it calls. */
    int call_depth;
    int height;
    int64_t local_slots;
} hst_routine;

typedef enum hst_symbol_kind {
    HST_SYMBOL_VARIABLE,
    HST_SYMBOL_CONSTANT,
    HST_SYMBOL_TYPEDEF,
    HST_SYMBOL_FUNCTION,
    HST_SYMBOL_TAG,
} hst_symbol_kind;

typedef struct hst_symbol {
    hst_symbol_kind kind;
    const hst_token *token;
    int scope;
    struct hst_symbol *shadowed;
    struct hst_symbol *previous; /* of all that are in scope */
    hst_variable *variable;
    hst_routine *routine;
    const hst_ir_expr *constant;
    hst_qualified type;
} hst_symbol;

typedef struct hst_block {
    hst_ir_stmt *first;
    hst_ir_stmt *last;
} hst_block;

/* An expression that has been parsed. It must go to hst_operand_value or hst_operand_discard before
 * anything more is, because an assignment waits to learn whether its value is wanted. */
typedef struct hst_operand {
    const hst_ir_expr *expr; /* a place or a value; NULL if void */
    hst_span span;
    size_t first_access;
    bool is_assignable;
    bool is_truth;             /* an HST_BOOL that is an int in C */
    const hst_ir_expr *stored; /* waits to be assigned to `expr` */
    bool yields_old;           /* by a postfix ++ or -- */
    hst_ir_stmt *call;         /* whose result it is */
} hst_operand;

typedef struct hst_access {
    hst_variable *variable;
    const hst_token *token;
    bool is_write;
} hst_access;

typedef enum hst_jump_context {
    HST_IN_NOTHING,
    HST_IN_LOOP,
    HST_IN_SWITCH,
    HST_IN_PARALLEL,
} hst_jump_context;

/* Running counts. Their change over a stretch of source shows what it contains. */
typedef struct hst_counts {
    size_t varying; /* uses of variables that are neither uniform nor tables */
    size_t ordered; /* loops, `continue`s and uses of a stage's outputs */
} hst_counts;

typedef struct hst_parser {
    hst_front *front;
    const hst_token *token;
    hst_symbol *symbols;
    int scope;

    hst_list routines;
    hst_list tables;
    hst_list structs;
    hst_routine *model; /* the step, once it is declared */
    int64_t table_slots;

    hst_routine *routine; /* whose body this is, or NULL */
    hst_block block;
    hst_jump_context breakable;
    hst_jump_context continuable;
    bool is_in_parameters;
    bool wants_constant; /* so const locals stand for their values */
    bool is_unevaluated;

    int parallel_depth;
    struct hst_parallel_loop *parallel; /* the innermost that is open */
    hst_list parallel_loops;            /* of the open nest */
    hst_list nests;                     /* of the open stage */
    hst_counts counts;

    /* Of scalar variables in the present statement. */
    hst_access *accesses;
    size_t access_count;
    size_t access_capacity;
    size_t last_write; /* the count after it */
    size_t mark;
} hst_parser;

static inline hst_variable *hst_variable_of(const hst_ir_variable *ir)
{
    return (hst_variable *)ir;
}

static inline bool hst_is_scalar(const hst_ir_type *type)
{
    return type->kind == HST_IR_SCALAR;
}

static inline bool hst_is_integer(const hst_ir_type *type)
{
    return hst_is_scalar(type) && !hst_ir_is_float(type->dtype);
}

static inline bool hst_is_constant(const hst_ir_expr *expr)
{
    return expr->op == HST_IR_CONSTANT;
}

static inline bool hst_is_place(const hst_ir_expr *expr)
{
    return expr->op == HST_IR_VARIABLE || expr->op == HST_IR_INDEX || expr->op == HST_IR_MEMBER;
}

/* In a stage, and outside its parallel loops. */
static inline bool hst_is_in_prologue(const hst_parser *p)
{
    return p->routine && p->routine->ir.kind == HST_IR_STAGE && p->parallel_depth == 0;
}

static inline hst_span hst_span_at(const hst_token *token)
{
    return (hst_span){token, token, token};
}

/* Up to the last token that was taken. */
static inline hst_span hst_span_from(const hst_parser *p, const hst_token *first,
                                     const hst_token *at)
{
    return (hst_span){first, at, p->token - 1};
}

/* ---- cursor.c: tokens and scopes ---- */

void hst_keywords_install(hst_front *front);
static inline bool hst_at(const hst_parser *p, const char *text)
{
    return hst_token_is(p->token, text);
}
const hst_token *hst_take(hst_parser *p);
bool hst_accept(hst_parser *p, const char *text);
void hst_expect(hst_parser *p, const char *text, const char *where);
void hst_expect_closing(hst_parser *p, const char *text, const hst_token *opening);
const hst_token *hst_expect_name(hst_parser *p, const char *what);
/* "expected <what>", unless there is a rule against the token that is there. */
_Noreturn void hst_refuse_unexpected(hst_parser *p, const char *what);
_Noreturn void hst_refuse_undeclared(hst_parser *p, const hst_token *token, bool is_type);
void hst_scope_open(hst_parser *p);
void hst_scope_close(hst_parser *p);
hst_symbol *hst_symbol_declare(hst_parser *p, const hst_token *token, hst_symbol_kind kind);
/* On one line, and shortened if it is long. The program keeps it. */
const char *hst_span_text(hst_front *front, hst_span span);

/* ---- restrictions.c ---- */

/* Refuses a token that belongs to a part of C which Stage C leaves out; else returns. */
void hst_refuse_unsupported(hst_parser *p, const hst_token *token);
_Noreturn void hst_refuse_pointer(hst_parser *p, const hst_token *token);
/* Refuses a write to the variable that is not allowed here; else counts it. */
void hst_check_write(hst_parser *p, const hst_token *token, hst_variable *variable);
void hst_access_note(hst_parser *p, const hst_token *token, hst_variable *variable, bool is_write);
/* For an array or a struct. Only a helper's writes are noted as such, as others may be to different
 * elements. */
void hst_access_note_part(hst_parser *p, const hst_operand *place, bool is_write);
/* Refuses a variable that is written in one of two unsequenced runs of accesses, from `left` to
 * `right` and from `right` on, and used in the other. */
void hst_access_check(hst_parser *p, size_t left, size_t right);

/* ---- type.c ---- */

const hst_ir_type *hst_type_void(void);
/* `extent` may be NULL until an initialiser gives it. */
const hst_ir_type *hst_type_array(hst_parser *p, const hst_token *token, const hst_ir_type *element,
                                  const hst_ir_expr *extent);
/* `token` is where it is used. */
void hst_type_require_size(hst_parser *p, const hst_token *token, const hst_ir_type *type);
int hst_type_depth(const hst_ir_type *type);
/* Extents that are not constant match any. */
bool hst_type_matches(const hst_ir_type *a, const hst_ir_type *b);
const char *hst_type_text(hst_parser *p, const hst_ir_type *type);
hst_dtype hst_dtype_promoted(hst_dtype dtype);
hst_dtype hst_dtype_common(hst_dtype a, hst_dtype b);

/* ---- specifier.c ---- */

typedef struct hst_specifiers {
    hst_qualified base;
    const hst_token *first;
    const hst_token *stage; /* HST_STAGE or its like, or NULL */
    const hst_token *model; /* HST_MODEL, or NULL */
    bool is_static;
    bool is_typedef;
} hst_specifiers;

typedef struct hst_declarator {
    const hst_token *name; /* NULL in a type name */
    hst_qualified type;
} hst_declarator;

bool hst_starts_type(const hst_token *token);
bool hst_starts_declaration(const hst_parser *p);
void hst_skip_attributes(hst_parser *p);
hst_specifiers hst_parse_specifiers(hst_parser *p);
/* For a member, a parameter or a type name, which have no storage class. */
hst_qualified hst_parse_plain_specifiers(hst_parser *p);
hst_declarator hst_parse_declarator(hst_parser *p, hst_qualified base, bool needs_name);
hst_qualified hst_parse_type_name(hst_parser *p);

/* ---- tagged.c ---- */

const hst_ir_type *hst_parse_struct(hst_parser *p);
const hst_ir_type *hst_parse_enum(hst_parser *p);
const hst_ir_field *hst_parse_field(hst_parser *p, const hst_ir_type *type);

/* ---- build.c: nodes of the IR ---- */

/* Folds constants, and adds the checks that the operation needs. */
const hst_ir_expr *hst_build(hst_parser *p, hst_span span, hst_ir_expr node);
const hst_ir_expr *hst_build_constant(hst_parser *p, hst_span span, hst_dtype dtype,
                                      hst_ir_value value);
const hst_ir_expr *hst_build_integer(hst_parser *p, hst_span span, hst_dtype dtype, int64_t value);
const hst_ir_expr *hst_build_variable(hst_parser *p, hst_span span, const hst_variable *variable);
const hst_ir_expr *hst_build_index(hst_parser *p, hst_span span, const hst_ir_expr *array,
                                   const hst_ir_expr *index);
const hst_ir_expr *hst_build_member(hst_parser *p, hst_span span, const hst_ir_expr *place,
                                    const hst_ir_field *field);
const hst_ir_expr *hst_build_load(hst_parser *p, hst_span span, const hst_ir_expr *place);
const hst_ir_expr *hst_build_convert(hst_parser *p, hst_span span, const hst_ir_expr *value,
                                     hst_dtype dtype);
const hst_ir_expr *hst_build_unary(hst_parser *p, hst_span span, hst_ir_op op,
                                   const hst_ir_expr *a);
/* With C's conversions, of scalars that the operator can take. */
const hst_ir_expr *hst_build_binary(hst_parser *p, hst_span span, hst_ir_op op,
                                    const hst_ir_expr *a, const hst_ir_expr *b);
const hst_ir_expr *hst_build_select(hst_parser *p, hst_span span, const hst_ir_expr *test,
                                    const hst_ir_expr *yes, const hst_ir_expr *no);
/* A copy with checks of its own. Unless NULL, `arguments` replace the scalar parameters. */
const hst_ir_expr *hst_build_copy(hst_parser *p, hst_span span, const hst_ir_expr *expr,
                                  const hst_ir_expr *const *arguments);
/* Removes all the checks of an expression that is known to pass them. */
const hst_ir_expr *hst_build_unchecked(const hst_ir_expr *expr);
bool hst_has_checks(const hst_ir_expr *expr);
hst_ir_check *hst_check_create(hst_parser *p, hst_span span, hst_ir_check_kind kind);
void hst_checks_assume(const hst_ir_expr *expr);

/* ---- block.c: statements of the IR ---- */

/* Opens an empty block and returns the one that was open, which hst_block_close takes back. */
hst_block hst_block_open(hst_parser *p);
hst_block hst_block_close(hst_parser *p, hst_block outer);
void hst_block_append(hst_parser *p, hst_block block);
hst_ir_stmt *hst_emit(hst_parser *p, const hst_token *token, hst_ir_stmt stmt);
void hst_emit_assign(hst_parser *p, const hst_token *token, const hst_ir_expr *target,
                     const hst_ir_expr *value);
/* Nothing for a condition that is constant and true. */
void hst_emit_check(hst_parser *p, hst_span span, hst_ir_check_kind kind,
                    const hst_ir_expr *condition);
hst_variable *hst_variable_create(hst_parser *p, const hst_token *token, hst_ir_storage storage,
                                  hst_qualified type);
/* Named `stem` + `suffix`, and not yet declared. */
hst_variable *hst_temporary_create(hst_parser *p, const hst_token *token, const char *stem,
                                   const char *suffix, const hst_ir_type *type);
/* Declares a temporary that holds the value, and returns its place. */
const hst_ir_expr *hst_emit_temporary(hst_parser *p, hst_span span, const char *stem,
                                      const char *suffix, const hst_ir_expr *value);

/* ---- operand.c ---- */

/* Performs a waiting assignment, so that more can be parsed. */
hst_operand hst_operand_flush(hst_parser *p, hst_operand operand);
/* A scalar or a struct. */
const hst_ir_expr *hst_operand_value(hst_parser *p, hst_operand operand);
const hst_ir_expr *hst_operand_scalar(hst_parser *p, hst_operand operand);
/* `what` is as in "an index". */
const hst_ir_expr *hst_operand_integer(hst_parser *p, hst_operand operand, const char *what);
/* Converted as by assignment. */
const hst_ir_expr *hst_operand_as(hst_parser *p, hst_operand operand, const hst_ir_type *type);
const hst_ir_expr *hst_operand_condition(hst_parser *p, hst_operand operand);
void hst_operand_discard(hst_parser *p, hst_operand operand);
/* The place, if it may be written here by the operator `token`. */
const hst_ir_expr *hst_operand_target(hst_parser *p, hst_operand operand, const hst_token *token);
/* `left` and the result of `right`'s parsing, joined by the operator at span.at. */
const hst_ir_expr *hst_operands_combine(hst_parser *p, hst_span span, hst_ir_op op,
                                        const hst_ir_expr *left, const hst_ir_expr *right);

/* ---- expression.c, unary.c and call.c ---- */

hst_operand hst_parse_expression(hst_parser *p);
hst_operand hst_parse_assignment(hst_parser *p);
hst_operand hst_parse_binary(hst_parser *p, int least_precedence);
hst_operand hst_parse_unary(hst_parser *p);
/* An integer that has no effects; `what` is as in "a case's value". */
const hst_ir_expr *hst_parse_pure_integer(hst_parser *p, const char *what);
const hst_ir_expr *hst_parse_constant(hst_parser *p, const char *what);
/* Whether a call, or HST_ADD or its like, starts here. */
bool hst_starts_call(const hst_parser *p);
hst_operand hst_parse_call(hst_parser *p);

/* ---- library.c ---- */

typedef struct hst_library_function {
    enum { HST_LIBRARY_NONE, HST_LIBRARY_MATH, HST_LIBRARY_ROUND, HST_LIBRARY_ABS } kind;
    hst_ir_builtin builtin;
    hst_dtype dtype; /* that it works in */
    int arity;
} hst_library_function;

hst_library_function hst_library_function_find(const char *name);
void hst_library_functions_offer(hst_spelling *spelling);
const hst_ir_expr *hst_library_function_call(hst_parser *p, hst_span span,
                                             hst_library_function function,
                                             const hst_ir_expr *const *arguments);

/* ---- initialiser.c, declaration.c and function.c ---- */

/* Parses the initialiser of an array or struct, or any in braces, and either declares the variable
 * in the open block or makes it a table. */
void hst_parse_initialiser(hst_parser *p, hst_variable *variable, bool is_static);
void hst_parse_declaration(hst_parser *p);
void hst_parse_function(hst_parser *p, const hst_specifiers *specifiers, hst_declarator declarator);

/* ---- model.c ---- */

/* Refuses a second model, and parameters that are not a step's. */
void hst_model_declare(hst_parser *p, hst_routine *step);
/* Adds the stage that takes one step, if there is a model. */
void hst_model_add_stage(hst_parser *p);

/* ---- statement.c, switch.c and nest.c ---- */

void hst_parse_statement(hst_parser *p);
/* A declaration or a statement. */
void hst_parse_item(hst_parser *p);
/* From '{' to '}', into the open block and the open scope. */
void hst_parse_items(hst_parser *p);
/* A statement as a block of its own. */
hst_block hst_parse_body(hst_parser *p);
/* Sets a loop's `counter` and `stride`, if its step is of that form. */
void hst_loop_find_counter(hst_ir_stmt *loop);
void hst_parse_switch(hst_parser *p);
void hst_parse_parallel(hst_parser *p);

/* ---- bounds.c ---- */

/* for (counter = start; counter < or <= limit; counter += step), as it was written. */
typedef struct hst_loop_header {
    hst_span span;
    hst_variable *counter;
    const hst_ir_expr *start;
    const hst_ir_expr *limit;
    const hst_ir_expr *step;
    bool is_inclusive;
    hst_block effects[3]; /* of the three */
} hst_loop_header;

/* Emits what works out and checks the bounds. */
hst_ir_parallel hst_bounds_lower(hst_parser *p, const hst_loop_header *header);

/* ---- link.c and number.c ---- */

/* Sorts p->routines so that helpers come before their callers, and checks the calls. */
void hst_routines_link(hst_parser *p);
hst_ir_program *hst_program_number(hst_parser *p);

/* ---- declaration.c ---- */

hst_ir_program *hst_parse_program(hst_front *front, const hst_token *tokens);

#endif
