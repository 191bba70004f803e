/* A call, as the files of this folder see it. */
#ifndef HST_STAGE_CALL_H
#define HST_STAGE_CALL_H

#include "stage/program.h"

#include <hurstle/stream.h>

/* One for each parameter. */
typedef struct hst_slot {
    bool is_bound;
    bool is_discarded;
    hst_ir_value scalar;
    hst_array array;

    bool is_known;       /* a scalar that is bound, or has been inferred */
    bool is_written;     /* an output that the planned launch sets wholly, before it reads any */
    hst_array working;   /* what the kernels of a launch are given */
    hst_buffer *scratch; /* its memory, during a launch that has to allocate it */
    hst_array output;    /* of the latest launch */
    hst_buffer *owned;   /* its memory, if that is the call's */
} hst_slot;

/* One for each nest. */
typedef struct hst_nest_plan {
    hst_kernel *kernel; /* NULL if there is nothing to run */
    hst_kernel *packed; /* NULL unless the shapes allow it; the arrays must too */
    int loop_count;     /* that it runs: those outside the first that is empty */
    bool is_checked;
} hst_nest_plan;

struct hst_call {
    const hst_stage *stage;
    hst_slot *slots;

    /* What hst_call_resolve found. It is kept, with the plans, while the scalars stay the same. */
    hst_ir_value *values;            /* by variable id */
    int64_t (*shapes)[HST_MAX_RANK]; /* by parameter */
    hst_ir_value *scalars;           /* by parameter: those that gave all this */
    bool is_evaluated;
    bool is_planned;
    hst_nest_plan *plans;

    /* The latest launch's stream, which is retained, and a mark after it. An event would be timed,
     * which holds up the next kernel. */
    hst_stream *stream;
    void *done;
    unsigned generation; /* of fork */
    bool is_pending;     /* nobody has waited for it */
    hst_buffer *fault;
    bool is_fault_clear;
    uint32_t steps; /* nests with checks that were queued since the last wait */
};

/* The parameter of that name, which must be an array or else a scalar. */
hst_status hst_call_find(const hst_call *call, const char *name, bool is_array, int *id,
                         hst_error *error);

/* Infers the scalars that are not bound, checks the launch conditions and the bound arrays' shapes,
 * and sets `values` and `shapes`. */
hst_status hst_call_resolve(hst_call *call, hst_error *error);

/* After that, a contiguous view of an array parameter, with no memory. */
hst_array hst_call_layout(const hst_call *call, int id);

/* Whether every element of an output is set before any is read. It is conservative. */
bool hst_stage_writes_all(const hst_ir_function *stage, int id, const hst_ir_value *values,
                          const int64_t *shape);

/* Whether the nest has a packed kernel on this device that takes its counts of iterations. */
bool hst_nest_can_pack(const hst_call *call, int nest);

/* Queues a planned nest on a resolved stream, over the slots' working views. */
hst_status hst_nest_launch(hst_call *call, int nest, hst_stream *stream, hst_error *error);

#endif
