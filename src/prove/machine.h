/* The state of symbolic execution, which the files that make a trace share. */
#ifndef HST_PROVE_MACHINE_H
#define HST_PROVE_MACHINE_H

#include "prove/arithmetic.h"
#include "prove/memory.h"
#include "prove/trace.h"

/* A variable's value and whether it has been set: scalars for a scalar, else memories. Both are
 * NULL where it is out of scope. */
typedef struct hst_cell {
    hst_term *value;
    hst_term *is_set;
} hst_cell;

/* The variables of all running functions, on all the paths that reach one place. */
typedef struct hst_state {
    hst_term *path;
    hst_cell *cells;
    size_t count;
} hst_state;

/* A part of a variable. `type` is the part's own, which a helper may declare less exactly. */
typedef struct hst_location {
    const hst_ir_variable *root;
    size_t cell;
    const hst_ir_type *type;
    hst_term *index; /* see prove/memory.h; in a local or a table it counts scalars */
} hst_location;

typedef struct hst_frame {
    size_t first_cell;
    size_t result_cell;
    hst_location *arrays; /* what a helper's array parameters stand for; NULL in a stage */
} hst_frame;

typedef struct hst_machine {
    hst_trace *trace;
    hst_terms *terms;
    bool is_race_free;
    int nest;
    int64_t steps;
    int checks_off; /* while above 0, checks are neither obligations nor facts */

    hst_state state;
    hst_frame frame;
    hst_state *after_break;
    hst_state *after_continue;
    hst_state *after_return;
    hst_term_list compared; /* the integers in comparisons so far, for guessing invariants */
} hst_machine;

/* machine.c */
hst_state hst_state_copy(hst_machine *machine, const hst_state *state, size_t count);
hst_state hst_state_unreached(hst_machine *machine);
/* The two are on paths that exclude each other. */
void hst_state_merge(hst_machine *machine, hst_state *into, const hst_state *from);
hst_trace_point hst_machine_point(const hst_machine *machine);
void hst_machine_assume(hst_machine *machine, hst_fact_kind kind, hst_term *condition);
void hst_machine_define(hst_machine *machine, hst_term *subject, hst_term *condition);
/* `check` may be NULL. */
void hst_machine_check(hst_machine *machine, const hst_ir_check *check, hst_term *condition);
/* Stops using the facts from `first` on to discharge checks. */
void hst_machine_forget(hst_machine *machine, size_t first);

/* location.c. The value of a struct is a memory. */
hst_location hst_location_of(hst_machine *machine, const hst_ir_variable *variable);
hst_location hst_location_find(hst_machine *machine, const hst_ir_expr *place);
bool hst_location_is_argument(const hst_location *location);
hst_term *hst_location_load(hst_machine *machine, const hst_ir_expr *load);
void hst_location_store(hst_machine *machine, const hst_ir_expr *target, hst_term *value);
void hst_location_add(hst_machine *machine, const hst_ir_expr *target);

/* expression.c */
hst_term *hst_machine_evaluate(hst_machine *machine, const hst_ir_expr *expr);

/* library.c */
hst_term *hst_machine_builtin(hst_machine *machine, const hst_ir_expr *call, hst_term **operands);

/* statement.c */
void hst_machine_run(hst_machine *machine, const hst_ir_stmt *block);
/* Goes on where `condition` holds, and gives the state where it does not. */
hst_state hst_machine_branch(hst_machine *machine, hst_term *condition);

/* trace.c. From here on the nest's loop with that counter is known not to be empty. */
void hst_machine_open_loop(hst_machine *machine, const hst_ir_variable *counter);

/* loop.c */
void hst_machine_loop(hst_machine *machine, const hst_ir_stmt *loop);

/* invariant.c. The machine has just run a round that began at `head`, and that made the terms from
 * `first_term` on and the comparisons from `first_compared` on. */
void hst_invariants_guess(hst_machine *machine, hst_trace_loop *loop, const hst_state *entry,
                          const hst_state *head, int first_term, size_t first_compared);

#endif
