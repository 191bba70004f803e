/* Does each job with each of its calls failing in turn: test_each_fault DEVICE [every|sites] [JOB]
 *
 * Most of a long job's points are the same few lines of code over again. So unless it is told to
 * take every one, this takes only the first point that each chain of callers reaches. */
#include "support/check.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_POINTS = 40, MANY_POINTS = 500, SITE_SLOTS = 1 << 16, MAX_JOBS = 64 };

static setting where;
static bool takes_every_point;

static bool is_new(uint64_t site)
{
    static uint64_t seen[SITE_SLOTS];
    size_t slot = site >> 48;
    while (seen[slot] && seen[slot] != site)
        slot = (slot + 1) % SITE_SLOTS;
    bool was_seen = seen[slot] == site;
    seen[slot] = site;
    return !was_seen;
}

/* A cold job runs a compiler or a solver in each trial, which is ten times as slow. */
static bool is_taken(const job *what, fault plan, const census *usual, bool is_new_site)
{
    if (plan.kind == FAULT_PIECE && what->is_cold)
        return takes_every_point && is_new_site;
    if (takes_every_point || plan.kind == FAULT_DISK)
        return true;
    if (what->is_cold || plan.kind == FAULT_PIECE ||
        (plan.kind == FAULT_MEMORY && usual->points > MANY_POINTS))
        return is_new_site && !plan.lasts;
    return is_new_site || usual->points <= FEW_POINTS;
}

/* Gives the number of trials in which a step failed. */
static long sweep(const job *what, fault_kind kind)
{
    static census usual;
    const char *complaint = trial_count(&where, what, kind, &usual);
    if (complaint)
        fail_msg("with no fault: %s", complaint);
    long trials = 0;
    long failed = 0;
    for (long point = 1; point <= usual.points; point++) {
        bool is_new_site = is_new(usual.sites[point]);
        for (int lasts = 0; lasts <= 1; lasts++) {
            fault plan = {kind, point, lasts};
            if (!is_taken(what, plan, &usual, is_new_site))
                continue;
            complaint = trial_run(&where, what, plan, &usual);
            if (complaint)
                fail_msg("%s fault %s point %ld: %s", fault_names[kind], lasts ? "from" : "at",
                         point, complaint);
            trials++;
            failed += trial_step_failed();
        }
    }
    if (trials > 0)
        print_message("%s: %ld points, %ld trials, %ld with an error\n", fault_names[kind],
                      usual.points, trials, failed);
    return failed;
}

static void survives_each_fault(void **state)
{
    const job *what = *state;
    /* This fills the caches, so that every later run takes the same road. */
    static census unused;
    trial_count(&where, what, FAULT_KILL, &unused);
    long failed = sweep(what, FAULT_MEMORY) + sweep(what, FAULT_THREAD);
    failed += sweep(what, where.is_cpu ? FAULT_PIECE : FAULT_DRIVER);
    if (what->is_cold)
        failed += sweep(what, FAULT_DISK);
    assert_true(failed > 0);
}

int main(int argc, char **argv)
{
    where = setting_enter(argc > 1 ? argv[1] : "cpu");
    takes_every_point = argc > 2 && strcmp(argv[2], "every") == 0;
    struct CMUnitTest tests[MAX_JOBS];
    size_t count = 0;
    for (const job *what = jobs; what < jobs + job_count && count < MAX_JOBS; what++)
        if ((where.is_cpu || !what->is_host_only) && (argc <= 3 || strstr(argv[3], what->name)))
            tests[count++] =
                (struct CMUnitTest){what->name, survives_each_fault, .initial_state = (void *)what};
    return count > 0 ? _cmocka_run_group_tests("jobs", tests, count, NULL, NULL) : EXIT_FAILURE;
}
