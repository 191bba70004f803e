#include "harness.h"

#include "base/error.h"
#include "base/thread.h"
#include "device/device.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, BLOCK = 64, CHILD_SECONDS = 120 };

hst_device *device;

hst_device_kind device_kind(void)
{
    return hst_device_limits_of(device)->kind;
}

hst_device_info describe_device(void)
{
    hst_device_info info = {.size = sizeof info};
    assert_ok(hst_device_describe(device, &info, &test_error));
    return info;
}

hst_memory_info describe_memory(hst_memory_kind kind)
{
    hst_memory_info info = {.size = sizeof info};
    assert_ok(hst_memory_describe(device, kind, &info, &test_error));
    return info;
}

hst_buffer *new_buffer(int64_t bytes, hst_stream *stream)
{
    hst_buffer *buffer = NULL;
    assert_ok(hst_buffer_create(device, bytes, stream, &buffer, &test_error));
    return buffer;
}

hst_buffer *new_pinned(int64_t bytes)
{
    hst_buffer *buffer = NULL;
    assert_ok(hst_buffer_create_pinned(device, bytes, &buffer, &test_error));
    return buffer;
}

hst_stream *new_stream(void)
{
    hst_stream *stream = NULL;
    assert_ok(hst_stream_create(device, &stream, &test_error));
    return stream;
}

hst_event *new_event(void)
{
    hst_event *event = NULL;
    assert_ok(hst_event_create(device, &event, &test_error));
    return event;
}

hst_module *new_module(const char *options)
{
    hst_module *module = NULL;
    assert_ok(hst_module_compile(device, test_kernels, options, &module, &test_error));
    return module;
}

hst_kernel *kernel_of(hst_module *module, const char *name)
{
    hst_kernel *kernel = NULL;
    assert_ok(hst_module_kernel(module, name, &kernel, &test_error));
    return kernel;
}

void set_bytes(hst_buffer *buffer, unsigned char byte, hst_stream *stream)
{
    assert_ok(hst_buffer_fill(buffer, 0, hst_buffer_size(buffer), &byte, 1, stream, &test_error));
}

void assert_bytes(hst_buffer *buffer, unsigned char byte)
{
    int64_t size = hst_buffer_size(buffer);
    unsigned char *bytes = test_malloc((size_t)size);
    memset(bytes, ~byte, (size_t)size);
    assert_ok(hst_buffer_read(buffer, 0, bytes, size, NULL, &test_error));
    for (int64_t i = 0; i < size; i++)
        if (bytes[i] != byte)
            fail_msg("byte %lld of %lld is %d, not %d", (long long)i, (long long)size, bytes[i],
                     byte);
    test_free(bytes);
}

static hst_status finish(hst_stream *stream)
{
    return stream ? hst_stream_wait(stream, &test_error) : HST_OK;
}

/* `values` holds both terms, and then has room for the sums and a guard. */
static hst_status run_add(hst_module *module, float *values, int count, hst_stream *stream)
{
    hst_error *error = &test_error;
    int64_t bytes = count * (int64_t)sizeof *values;
    int64_t guarded = bytes + (int64_t)sizeof *values;
    hst_kernel *add = NULL;
    HST_SCOPED(buffer) a = NULL;
    HST_SCOPED(buffer) b = NULL;
    HST_SCOPED(buffer) sum = NULL;
    HST_TRY(hst_module_kernel(module, "add", &add, error));
    HST_TRY(hst_buffer_create(device, bytes, stream, &a, error));
    HST_TRY(hst_buffer_create(device, bytes, stream, &b, error));
    HST_TRY(hst_buffer_create(device, guarded, stream, &sum, error));
    HST_TRY(hst_buffer_write(a, 0, values, bytes, stream, error));
    HST_TRY(hst_buffer_write(b, 0, values + count, bytes, stream, error));
    HST_TRY(hst_buffer_fill(sum, 0, guarded, &(float){-1}, sizeof(float), stream, error));
    const hst_argument arguments[] = {
        {.buffer = sum}, {.buffer = a}, {.buffer = b}, {.value = &count, .size = sizeof count}};
    const hst_launch launch = {.grid = {(count + BLOCK - 1) / BLOCK}, .block = {BLOCK}};
    HST_TRY(hst_kernel_launch(add, &launch, arguments, 4, stream, error));
    HST_TRY(hst_buffer_read(sum, 0, values + count + count, guarded, stream, error));
    return finish(stream);
}

hst_status check_add(hst_module *module, int count, float scale, hst_stream *stream)
{
    float *values = calloc(3 * (size_t)count + 1, sizeof *values);
    if (!values)
        return HST_FAIL_MEMORY(&test_error, "the test");
    for (int i = 0; i < 2 * count; i++)
        values[i] = (float)(i + count);
    hst_status status = run_add(module, values, count, stream);
    for (int i = 0; i <= count && status == HST_OK; i++) {
        float expected = i < count ? values[i] + scale * values[count + i] : -1;
        if (values[2 * count + i] != expected)
            status = HST_FAIL(&test_error, HST_DEVICE_FAULT, "sum %d of %d is %g, not %g", i, count,
                              values[2 * count + i], expected);
    }
    free(values);
    return status;
}

static hst_status go_round(hst_device *through, char *bytes, int64_t size, hst_stream *stream)
{
    HST_SCOPED(buffer) buffer = NULL;
    HST_TRY(hst_buffer_create(through, size, stream, &buffer, &test_error));
    HST_TRY(hst_buffer_write(buffer, 0, bytes, size, stream, &test_error));
    return hst_buffer_read(buffer, 0, bytes + size, size, stream, &test_error);
}

hst_status check_round_trip(hst_device *through, int64_t bytes, int seed, hst_stream *stream)
{
    char *both = calloc(2 * (size_t)bytes + 1, 1);
    if (!both)
        return HST_FAIL_MEMORY(&test_error, "the test");
    for (int64_t i = 0; i < bytes; i++)
        both[i] = (char)((i + seed) % 251 + 1);
    hst_status status = go_round(through, both, bytes, stream);
    if (status == HST_OK)
        status = finish(stream);
    if (status == HST_OK && memcmp(both, both + bytes, (size_t)bytes) != 0)
        status = HST_FAIL(&test_error, HST_DEVICE_FAULT, "%lld bytes came back changed",
                          (long long)bytes);
    free(both);
    return status;
}

typedef struct runner {
    hst_status (*body)(int number, void *context);
    void *context;
    int number;
    hst_status status;
    hst_thread thread;
} runner;

static void *run_body(void *context)
{
    runner *self = context;
    self->status = self->body(self->number, self->context);
    if (self->status != HST_OK)
        fprintf(stderr, "thread %d: %s\n", self->number, test_error.message);
    return NULL;
}

void assert_threads_succeed(hst_status (*body)(int number, void *context), void *context)
{
    if (device && strstr(describe_device().model, "Oclgrind"))
        skip(); /* it is not thread-safe */
    runner runners[THREADS];
    for (int i = 0; i < THREADS; i++) {
        runners[i] = (runner){.body = body, .context = context, .number = i};
        assert_true(hst_thread_start(&runners[i].thread, run_body, &runners[i]));
    }
    for (int i = 0; i < THREADS; i++)
        hst_thread_join(runners[i].thread);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(runners[i].status, HST_OK);
}

int start_child(bool (*body)(void))
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    /* cmocka's handler would carry on with the next test in the child. */
    signal(SIGSEGV, SIG_DFL);
    alarm(CHILD_SECONDS);
    bool succeeded = body();
    if (!succeeded)
        fprintf(stderr, "the child failed; its last error was: %s\n", test_error.message);
    _exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}

void assert_child_succeeds(int child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFSIGNALED(status))
        fail_msg("the child died of: %s", strsignal(WTERMSIG(status)));
    assert_int_equal(WEXITSTATUS(status), 0);
}
