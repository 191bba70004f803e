/* A CPU stream is a queue of tasks with a thread of its own. The default stream has no queue, and
 * runs each task in its caller. A mark is a task that signals. */
#include "base/clock.h"
#include "base/error.h"
#include "device/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

typedef struct entry {
    struct entry *next;
    hst_status (*run)(void *context, hst_error *error);
    void (*release)(void *context);
    void *context;
} entry;

typedef struct queue {
    hst_mutex lock;
    hst_condition has_work;
    hst_condition has_progressed;
    hst_thread thread;
    entry *first;
    entry *last;
    uint64_t queued;
    uint64_t finished;
    bool is_closing;
    hst_error failure; /* the first since the last wait */
} queue;

typedef struct mark {
    atomic_int references;
    hst_mutex lock;
    hst_condition has_arrived;
    queue *source; /* valid until it has arrived */
    bool is_done;
    double seconds;
    hst_status status; /* of the work before it */
    char *message;     /* of a failure, if there was memory for it */
} mark;

static _Thread_local const queue *running_queue;

static hst_status refuse_own_wait(hst_error *error)
{
    return HST_FAIL(error, HST_INVALID, "a task cannot wait for its own stream");
}

static void *serve(void *context)
{
    queue *tasks = context;
    running_queue = tasks;
    hst_lock(&tasks->lock);
    while (tasks->first || !tasks->is_closing) {
        entry *next = tasks->first;
        if (!next) {
            hst_condition_wait(&tasks->has_work, &tasks->lock);
            continue;
        }
        tasks->first = next->next;
        hst_unlock(&tasks->lock);
        hst_error error;
        error.message[0] = '\0';
        hst_status status = next->run(next->context, &error);
        if (next->release)
            next->release(next->context);
        free(next);
        hst_lock(&tasks->lock);
        if (status != HST_OK && tasks->failure.status == HST_OK)
            hst_error_set(&tasks->failure, status, "%s", error.message);
        tasks->finished++;
        hst_wake_all(&tasks->has_progressed);
    }
    hst_unlock(&tasks->lock);
    return NULL;
}

hst_status hst_stream_run(hst_stream *stream, hst_status (*task)(void *context, hst_error *error),
                          void (*release)(void *context), void *context, hst_error *error)
{
    queue *tasks = stream->state;
    entry *next = tasks ? malloc(sizeof *next) : NULL;
    if (!next) {
        hst_status status = tasks ? HST_FAIL_MEMORY(error, "a task") : task(context, error);
        if (release)
            release(context);
        return status;
    }
    *next = (entry){NULL, task, release, context};
    hst_lock(&tasks->lock);
    *(tasks->first ? &tasks->last->next : &tasks->first) = next;
    tasks->last = next;
    tasks->queued++;
    hst_wake_one(&tasks->has_work);
    hst_unlock(&tasks->lock);
    return HST_OK;
}

static hst_status open_stream(hst_stream *stream, hst_error *error)
{
    if (stream->is_adopted)
        return HST_FAIL(error, HST_UNSUPPORTED, "the CPU has no native streams to adopt");
    queue *tasks = calloc(1, sizeof *tasks);
    if (!tasks)
        return HST_FAIL_MEMORY(error, "a stream");
    hst_mutex_init(&tasks->lock);
    hst_condition_init(&tasks->has_work);
    hst_condition_init(&tasks->has_progressed);
    if (!hst_thread_start(&tasks->thread, serve, tasks)) {
        free(tasks);
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "cannot start a thread for a stream");
    }
    stream->state = tasks;
    return HST_OK;
}

static void close_stream(hst_stream *stream)
{
    queue *tasks = stream->state;
    hst_lock(&tasks->lock);
    tasks->is_closing = true;
    hst_wake_one(&tasks->has_work);
    hst_unlock(&tasks->lock);
    hst_thread_join(tasks->thread);
    free(tasks);
}

static hst_status wait_stream(hst_stream *stream, hst_error *error)
{
    queue *tasks = stream->state;
    if (!tasks)
        return HST_OK;
    if (tasks == running_queue)
        return refuse_own_wait(error);
    hst_lock(&tasks->lock);
    for (uint64_t goal = tasks->queued; tasks->finished < goal;)
        hst_condition_wait(&tasks->has_progressed, &tasks->lock);
    hst_status status = tasks->failure.status;
    if (status != HST_OK)
        hst_error_set(error, status, "%s", tasks->failure.message);
    tasks->failure.status = HST_OK;
    hst_unlock(&tasks->lock);
    return status;
}

static bool is_idle(hst_stream *stream)
{
    queue *tasks = stream->state;
    if (!tasks)
        return true;
    hst_lock(&tasks->lock);
    bool idle = tasks->finished == tasks->queued;
    hst_unlock(&tasks->lock);
    return idle;
}

static void release_mark(void *context)
{
    mark *point = context;
    if (atomic_fetch_sub(&point->references, 1) > 1)
        return;
    free(point->message);
    free(point);
}

/* It gives up the task's reference itself. */
static hst_status arrive(void *context, hst_error *error)
{
    (void)error;
    mark *point = context;
    hst_status status = HST_OK;
    char *message = NULL;
    if (point->source) {
        hst_lock(&point->source->lock);
        status = point->source->failure.status;
        if (status != HST_OK)
            message = strdup(point->source->failure.message);
        hst_unlock(&point->source->lock);
    }
    hst_lock(&point->lock);
    point->status = status;
    point->message = message;
    point->seconds = hst_clock_seconds();
    point->is_done = true;
    hst_wake_all(&point->has_arrived);
    hst_unlock(&point->lock);
    release_mark(point);
    return HST_OK;
}

static hst_status put_mark(hst_stream *stream, bool timed, void **placed, hst_error *error)
{
    (void)timed;
    mark *point = calloc(1, sizeof *point);
    if (!point)
        return HST_FAIL_MEMORY(error, "an event");
    atomic_init(&point->references, 2);
    hst_mutex_init(&point->lock);
    hst_condition_init(&point->has_arrived);
    point->source = stream->state;
    hst_status status = hst_stream_run(stream, arrive, NULL, point, error);
    if (status != HST_OK) {
        free(point);
        return status;
    }
    if (*placed)
        release_mark(*placed);
    *placed = point;
    return HST_OK;
}

static hst_status query_mark(hst_device *device, void *placed, bool *done, hst_error *error)
{
    (void)device;
    mark *point = placed;
    hst_lock(&point->lock);
    *done = point->is_done;
    hst_status status = point->status;
    const char *message = point->message;
    hst_unlock(&point->lock);
    if (status == HST_OK)
        return HST_OK;
    return HST_FAIL(error, status, "%s",
                    message ? message
                            : "queued work failed, and no host memory is left to say how");
}

static hst_status await(void *context, hst_error *error)
{
    mark *point = context;
    hst_lock(&point->lock);
    while (!point->is_done && point->source != running_queue)
        hst_condition_wait(&point->has_arrived, &point->lock);
    bool done = point->is_done;
    hst_unlock(&point->lock);
    return done ? HST_OK : refuse_own_wait(error);
}

static hst_status wait_mark(hst_device *device, void *placed, hst_error *error)
{
    bool done = false;
    HST_TRY(await(placed, error));
    return query_mark(device, placed, &done, error);
}

static hst_status follow(hst_stream *stream, void *placed, hst_error *error)
{
    mark *point = placed;
    atomic_fetch_add(&point->references, 1);
    return hst_stream_run(stream, await, release_mark, point, error);
}

static hst_status elapsed(hst_device *device, void *start, void *end, double *seconds,
                          hst_error *error)
{
    (void)device;
    (void)error;
    *seconds = ((const mark *)end)->seconds - ((const mark *)start)->seconds;
    return HST_OK;
}

static void free_mark(hst_device *device, void *placed)
{
    (void)device;
    release_mark(placed);
}

const hst_stream_calls hst_cpu_streams = {
    .open = open_stream,
    .close = close_stream,
    .wait = wait_stream,
    .is_idle = is_idle,
    .mark = put_mark,
    .follow = follow,
    .query_mark = query_mark,
    .wait_mark = wait_mark,
    .elapsed = elapsed,
    .free_mark = free_mark,
};
