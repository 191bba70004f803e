/* A trial finds each thing that it is meant to. The jobs here are wrong on purpose. */
#include "base/error.h"
#include "support/check.h"
#include "trial.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static setting where;
static void *volatile memory;

static bool has_memory(void)
{
    memory = malloc(1);
    bool has = memory != NULL;
    free(memory);
    return has;
}

static hst_status allocate(hst_status status, const char *message, hst_error *error)
{
    return has_memory() ? HST_OK : HST_FAIL(error, status, "%s", message);
}

static hst_status is_sound(job_run *run)
{
    STEP(allocate(HST_OUT_OF_MEMORY, "no memory", &run->error));
    return HST_OK;
}

static hst_status gives_another_status(job_run *run)
{
    STEP(allocate(HST_INVALID, "no memory", &run->error));
    return HST_OK;
}

static hst_status names_no_cause(job_run *run)
{
    STEP(allocate(HST_OUT_OF_MEMORY, "it failed", &run->error));
    return HST_OK;
}

static hst_status hides_the_failure(job_run *run)
{
    job_keep(run, &(bool){has_memory()}, sizeof(bool));
    return HST_OK;
}

static hst_status stays_broken(job_run *run)
{
    static bool is_broken;
    is_broken |= !has_memory();
    STEP(is_broken ? HST_FAIL_MEMORY(&run->error, "a job") : HST_OK);
    return HST_OK;
}

static hst_status leaks_memory(job_run *run)
{
    (void)run;
    if (!has_memory())
        memory = malloc(1);
    return HST_OK;
}

static hst_status leaks_a_descriptor(job_run *run)
{
    (void)run;
    return has_memory() || dup(STDERR_FILENO) >= 0 ? HST_OK : HST_IO_ERROR;
}

static hst_status leaves_a_file(job_run *run)
{
    (void)run;
    return has_memory() || close(creat("cache/part", 0600)) == 0 ? HST_OK : HST_IO_ERROR;
}

static hst_status crashes(job_run *run)
{
    (void)run;
    if (!has_memory())
        abort();
    return HST_OK;
}

static void assert_complaint(hst_status (*work)(job_run *run), const char *words)
{
    static census usual;
    const job what = {.work = work};
    assert_null(trial_count(&where, &what, FAULT_MEMORY, &usual));
    const char *complaint =
        trial_run(&where, &what, (fault){FAULT_MEMORY, usual.points, false}, &usual);
    if (!complaint != !words || (words && !strstr(complaint, words)))
        fail_msg("expected '%s', got '%s'", words ? words : "", complaint ? complaint : "");
}

static void each_wrong_is_found(void **state)
{
    (void)state;
    assert_complaint(is_sound, NULL);
    assert_true(trial_step_failed());
    assert_complaint(gives_another_status, "gave invalid");
    assert_complaint(names_no_cause, "it failed");
    assert_complaint(hides_the_failure, "not the usual ones");
    assert_complaint(stays_broken, "again");
    assert_complaint(leaks_memory, "allocations are held");
    assert_complaint(leaks_a_descriptor, "descriptors are held");
    assert_complaint(crashes, "the process ended");
    assert_complaint(leaves_a_file, "cache/part is left");
}

int main(void)
{
    where = setting_enter("cpu");
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_wrong_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
