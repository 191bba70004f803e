#include "trial.h"

#include "base/file.h"
#include "device/backend.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 300, MAX_DESCRIPTORS = 64 };

/* In memory that a child shares. */
static struct {
    char complaint[2 * HST_MESSAGE_SIZE];
    bool step_failed;
    census counted;
} * outcome;

static fault plan;
static const census *expected; /* NULL while the census is taken */
static bool has_results;
static int steps;
static long downloads_before;
static long stranded; /* the driver's objects that earlier trials of this process could not free */

__attribute__((format(printf, 1, 2))) static void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!outcome->complaint[0])
        vsnprintf(outcome->complaint, sizeof outcome->complaint, format, arguments);
    va_end(arguments);
}

static bool names_cause(const hst_error *error)
{
    const char *message = error->message;
    if (plan.kind == FAULT_DRIVER)
        return (error->status == HST_DEVICE_FAULT || error->status == HST_OUT_OF_MEMORY) &&
               strstr(message, " failed with ");
    if (plan.kind == FAULT_DISK)
        return error->status == HST_IO_ERROR && strstr(message, "No space left on device");
    return error->status == HST_OUT_OF_MEMORY &&
           strstr(message, plan.kind == FAULT_THREAD ? "thread" : "memory");
}

static void check_results(hst_hash results, const hst_digest *usual, const char *when)
{
    hst_digest found = hst_hash_finish(&results);
    if (has_results && memcmp(&found, usual, sizeof found) != 0)
        complain("the results are not the usual ones by %s", when);
}

/* This finds a step that hides a failure, even if a later one reports the fault. */
static void follow_trail(const job_run *run, const char *step)
{
    hst_hash results = run->results;
    if (steps >= TRIAL_MAX_STEPS)
        complain("the job has too many steps");
    else if (expected)
        check_results(results, &expected->trail[steps], step);
    else
        outcome->counted.trail[steps] = hst_hash_finish(&results);
}

static bool judge_step(job_run *run, hst_status status, const char *step)
{
    long downloads = downloads_before;
    downloads_before = downloads_in_flight();
    follow_trail(run, step);
    steps += status == HST_OK;
    if (status == HST_OK)
        return false;
    bool is_first = !outcome->step_failed;
    outcome->step_failed = true;
    if (!fault_struck() || !is_first || run->error.status != status || !names_cause(&run->error))
        complain("%s gave %s%s: %s", step, hst_status_name(status), is_first ? "" : " again",
                 run->error.message);
    if (downloads_before > downloads)
        complain("%s failed, and left the device writing to host memory", step);
    if (plan.lasts || !is_first)
        return false;
    run->error = (hst_error){0};
    return true;
}

/* OpenCL forgets its finished downloads at the next one, and a default stream keeps its fence. */
static holdings count_holdings(hst_device *device)
{
    hst_buffer *buffer = NULL;
    if (hst_memory_trim(device, NULL) || hst_buffer_create(device, 1, NULL, &buffer, NULL) ||
        hst_buffer_read(buffer, 0, &(char){0}, 1, NULL, NULL))
        complain("the device no longer works");
    hst_buffer_free(buffer);
    hst_memory_trim(device, NULL);
    /* A lack of host memory empties the CPU's cache too. */
    hst_device *cpu = NULL;
    if (hst_device_open("cpu", &cpu, NULL) == HST_OK)
        hst_memory_trim(cpu, NULL);
    long objects = held_driver_objects() - stranded - (device->default_stream.fence != NULL);
    holdings held = {held_allocations(), objects, held_threads(), 0};
    for (int descriptor = 0; descriptor < MAX_DESCRIPTORS; descriptor++)
        held.descriptors += fcntl(descriptor, F_GETFD) >= 0;
    return held;
}

static void compare_count(const char *what, long count, long usual)
{
    if (count != usual)
        complain("%ld %s are held, not %ld", count, what, usual);
}

static void check_holdings(holdings held, holdings usual)
{
    /* Without its context, an object can be neither handed over nor given back. */
    if (fault_struck() && strncmp(fault_struck(), "cuCtx", 5) == 0) {
        stranded += held.driver_objects - usual.driver_objects;
        held.driver_objects = usual.driver_objects;
    }
    compare_count("allocations", held.allocations, usual.allocations);
    compare_count("objects of the driver", held.driver_objects, usual.driver_objects);
    compare_count("threads", held.threads, usual.threads);
    compare_count("descriptors", held.descriptors, usual.descriptors);
    if (waitpid(-1, NULL, WNOHANG) >= 0)
        complain("a child process is left");
    if (setting_litter())
        complain("%s is left", setting_litter());
}

static bool does_without_fault(const job *what, job_run *run)
{
    run->repeats = NULL;
    if (job_do(what, run) == HST_OK)
        return true;
    complain("afterwards the job fails: %s", run->error.message);
    return false;
}

static void take_census(job_run *run)
{
    census *counted = &outcome->counted;
    counted->results = hst_hash_finish(&run->results);
    counted->held = count_holdings(run->device);
    counted->points = fault_points();
    if (counted->points >= FAULT_MAX_SITES)
        complain("the job has too many points");
    for (long point = 1; point <= counted->points && point < FAULT_MAX_SITES; point++)
        counted->sites[point] = fault_site(point);
}

static void perform(const setting *where, const job *what)
{
    job_run run = {where->device_name, .repeats = judge_step};
    if (what->is_cold)
        hst_cache_clear(NULL);
    steps = 0;
    downloads_before = downloads_in_flight();
    fault_arm(plan);
    hst_status status = job_do(what, &run);
    fault_disarm();
    if (status != HST_OK && !(plan.lasts && outcome->step_failed))
        complain("the job gave %s: %s", hst_status_name(status), run.error.message);
    if (status != HST_OK && !does_without_fault(what, &run))
        return;
    if (!expected) {
        take_census(&run);
        return;
    }
    check_results(run.results, &expected->results, "the end");
    check_holdings(count_holdings(run.device), expected->held);
}

static void perform_in_child(const setting *where, const job *what)
{
    pid_t child = fork();
    if (child == 0) {
        /* cmocka's handlers would carry on with the next test. */
        for (int number = 1; number < SIGRTMIN; number++)
            signal(number, SIG_DFL);
        alarm(HANG_SECONDS);
        perform(where, what);
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        complain("the process ended with the wait status %d%s", status,
                 status == SIGALRM ? ", as it hung" : "");
}

const char *trial_run(const setting *where, const job *what, fault chosen, const census *usual)
{
    if (!outcome)
        outcome =
            mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    outcome->complaint[0] = '\0';
    outcome->step_failed = false;
    plan = chosen;
    expected = usual;
    has_results = !where->is_stand_in;
    if (where->is_cpu || where->is_stand_in)
        perform_in_child(where, what);
    else
        perform(where, what);
    return outcome->complaint[0] ? outcome->complaint : NULL;
}

const char *trial_count(const setting *where, const job *what, fault_kind kind, census *usual)
{
    const char *complaint = trial_run(where, what, (fault){.kind = kind}, NULL);
    *usual = outcome->counted;
    return complaint;
}

bool trial_step_failed(void)
{
    return outcome->step_failed;
}
