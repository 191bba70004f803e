#include "gate.h"

#include "base/clock.h"
#include "base/library.h"
#include "device/opencl/driver.h"
#include "harness.h"

#include <unistd.h>

static const double patience = 30;
static const double moment = 0.05;

static _Atomic double deadline;
static atomic_bool is_released;
static atomic_bool has_given_way;
static atomic_bool has_passed = true;
static cl_int (*set_user_event)(cl_event event, cl_int status);

static void hold(void *context)
{
    while (hst_clock_seconds() < atomic_load(&deadline))
        usleep(500);
    atomic_store(&has_given_way, !atomic_load(&is_released));
    if (context) {
        set_user_event(context, CL_COMPLETE);
        hst_opencl.clReleaseEvent(context);
    }
    atomic_store(&has_passed, true);
}

static hst_status hold_cpu(void *context, hst_error *error)
{
    (void)error;
    hold(context);
    return HST_OK;
}

static void *hold_opencl(void *context)
{
    hold(context);
    return NULL;
}

static void find(const char *soname, const char *name, void *pointer)
{
    hst_library library;
    assert_ok(hst_library_open(soname, &library, &test_error));
    assert_ok(hst_library_find(&library, name, pointer, &test_error));
}

static void shut_opencl(cl_command_queue queue)
{
    cl_event (*create_user_event)(cl_context context, cl_int * result) = NULL;
    find("libOpenCL.so.1", "clCreateUserEvent", &create_user_event);
    find("libOpenCL.so.1", "clSetUserEventStatus", &set_user_event);
    cl_int result = CL_SUCCESS;
    cl_event event = create_user_event(hst_device_native(device), &result);
    assert_int_equal(result, CL_SUCCESS);
    assert_ok(HST_OPENCL(&test_error, clEnqueueBarrierWithWaitList, queue, 1, &event, NULL));
    hst_thread thread;
    assert_true(hst_thread_start(&thread, hold_opencl, event));
    hst_thread_detach(thread);
}

static void release_after(double seconds)
{
    atomic_store(&is_released, true);
    atomic_store(&deadline, hst_clock_seconds() + seconds);
}

static void let_through(void)
{
    release_after(0);
    while (!atomic_load(&has_passed))
        usleep(500);
}

void gate_shut(hst_stream *stream)
{
    let_through(); /* in case a test failed with its gate shut */
    atomic_store(&deadline, hst_clock_seconds() + patience);
    atomic_store(&is_released, false);
    atomic_store(&has_passed, false);
    if (device_kind() == HST_DEVICE_CPU) {
        assert_ok(hst_stream_run(stream, hold_cpu, NULL, NULL, &test_error));
    } else if (device_kind() == HST_DEVICE_OPENCL) {
        shut_opencl(hst_stream_native(stream));
    } else {
        int (*push_context)(void *context) = NULL;
        int (*pop_context)(void **context) = NULL;
        int (*launch)(void *stream, void (*function)(void *context), void *context) = NULL;
        find("libcuda.so.1", "cuCtxPushCurrent_v2", &push_context);
        find("libcuda.so.1", "cuCtxPopCurrent_v2", &pop_context);
        find("libcuda.so.1", "cuLaunchHostFunc", &launch);
        void *context = hst_device_native(device);
        assert_int_equal(push_context(context), 0);
        assert_int_equal(launch(hst_stream_native(stream), hold, NULL), 0);
        assert_int_equal(pop_context(&context), 0);
    }
}

void gate_open_soon(void)
{
    release_after(moment);
}

void gate_open(void)
{
    let_through();
    if (atomic_load(&has_given_way))
        fail_msg("%s", "a call blocked on a stream that was held back");
}
