/* What symbolic execution makes of a stage: facts and obligations in the order of one iteration.
 *
 * A path is the condition under which execution reaches a place. A loop that is not unrolled is
 * run once, from unknown values of what it changes; they stand for the round in question or, after
 * the loop, for its last. */
#ifndef HST_PROVE_TRACE_H
#define HST_PROVE_TRACE_H

#include "lang/interpret.h"
#include "prove/term.h"

/* A place in the execution. It may assume the prologue's facts and its own nest's, up to itself. */
typedef struct hst_trace_point {
    int nest; /* -1 for the prologue */
    size_t facts;
    hst_term *path;
} hst_trace_point;

typedef enum hst_fact_kind {
    HST_FACT_LAUNCH,     /* an extent or an HST_REQUIRE */
    HST_FACT_COUNTER,    /* what a parallel counter can be */
    HST_FACT_CHECK,      /* the obligation `index` passed */
    HST_FACT_INVARIANT,  /* the invariants that remain of the loop `index` */
    HST_FACT_DEFINITION, /* all that is known of the variable `subject` */
} hst_fact_kind;

/* path implies condition. */
typedef struct hst_fact {
    hst_fact_kind kind;
    hst_term *path;
    hst_term *condition;
    size_t index;
    hst_term *subject;
} hst_fact;

/* One time that a check is reached, where folding did not decide it. */
typedef struct hst_trace_obligation {
    const hst_ir_check *check;
    hst_trace_point point;
    hst_term *condition;
    bool is_proved;
} hst_trace_obligation;

/* A guess, over a round's first values, the values on entry and those for the next round. */
typedef struct hst_invariant {
    hst_term *at_head;
    hst_term *at_entry;
    hst_term *at_next;
    bool is_dropped;
} hst_invariant;

typedef struct hst_trace_loop {
    hst_trace_point entry;
    hst_trace_point next;
    HST_LIST(hst_invariant) invariants;
} hst_trace_loop;

/* Of an element of an output. */
typedef struct hst_trace_access {
    const hst_ir_variable *array;
    hst_ir_access kind;
    hst_ir_position position;
    hst_trace_point point;
    hst_term *index;
} hst_trace_access;

typedef struct hst_trace_nest {
    int first_term; /* variables from this id on belong to one iteration */
    size_t first_fact;
    size_t end_fact;
    hst_term *counters[HST_IR_MAX_LOOPS];
    bool reads_outputs;
} hst_trace_nest;

typedef struct hst_trace {
    const hst_ir_function *stage;
    hst_terms terms;
    hst_term **parameters; /* the scalars' variables, by id */
    hst_trace_nest *nests;
    size_t prologue_facts;
    HST_LIST(hst_fact) facts;
    HST_LIST(hst_trace_obligation) obligations;
    HST_LIST(hst_trace_loop) loops;
    HST_LIST(hst_trace_access) accesses;
} hst_trace;

/* Unless the stage is known to be race-free, each load from an output is a new unknown. */
hst_trace *hst_trace_stage(hst_region *region, const hst_ir_function *stage, bool is_race_free);

#endif
