#include "prove/solver.h"

#include "base/clock.h"
#include "base/process.h"

#include <string.h>

/* Z3 counts its own work, so what it gives up on does not depend on the machine. The limits are
 * each about a second. */
enum { EASY_WORK = 3000000, HARD_WORK = 3000000, MAX_FAILURES = 3 };

#define MARK "hurstle-is-listening"

static const char preamble[] = "(set-option :produce-models true)\n(set-logic ALL)\n";

void hst_solver_start(hst_solver *solver, const char *name, double seconds)
{
    const char *slash = strrchr(name, '/');
    *solver = (hst_solver){.name = name,
                           .seconds = seconds,
                           .deadline = hst_clock_seconds() + seconds,
                           .is_cvc5 = strstr(slash ? slash : name, "cvc5") != NULL};
}

static void fail(hst_solver *solver, const char *how)
{
    hst_coprocess_close(&solver->coprocess);
    char excerpt[100] = "";
    for (size_t i = 0; i < solver->reply.size && i < sizeof excerpt - 1; i++) {
        char next = solver->reply.data[i];
        if (next == '\n')
            break;
        excerpt[i] = (char)(next >= ' ' && next <= '~' ? next : '?');
    }
    hst_format(solver->failure, sizeof solver->failure, "the solver %s %s%s%s", solver->name, how,
               excerpt[0] ? ": " : "", excerpt);
    solver->has_stopped = ++solver->failures >= MAX_FAILURES;
}

/* The reply without its last line, or NULL. No one query may take all the time. */
static const char *converse(hst_solver *solver, const char *const *parts)
{
    hst_bytes question = {0};
    static const char ending[] = "(echo \"" MARK "\")\n";
    bool has_room = true;
    for (; *parts; parts++)
        has_room = has_room && hst_bytes_append(&question, *parts, strlen(*parts));
    has_room = has_room && hst_bytes_append(&question, ending, sizeof ending - 1);
    double share = hst_clock_seconds() + solver->seconds / 5;
    hst_bytes_free(&solver->reply);
    hst_reply reply = HST_REPLY_NO_MEMORY;
    if (has_room)
        reply =
            hst_coprocess_ask(&solver->coprocess, question.data, MARK,
                              share < solver->deadline ? share : solver->deadline, &solver->reply);
    hst_bytes_free(&question);
    if (reply == HST_REPLY_OK) {
        char *end = strstr(solver->reply.data, MARK);
        end -= end > solver->reply.data && end[-1] == '"';
        *end = '\0';
        solver->reply.size = (size_t)(end - solver->reply.data);
        return solver->reply.data;
    }
    if (reply == HST_REPLY_BROKEN) {
        fail(solver, "crashed");
        return NULL;
    }
    hst_coprocess_close(&solver->coprocess);
    if (reply == HST_REPLY_NO_MEMORY) {
        solver->lacked_memory = solver->has_stopped = true;
        return NULL;
    }
    solver->was_slow = true;
    solver->has_stopped = hst_clock_seconds() >= solver->deadline;
    hst_format(solver->failure, sizeof solver->failure,
               "the solver %s ran out of time (the limit is %g s a stage)", solver->name,
               solver->seconds);
    return NULL;
}

static bool launch(hst_solver *solver)
{
    char path[HST_PATH_SIZE];
    if (!hst_program_find(solver->name, path)) {
        fail(solver, "was not found");
        return false;
    }
    /* The solver's own limit ends it should this process be killed. */
    char limit[64];
    double seconds = solver->seconds + 2;
    hst_format(limit, sizeof limit, solver->is_cvc5 ? "--tlimit=%.0f000" : "-T:%.0f", seconds);
    char *z3[] = {path, "-in", "-smt2", limit, NULL};
    char *cvc5[] = {path, "--lang=smt2", "--incremental", "--fp-exp", limit, NULL};
    if (hst_coprocess_open(&solver->coprocess, solver->is_cvc5 ? cvc5 : z3, NULL) != HST_OK) {
        fail(solver, "could not be run");
        return false;
    }
    /* A satisfiable test query catches a solver that answers "unsat" to everything. */
    static const char trial[] = "(push 1)\n(declare-const a Int)\n(assert (> a 1))\n(check-sat)\n"
                                "(assert (< a 2))\n(check-sat)\n(pop 1)\n(push 1)\n";
    const char *reply = converse(solver, (const char *[]){preamble, trial, NULL});
    solver->needs_reset = false;
    if (reply && strcmp(reply, "sat\nunsat\n") != 0)
        fail(solver, "gave a wrong reply");
    return solver->coprocess.process != 0;
}

hst_answer hst_solver_ask(hst_solver *solver, const char *query, bool is_hard)
{
    if (solver->has_stopped)
        return HST_ANSWER_NONE;
    hst_bytes_free(&solver->reply);
    if (!solver->coprocess.process && !launch(solver)) {
        solver->has_stopped = true;
        return HST_ANSWER_NONE;
    }
    char check[128] = "(check-sat)\n";
    if (!solver->is_cvc5)
        hst_format(check, sizeof check,
                   "(set-option :rlimit %d)\n(check-sat)\n(set-option :rlimit 0)\n",
                   is_hard ? HARD_WORK : EASY_WORK);
    bool resets = is_hard || solver->needs_reset;
    const char *parts[] = {resets ? "(reset)\n" : "(pop 1)\n",
                           resets ? preamble : "",
                           is_hard ? "" : "(push 1)\n",
                           query,
                           check,
                           NULL};
    solver->needs_reset = is_hard;
    solver->queries++;
    const char *reply = converse(solver, parts);
    if (!reply)
        return HST_ANSWER_NONE;
    if (strcmp(reply, "unsat\n") == 0)
        return HST_ANSWER_UNSAT;
    if (strcmp(reply, "sat\n") == 0)
        return HST_ANSWER_SAT;
    solver->needs_reset = true;
    if (strcmp(reply, "unknown\n") == 0)
        hst_format(solver->failure, sizeof solver->failure, "the solver %s could not decide it",
                   solver->name);
    else
        fail(solver, "gave a wrong reply");
    return HST_ANSWER_NONE;
}

const char *hst_solver_values(hst_solver *solver, const char *expressions)
{
    if (!solver->coprocess.process)
        return NULL;
    return converse(solver, (const char *[]){"(get-value (", expressions, "))\n", NULL});
}

void hst_solver_finish(hst_solver *solver)
{
    hst_coprocess_close(&solver->coprocess);
    hst_bytes_free(&solver->reply);
}
