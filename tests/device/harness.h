/* What the runtime's tests share. Each helper asserts that it worked. */
#ifndef HST_TESTS_HARNESS_H
#define HST_TESTS_HARNESS_H

#include "support/check.h"
#include "support/device.h"

/* The device under test, which main sets. */
extern hst_device *device;

/* The text of kernels.cl. */
extern const char test_kernels[];

hst_device_kind device_kind(void);
hst_device_info describe_device(void);
hst_memory_info describe_memory(hst_memory_kind kind);

hst_buffer *new_buffer(int64_t bytes, hst_stream *stream);
hst_buffer *new_pinned(int64_t bytes);
hst_stream *new_stream(void);
hst_event *new_event(void);
hst_module *new_module(const char *options);
hst_kernel *kernel_of(hst_module *module, const char *name);

/* Queues setting every byte. */
void set_bytes(hst_buffer *buffer, unsigned char byte, hst_stream *stream);
void assert_bytes(hst_buffer *buffer, unsigned char byte);

/* Runs the module's `add` on `count` values and checks the sums. It asserts nothing, so that any
 * thread or child may call it, and a wrong sum is HST_DEVICE_FAULT. */
hst_status check_add(hst_module *module, int count, float scale, hst_stream *stream);

/* The same for a round trip through a new buffer. */
hst_status check_round_trip(hst_device *through, int64_t bytes, int seed, hst_stream *stream);

/* Runs `body` on four threads at once, each with its number, and asserts that all succeed. */
void assert_threads_succeed(hst_status (*body)(int number, void *context), void *context);

/* Starts a child that exits with 0 if `body` is true. It is killed if it hangs. */
int start_child(bool (*body)(void));
void assert_child_succeeds(int child);

#endif
