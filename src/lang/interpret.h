/* Running the IR sequentially, with every check. All calls are thread-safe. */
#ifndef HST_LANG_INTERPRET_H
#define HST_LANG_INTERPRET_H

#include "lang/ir.h"

typedef struct hst_ir_element {
    int64_t offset; /* in elements, from the array's first */
    hst_ir_value value;
} hst_ir_element;

/* What one parameter of a stage is given. */
typedef struct hst_ir_argument {
    hst_ir_value scalar;
    /* An array: dense host memory of the extents that hst_ir_launch_evaluate gives. Where that is
     * NULL the array is sparse and may be of any size: it starts as `elements`, and as `scalar`
     * everywhere else, and what is written to it is dropped after the run. */
    void *data;
    const hst_ir_element *elements;
    size_t element_count;
} hst_ir_argument;

typedef struct hst_ir_iteration {
    int nest; /* -1 for the extents and the prologue */
    hst_ir_value counters[HST_IR_MAX_LOOPS];
} hst_ir_iteration;

typedef enum hst_ir_verdict {
    HST_IR_FINISHED,
    HST_IR_BAD_EXTENT,   /* not positive, or the array would have 2^63 bytes or more */
    HST_IR_CHECK_FAILED, /* if check->is_assumed, the launch is at fault and not the stage */
    HST_IR_RACE,
    HST_IR_OUT_OF_STEPS,
} hst_ir_verdict;

typedef enum hst_ir_access { HST_IR_READS, HST_IR_WRITES, HST_IR_ADDS } hst_ir_access;

/* How a run ended. It stops at the first fault. */
typedef struct hst_ir_outcome {
    hst_ir_verdict verdict;
    hst_ir_position position;
    hst_ir_iteration iteration;
    int64_t steps;

    /* CHECK_FAILED. The operands are those of the operation; for an index, it and the extent; for
     * a CHECK statement, none. BAD_EXTENT has the extent as its operand. */
    const hst_ir_check *check;
    int operand_count;
    hst_ir_value operands[2];
    hst_dtype operand_types[2];

    /* BAD_EXTENT: the stage's parameter. RACE: that, the element, and the two accesses, of which
     * the other came first. */
    const hst_ir_variable *array;
    int64_t indices[HST_MAX_RANK];
    hst_ir_access access;
    hst_ir_access other_access;
    hst_ir_position other_position;
    hst_ir_iteration other_iteration;
} hst_ir_outcome;

typedef struct hst_ir_run_options {
    /* Statements and rounds of loops; 0 for no limit. */
    int64_t step_limit;
    /* Two iterations of a nest race if they touch one element, unless both read or both add. */
    bool find_races;
    /* Fail HST_IR_CHECK_UNSET. Otherwise unset locals are zero, as in emitted code. */
    bool find_unset;
    /* If there are any, only these iterations run after the prologue, in this order. One that its
     * nest does not have is HST_INVALID. */
    const hst_ir_iteration *only;
    size_t only_count;
} hst_ir_run_options;

/* Runs a stage, with an argument for each parameter. `options` may be NULL. A fault of the stage is
 * HST_OK with a verdict. */
hst_status hst_ir_run(const hst_ir_function *stage, const hst_ir_argument *arguments,
                      const hst_ir_run_options *options, hst_ir_outcome *outcome, hst_error *error);

/* The host's part of a launch: the extents, then the prologue. No array is touched.
 *
 * `values` has stage->variable_count items, by variable id. The caller sets the scalar parameters,
 * and the call adds the other uniform scalars. `shapes`, unless NULL, has a row for each parameter,
 * and the arrays' rows are filled in. `step_limit` is as above. */
hst_status hst_ir_launch_evaluate(const hst_ir_function *stage, hst_ir_value *values,
                                  int64_t (*shapes)[HST_MAX_RANK], int64_t step_limit,
                                  hst_ir_outcome *outcome, hst_error *error);

/* Evaluates an extent or a parallel loop's bound over such `values`, reading only those that it
 * names. False if a check fails, which `outcome`, unless NULL, then describes. */
bool hst_ir_evaluate(const hst_ir_expr *expr, const hst_ir_value *values, hst_ir_value *result,
                     hst_ir_outcome *outcome);

/* How many iterations a parallel loop has, given the `values` of a launch that passed. */
uint64_t hst_ir_parallel_count(const hst_ir_parallel *loop, const hst_ir_value *values);

/* A message for any verdict but HST_IR_FINISHED, with the position, the values, the iteration or
 * both iterations, and the line with a caret. */
void hst_ir_outcome_describe(const hst_ir_function *stage, const hst_ir_outcome *outcome,
                             char *text, size_t size);

#endif
