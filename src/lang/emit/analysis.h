/* Static analysis of each nest. The emitters and the launcher both read it, so they agree on a
 * kernel's arguments and on the iterations that a thread runs. */
#ifndef HST_LANG_EMIT_ANALYSIS_H
#define HST_LANG_EMIT_ANALYSIS_H

#include "lang/ir.h"

enum {
    HST_PACK = 8,
    /* An iteration with more local scalars than this gets a GPU thread to itself. */
    HST_FEW_LOCAL_SLOTS = 256,
};

/* Properties of a piece of code, including the helpers that it calls. */
typedef struct hst_traits {
    bool has_checks;                   /* that are kept */
    bool has_long_loop;                /* one that cannot be unrolled */
    int64_t weight;                    /* operations, with the other loops unrolled; it saturates */
    int64_t stored_bytes;              /* in array parameters, counted likewise */
    int64_t local_slots;               /* scalars in arrays and structs, once for each call */
    const hst_ir_position *double_use; /* the first, or NULL */
    const hst_ir_position *float_use;  /* likewise */
} hst_traits;

typedef struct hst_nest_analysis {
    hst_traits traits;
    /* By variable id. The nest's kernels take the arrays and the uniform scalars that it uses. */
    bool *uses;
    int span;          /* iterations that one thread of a GPU runs */
    int packed_rows;   /* of HST_PACK iterations that it runs in the packed kernel; 0 for none */
    bool needs_checks; /* one depends on the data, so no launch can prove it by ranges */
    bool is_guarded;   /* its stage has checks, so it must be skipped after one that fails */
    bool has_checked_prefix[HST_IR_MAX_LOOPS]; /* a check is kept before that loop begins */
} hst_nest_analysis;

/* One for each function; a helper's is empty. */
typedef struct hst_stage_analysis {
    const bool *kept;    /* by check id. A helper's check may be proved for one stage alone */
    hst_traits *helpers; /* by function id, for those that it calls */
    hst_nest_analysis *nests;
} hst_stage_analysis;

typedef struct hst_analysis {
    const hst_ir_program *program;
    hst_stage_analysis *stages;  /* by function id */
    const hst_ir_expr **checked; /* by check id: the kept check's expression, or NULL */
    bool has_table_buffer; /* on OpenCL, kernels read the tables from a buffer: see tables.h */
} hst_analysis;

/* `kept` has a row for each stage in turn, by check id, and is borrowed. This is its size. */
size_t hst_kept_size(const hst_ir_program *program);

/* The caller frees the analysis, also after a failure. */
hst_status hst_analysis_create(const hst_ir_program *program, const bool *kept,
                               hst_analysis *analysis, hst_error *error);
void hst_analysis_free(hst_analysis *analysis);

/* Whether emitted code tests the check, which may be NULL. */
bool hst_keeps_check(const hst_stage_analysis *stage, const hst_ir_check *check);

/* The trip count of a loop that is worth unrolling, else 0. */
int hst_loop_rounds(const hst_ir_stmt *loop);

/* False only if the loop must end, or else fail a check. */
bool hst_loop_may_be_endless(const hst_ir_stmt *loop);

/* For a counted loop that runs `for (counter = *start; counter < *limit; ...)`, or up to and with
 * the limit if `is_inclusive`. */
bool hst_loop_bounds(const hst_ir_stmt *loop, const hst_ir_expr **start, const hst_ir_expr **limit,
                     bool *is_inclusive);

/* An array that is added to or given to a helper counts as read. */
bool hst_block_reads(const hst_ir_stmt *block, const hst_ir_variable *array);

/* packing.c. The extent of a row is the limit of the nest's innermost loop. */
int hst_packed_rows(const hst_ir_function *stage, const hst_ir_nest *nest,
                    const hst_nest_analysis *analysis);
bool hst_is_row_extent(const hst_ir_nest *nest, const hst_ir_expr *extent);

/* The variable, if `expr` is a plain load of one; else NULL. */
const hst_ir_variable *hst_loaded_variable(const hst_ir_expr *expr);

static inline bool hst_is_array_parameter(const hst_ir_variable *variable)
{
    return variable->storage == HST_IR_PARAMETER && variable->type->kind == HST_IR_ARRAY;
}

#endif
