/* The intermediate representation (IR) of a Stage C file, which the interpreter, the emitters and
 * the prover share.
 *
 * A program is immutable once parsed, so threads may share it, and all its nodes live in one arena.
 * Expressions have no side effects and every conversion is explicit. Statements are structured.
 * Whatever C leaves undefined carries a numbered check. No expression, and no function's
 * statements, nest deeper than HST_IR_MAX_HEIGHT, so a pass may recurse. */
#ifndef HST_LANG_IR_H
#define HST_LANG_IR_H

#include "lang/builtin.h"
#include "lang/scalar.h"

enum {
    HST_IR_MAX_LOOPS = 3,         /* parallel loops in a nest */
    HST_IR_MAX_HEIGHT = 1024,     /* of the tree of an expression or of a function's statements */
    HST_IR_MAX_CALL_DEPTH = 32,   /* helpers that are running at once */
    HST_IR_STACK_BYTES = 4 << 20, /* enough for any pass over any program, with a sanitizer too */
};

typedef struct hst_ir_expr hst_ir_expr;
typedef struct hst_ir_stmt hst_ir_stmt;
typedef struct hst_ir_type hst_ir_type;
typedef struct hst_ir_function hst_ir_function;

typedef struct hst_ir_file {
    const char *name; /* as it was given or found */
    const char *text; /* ends in 0 */
    size_t size;
    bool is_built_in; /* a standard header, which is not on disk */
} hst_ir_file;

/* Lines and columns count from 1. What a macro's body produced is placed where it was used. */
typedef struct hst_ir_position {
    const hst_ir_file *file;
    int line;
    int column;
} hst_ir_position;

/* ---- Types ---- */

typedef enum hst_ir_type_kind {
    HST_IR_VOID,
    HST_IR_SCALAR,
    HST_IR_ARRAY,
    HST_IR_STRUCT,
} hst_ir_type_kind;

typedef struct hst_ir_field {
    const char *name;
    const hst_ir_type *type; /* of fixed size */
    int64_t slot;            /* how many scalars of the struct come before it */
} hst_ir_field;

/* Typedefs, enums and qualifiers are gone; `long` is HST_I64 and plain `char` is what the host's
 * is. Scalar and struct types are the same only if their addresses are. */
struct hst_ir_type {
    hst_ir_type_kind kind;
    hst_dtype dtype; /* of a scalar; of an array's innermost elements, if they are scalars */
    int64_t slots;   /* how many scalars it holds; -1 if an extent is not constant */

    /* Arrays are dense, with the last index contiguous. The extent has any integer type and is
     * positive. It is a constant, except in a parameter, where it may read earlier scalar
     * parameters, which are then never assigned. Its checks, if any, are all `is_assumed`. */
    const hst_ir_type *element;
    const hst_ir_expr *extent;
    int rank; /* 0 unless an array; at most HST_MAX_RANK */

    int field_count;
    const char *name; /* a struct's tag or typedef, made unique among the program's structs */
    const hst_ir_field *fields;
};

/* ---- Checks ---- */

typedef enum hst_ir_check_kind {
    /* On expressions. The conditions are about mathematical values. */
    HST_IR_CHECK_INDEX,      /* 0 <= index < extent, for one dimension */
    HST_IR_CHECK_DIVISOR,    /* the right side of an integer / or % is not 0 */
    HST_IR_CHECK_SHIFT,      /* 0 <= count < the bits of the left side */
    HST_IR_CHECK_OVERFLOW,   /* the exact result fits the signed type. For %, the quotient does; for
                                <<, the left side is not negative either */
    HST_IR_CHECK_CONVERSION, /* the truncated float fits the integer type, so is no NaN */
    HST_IR_CHECK_UNSET,      /* every scalar that is loaded has been set. Emitters do not test it:
                                they start such locals at zero */
    /* On HST_IR_CHECK statements, whose `value` is the whole condition. */
    HST_IR_CHECK_ASSERT,  /* HST_ASSERT */
    HST_IR_CHECK_REQUIRE, /* HST_REQUIRE */
    HST_IR_CHECK_EXTENT,  /* an array has the extent that the helper which is given it declares */
    HST_IR_CHECK_LOOP,    /* a parallel loop's step is positive, and its counter stays in range */
    HST_IR_CHECK_RETURN,  /* the end of a helper that returns a value is not reached */
} hst_ir_check_kind;

/* A check belongs to one node, but one in a helper is reached from each call. There is none where
 * constants alone show that it holds, as in `x / 3`. */
typedef struct hst_ir_check {
    int id; /* its place in program->checks */
    hst_ir_check_kind kind;
    hst_ir_position position;
    const hst_ir_function *function;
    const char *text; /* what is checked, as the source has it on one line: "x[i + 1]" */
    /* A launch condition, not an obligation: HST_REQUIRE, and the checks within its condition or
     * within a stage's extents. The runtime refuses a launch that fails one. */
    bool is_assumed;
    bool at_launch; /* in a stage's extents or prologue, which the host evaluates */
} hst_ir_check;

/* ---- Variables ---- */

typedef enum hst_ir_storage {
    HST_IR_PARAMETER, /* arrays are passed by reference, all else by value */
    HST_IR_LOCAL,
    HST_IR_COUNTER, /* of a parallel loop; never assigned */
    HST_IR_TABLE,   /* a `static const` array or struct. Such scalars become constants */
} hst_ir_storage;

typedef struct hst_ir_variable {
    const char *name; /* the user's, or a made-up one for a temporary */
    /* `name`, with a suffix such as _2 if another variable of the function, a table or a function
     * has it. Lowering moves declarations, so emit this one. */
    const char *unique_name;
    int id; /* its place in function->variables, or for a table in program->tables */
    hst_ir_storage storage;
    const hst_ir_type *type;
    hst_ir_position position;
    bool is_const;     /* declared so, and never assigned; a stage's const arrays are its inputs */
    bool is_temporary; /* made by lowering */
    bool is_assigned;  /* an ASSIGN, ATOMIC_ADD or CALL may write it or a part of it */
    /* A stage's scalar parameter or a variable of its prologue. Nests never assign it, and those
     * that they read are scalars. */
    bool is_uniform;
    const hst_ir_value *values; /* a table's type->slots scalars, in memory order */
    int64_t slot; /* in the interpreter's frame; `id` for a scalar or an array parameter */
} hst_ir_variable;

/* ---- Expressions ---- */

/* Operands are evaluated first to last, and then the node's checks. Arithmetic happens only in
 * HST_I32, HST_U32, HST_I64, HST_U64, HST_F32 and HST_F64, and unless a line says otherwise the
 * operands have the node's type. A signed operation without `overflow` is known not to overflow. */
typedef enum hst_ir_op {
    /* Places. They are not values, and appear only under LOAD, INDEX and MEMBER, as a statement's
     * target, and as an array argument. */
    HST_IR_VARIABLE,
    HST_IR_INDEX,  /* array place [integer of any type]; the extent is operands[0]->type->extent */
    HST_IR_MEMBER, /* struct place . field */

    HST_IR_CONSTANT, /* a scalar; may be negative, infinite or NaN */
    HST_IR_LOAD,     /* of a scalar or struct place. The only value that can be a struct */
    /* Scalar to scalar. To an integer from an integer wraps; to HST_BOOL is `!= 0`; to an integer
     * from a float truncates and has a check; to a float rounds to nearest. */
    HST_IR_CONVERT,

    HST_IR_NEGATE,
    HST_IR_COMPLEMENT,
    HST_IR_ABS, /* of a signed integer */
    HST_IR_ADD,
    HST_IR_SUBTRACT,
    HST_IR_MULTIPLY,
    HST_IR_DIVIDE, /* integers truncate towards zero */
    HST_IR_REMAINDER,
    HST_IR_SHIFT_LEFT,  /* the count has its own integer type */
    HST_IR_SHIFT_RIGHT, /* likewise; arithmetic if signed */
    HST_IR_BIT_AND,
    HST_IR_BIT_OR,
    HST_IR_BIT_XOR,

    /* HST_BOOL, from two operands of one arithmetic type. */
    HST_IR_EQUAL,
    HST_IR_NOT_EQUAL,
    HST_IR_LESS,
    HST_IR_LESS_EQUAL,
    HST_IR_GREATER,
    HST_IR_GREATER_EQUAL,

    /* On HST_BOOL. AND, OR and SELECT are lazy: the checks and loads of an operand that C would
     * skip do not happen. Where such an operand had effects, the IR has an IF instead. */
    HST_IR_NOT,
    HST_IR_AND,
    HST_IR_OR,
    HST_IR_SELECT, /* HST_BOOL ? scalar : scalar */

    HST_IR_BUILTIN, /* see lang/builtin.h. Calls of helpers are statements */
} hst_ir_op;

struct hst_ir_expr {
    hst_ir_op op;
    const hst_ir_type *type;
    hst_ir_position position;
    int operand_count;
    const hst_ir_expr *operands[3];
    int height; /* 1 without operands */

    /* Either may be NULL; `check` comes first. */
    const hst_ir_check *check;    /* INDEX, DIVISOR, SHIFT, CONVERSION or UNSET */
    const hst_ir_check *overflow; /* OVERFLOW */

    hst_ir_value value;              /* CONSTANT */
    const hst_ir_variable *variable; /* any place: the variable that it is, or is a part of */
    const hst_ir_field *field;       /* MEMBER */
    hst_ir_builtin builtin;          /* BUILTIN */
};

/* ---- Statements ---- */

/* A block is a list, given by its first statement; NULL is the empty one. A variable lives from its
 * DECLARE to the end of that block, or, in a loop's `init` and `head`, to the end of the loop. */
typedef enum hst_ir_stmt_kind {
    /* `variable`, set to `value` if there is one; else all zeros if `is_zeroed`; else unset. A list
     * in braces becomes a zeroed DECLARE and an ASSIGN for each item. */
    HST_IR_DECLARE,
    HST_IR_ASSIGN, /* `value`, then `target`, are evaluated. They have one scalar or struct type */
    /* HST_ADD, in the same order. `target` is a scalar, not HST_BOOL, in an array parameter (which
     * in a helper may stand for a caller's local array). Integers wrap. */
    HST_IR_ATOMIC_ADD,
    /* `callee` with `arguments`, one for each parameter and of its type. An array argument is a
     * place, whose extents CHECK statements have just compared with the parameter's: the first is
     * no less and the others are equal. A helper's arrays may overlap. `variable`, unless NULL, is
     * a temporary that this statement declares and sets to the result. */
    HST_IR_CALL,
    HST_IR_CHECK,    /* `check` fails unless `value`, an HST_BOOL, is true */
    HST_IR_EVALUATE, /* `value`, for its checks alone */
    HST_IR_BLOCK,    /* `body` */
    HST_IR_IF,       /* `value`, an HST_BOOL, chooses `body` or `otherwise` */
    /* init; for (;;) { head; if (!value) break; body; step; }
     * `value` is an HST_BOOL, and `head` holds the condition's effects, so is mostly empty.
     * With `body_first`, a do loop, the first round skips `head` and the test. CONTINUE goes on to
     * `step`. Only `body` has jumps. */
    HST_IR_LOOP,
    /* Runs from the case that has `value`, an integer, or else from the default if any, and falls
     * through the cases after it. Each case's body is a block of its own. */
    HST_IR_SWITCH,
    HST_IR_BREAK,    /* leaves the nearest LOOP or SWITCH; never a parallel loop */
    HST_IR_CONTINUE, /* of the nearest LOOP; where there is none it ends the nest's iteration */
    HST_IR_RETURN,   /* with `value` unless the helper is void; never in a stage */
} hst_ir_stmt_kind;

typedef struct hst_ir_case {
    bool is_default;
    hst_ir_value value; /* in the type of the switch's value */
    const hst_ir_stmt *body;
    const struct hst_ir_case *next;
} hst_ir_case;

struct hst_ir_stmt {
    hst_ir_stmt_kind kind;
    hst_ir_position position;
    const hst_ir_stmt *next;

    const hst_ir_variable *variable;
    const hst_ir_expr *target;
    const hst_ir_expr *value;
    const hst_ir_check *check;
    bool is_zeroed;

    const hst_ir_function *callee;
    const hst_ir_expr *const *arguments;

    const hst_ir_stmt *body;
    const hst_ir_stmt *otherwise;
    /* On a BLOCK that was the body of an inner loop of its nest's box: that loop's counter. Nothing
     * follows the block. What precedes it is the loop's prefix. */
    const hst_ir_variable *opens;
    const hst_ir_case *cases;

    const hst_ir_stmt *init;
    const hst_ir_stmt *head;
    const hst_ir_stmt *step;
    bool body_first;
    bool was_parallel; /* an HST_PARALLEL loop that does not fit its nest's box */
    /* A counted loop: `counter` is an integer local of at least 32 bits, `step` is one ASSIGN that
     * adds the constant `stride` (not 0, perhaps negative) to it in its own type, and neither
     * `head` nor `body` assigns it. NULL for any other loop. */
    const hst_ir_variable *counter;
    int64_t stride;
};

/* ---- Functions ---- */

/* for (counter = start; counter < limit; counter += step)
 * All three have the counter's integer type, and each is a CONSTANT or a LOAD of a uniform
 * variable, without checks. Once the prologue has passed, the step is positive and the counter
 * cannot overflow. The loop may be empty. */
typedef struct hst_ir_parallel {
    const hst_ir_variable *counter;
    const hst_ir_expr *start;
    const hst_ir_expr *limit;
    const hst_ir_expr *step;
    hst_ir_position position;
} hst_ir_parallel;

/* A box of independent iterations. Declarations between its loops have moved into `body`. An inner
 * HST_PARALLEL loop that does not fit a box, such as a triangular one, is a LOOP in `body`. */
typedef struct hst_ir_nest {
    int loop_count;
    hst_ir_parallel loops[HST_IR_MAX_LOOPS]; /* outermost first */
    const hst_ir_stmt *body;
} hst_ir_nest;

/* The parameters of an HST_MODEL. Its own follow, each an hst_real or an int. */
enum { HST_IR_STATE, HST_IR_NOISE, HST_IR_TIME, HST_IR_TIME_STEP, HST_IR_MODEL_PARAMETERS };

typedef enum hst_ir_function_kind {
    HST_IR_HELPER,
    HST_IR_STAGE,
} hst_ir_function_kind;

struct hst_ir_function {
    const char *name;
    int id; /* its place in program->functions */
    hst_ir_function_kind kind;
    hst_ir_position position;
    const hst_ir_type *result;

    /* The parameters come first. A stage's are scalars and arrays of scalars. */
    const hst_ir_variable *const *variables;
    int variable_count;
    int parameter_count;
    int64_t slot_count; /* of the interpreter's frame */

    /* A helper's statements, or a stage's prologue: its HST_REQUIREs, its scalar declarations and
     * the bounds of its parallel loops. A prologue touches no array parameter and runs once, before
     * the first nest. It may call helpers and read tables. */
    const hst_ir_stmt *body;

    const hst_ir_nest *nests;
    int nest_count;
    bool is_elementwise; /* from HST_ELEMENTWISE: (n, inputs..., out), so any one shape will do */

    /* An HST_MODEL is a helper, and a stage of the same name and parameters which has it here. That
     * stage calls it once, in a nest of one `path` and one `step`. */
    const hst_ir_function *step;
};

typedef struct hst_ir_program {
    const hst_ir_function *const *functions; /* each after those that it calls; stages in order */
    int function_count;
    const hst_ir_variable *const *tables;
    int table_count;
    const hst_ir_type *const *structs; /* each after those that it holds */
    int struct_count;
    const hst_ir_check *const *checks; /* the same source and options give the same numbers */
    int check_count;
    const hst_ir_file *const *files; /* the source, then all that it included */
    int file_count;
    int height; /* of the tallest statements, through calls, plus that of the tallest expression */
    struct hst_arena *arena;
} hst_ir_program;

/* The one type of each scalar. */
const hst_ir_type *hst_ir_scalar_type(hst_dtype dtype);

/* The size and alignment of a complete type of fixed size, as C lays it out. */
int64_t hst_type_bytes(const hst_ir_type *type);
int hst_type_alignment(const hst_ir_type *type);

/* Whether statements come before the nest's loop `loop`, within the loop around it. C runs them
 * even if `loop` is empty. */
bool hst_ir_has_prefix(const hst_ir_nest *nest, int loop);

/* The stage of that name, or NULL. */
const hst_ir_function *hst_ir_find_stage(const hst_ir_program *program, const char *name);

/* Static text: a word such as "index", and a failure such as "index out of range". */
const char *hst_ir_check_name(hst_ir_check_kind kind);
const char *hst_ir_check_failure(hst_ir_check_kind kind);

/* C's spelling of a unary or binary operator, such as "<<"; NULL for any other op. */
const char *hst_ir_op_spelling(hst_ir_op op);

#endif
