/* The interpreter's state, and how its files call each other. A function that returns false has
 * stopped the run, and said why in the outcome or the status. */
#ifndef HST_LANG_RUN_MACHINE_H
#define HST_LANG_RUN_MACHINE_H

#include "lang/interpret.h"

/* A scalar of a frame. For an array parameter, where its first element is. */
typedef struct hst_cell {
    hst_ir_value value;
    const hst_ir_variable *root;
    bool is_set;
} hst_cell;

typedef struct hst_place {
    const hst_ir_variable *root; /* a table or a stage's array; NULL for the stack */
    int64_t offset;
} hst_place;

typedef struct hst_interpreter {
    const hst_ir_function *stage;
    const hst_ir_argument *arguments;
    hst_ir_run_options options;
    hst_ir_outcome *outcome;
    bool is_out_of_memory;

    const hst_ir_value *given; /* if not NULL, the variables, and there is no stack */
    hst_cell *stack;
    int64_t capacity;
    int64_t frame;
    int64_t top;
    int64_t result; /* the cell that a RETURN writes to, or -1 */

    const hst_ir_variable *empty_loop;  /* the counter of the nest's first empty loop, or NULL */
    uint64_t serial;                    /* of the iteration in its nest, from 1; 0 outside any */
    struct hst_element_record *records; /* a hash table of the elements that were touched */
    size_t record_count;
    size_t record_capacity;
} hst_interpreter;

/* ---- evaluate.c ---- */

bool hst_interpreter_evaluate(hst_interpreter *machine, const hst_ir_expr *expr,
                              hst_ir_value *result);
bool hst_interpreter_locate(hst_interpreter *machine, const hst_ir_expr *expr, hst_place *place);
/* Scalar `slot` of what the LOAD, whose place has been located, reads. */
bool hst_interpreter_load(hst_interpreter *machine, const hst_ir_expr *load, hst_place place,
                          int64_t slot, hst_ir_value *result);
bool hst_interpreter_fail(hst_interpreter *machine, const hst_ir_check *check);

/* ---- execute.c ---- */

typedef enum hst_flow {
    HST_FLOW_ON,
    HST_FLOW_BREAK,
    HST_FLOW_CONTINUE,
    HST_FLOW_RETURN,
    HST_FLOW_STOP,
} hst_flow;

hst_flow hst_interpreter_execute(hst_interpreter *machine, const hst_ir_stmt *block);
bool hst_interpreter_step(hst_interpreter *machine, hst_ir_position position);
/* Makes room for the function's frame at `top`, and moves that past it. */
bool hst_interpreter_push(hst_interpreter *machine, const hst_ir_function *function);

/* ---- elements.c ---- */

/* Reads an element of a stage's array into `value`, or writes or adds `value` to it. */
bool hst_interpreter_touch(hst_interpreter *machine, const hst_ir_expr *expr, hst_place place,
                           hst_ir_access access, hst_ir_value *value);
/* Floats are added, and integers wrap. */
hst_ir_value hst_interpreter_add(hst_dtype dtype, hst_ir_value a, hst_ir_value b);

/* ---- launch.c ---- */

/* Completes the outcome of a race from the element and the other iteration's serial number. */
void hst_interpreter_explain_race(hst_interpreter *machine, hst_place place, uint64_t other);

#endif
