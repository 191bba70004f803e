/* hst_array_copy against a loop over every index, on poisoned memory. */
#include "device/array.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { RANK = 3, GUARD = 5, POISON = 0xEE };

typedef enum place { HOST, PINNED, DEVICE, FOREIGN, PLACES } place;

/* The axes from the slowest to the fastest, each with its step (negative runs backwards) and a gap.
 */
typedef struct form {
    int order[RANK];
    int64_t step[RANK];
    int64_t gap[RANK];
} form;

typedef struct storage {
    hst_array view;
    hst_buffer *buffer;
    unsigned char *bytes; /* the memory itself on the host, else a copy of it */
    int64_t size;
} storage;

static const form packed = {{0, 1, 2}, {1, 1, 1}, {0}};
static const form forms[] = {
    {{0, 1, 2}, {1, 1, 1}, {0, 0, 0}},  {{0, 1, 2}, {1, 1, 1}, {0, 0, 3}},
    {{0, 1, 2}, {1, 1, 1}, {0, 2, 3}},  {{2, 1, 0}, {1, 1, 1}, {0, 0, 0}},
    {{0, 1, 2}, {1, -1, 1}, {0, 0, 0}}, {{1, 2, 0}, {-1, 2, -3}, {1, 0, 1}},
};

static storage store(hst_device *owner, place where, const form *how, hst_dtype dtype,
                     const int64_t shape[RANK], bool is_source)
{
    storage made = {.view = {.dtype = dtype, .rank = RANK}};
    int64_t extent = 1;
    int64_t first = GUARD;
    for (int i = RANK - 1; i >= 0; i--) {
        int axis = how->order[i];
        made.view.shape[axis] = shape[axis];
        made.view.strides[axis] = extent * how->step[axis];
        if (how->step[axis] < 0 && shape[axis] > 0)
            first -= made.view.strides[axis] * (shape[axis] - 1);
        extent = extent * llabs(how->step[axis]) * (shape[axis] ? shape[axis] : 1) + how->gap[axis];
    }
    int64_t size = (int64_t)hst_dtype_size(dtype);
    made.size = (extent + GUARD + GUARD) * size;
    made.view.offset = first * size;
    made.view.data = made.bytes = test_malloc((size_t)made.size);
    for (int64_t i = 0; i < made.size; i++)
        made.bytes[i] = is_source ? (unsigned char)((i * 2654435761 >> 13) % POISON) : POISON;
    if (where == HOST)
        return made;
    assert_ok(where == PINNED
                  ? hst_buffer_create_pinned(owner, made.size, &made.buffer, &test_error)
                  : hst_buffer_create(owner, made.size, NULL, &made.buffer, &test_error));
    assert_ok(hst_buffer_write(made.buffer, 0, made.bytes, made.size, NULL, &test_error));
    made.view.data = hst_buffer_data(made.buffer);
    made.view.device = where == PINNED ? NULL : owner;
    made.view.buffer = where == FOREIGN ? NULL : made.buffer;
    return made;
}

static void discard(const storage *made)
{
    hst_buffer_free(made->buffer);
    test_free(made->bytes);
}

static int64_t byte_of(const hst_array *view, int64_t index)
{
    int64_t element = 0;
    for (int axis = RANK - 1; axis >= 0; axis--) {
        element += index % view->shape[axis] * view->strides[axis];
        index /= view->shape[axis];
    }
    return view->offset + element * (int64_t)hst_dtype_size(view->dtype);
}

static bool copies_right(storage to, storage from, hst_stream *stream)
{
    unsigned char *expected = test_malloc((size_t)to.size);
    memset(expected, POISON, (size_t)to.size);
    for (int64_t i = 0, count = hst_array_count(&to.view); i < count; i++)
        memcpy(expected + byte_of(&to.view, i), from.bytes + byte_of(&from.view, i),
               hst_dtype_size(to.view.dtype));
    assert_ok(hst_array_copy(&to.view, &from.view, stream, &test_error));
    if (stream)
        assert_ok(hst_stream_wait(stream, &test_error));
    if (to.buffer)
        assert_ok(hst_buffer_read(to.buffer, 0, to.bytes, to.size, NULL, &test_error));
    bool is_right = memcmp(to.bytes, expected, (size_t)to.size) == 0;
    test_free(expected);
    discard(&to);
    discard(&from);
    return is_right;
}

static void check_forms(hst_dtype dtype, const int64_t shape[RANK], place to_place,
                        place from_place, hst_stream *stream)
{
    const size_t count = sizeof forms / sizeof *forms;
    for (size_t i = 0; i < count * count; i++)
        if (!copies_right(store(device, to_place, &forms[i / count], dtype, shape, false),
                          store(device, from_place, &forms[i % count], dtype, shape, true), stream))
            fail_msg("%s (%d, %d, %d) from form %zu in place %d to form %zu in place %d is wrong",
                     hst_dtype_name(dtype), (int)shape[0], (int)shape[1], (int)shape[2], i % count,
                     from_place, i / count, to_place);
}

static void every_form_goes_between_every_two_places(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = new_stream();
    for (int i = 0; i < PLACES * PLACES; i++)
        check_forms(HST_F32, (int64_t[]){2, 3, 67}, i / PLACES, i % PLACES, i % 3 ? stream : NULL);
}

static void every_size_of_element_is_copied(void **state)
{
    (void)state;
    const hst_dtype dtypes[] = {HST_U8, HST_I16, HST_F64};
    for (int i = 0; i < 3; i++) {
        check_forms(dtypes[i], (int64_t[]){1, 5, 33}, DEVICE, HOST, NULL);
        check_forms(dtypes[i], (int64_t[]){1, 5, 33}, HOST, DEVICE, NULL);
    }
}

static void empty_and_single_views_are_copied(void **state)
{
    (void)state;
    check_forms(HST_F32, (int64_t[]){2, 0, 3}, DEVICE, HOST, NULL);
    check_forms(HST_F32, (int64_t[]){1, 1, 1}, HOST, DEVICE, NULL);
    check_forms(HST_F32, (int64_t[]){1, 7, 1}, DEVICE, DEVICE, NULL);
    double value = 0;
    assert_ok(hst_array_copy(&(hst_array){.data = &value}, &(hst_array){.data = &(double){3}}, NULL,
                             &test_error));
    assert_true(value == 3);
}

static void long_rows_are_copied_one_by_one(void **state)
{
    (void)state;
    const int64_t shape[RANK] = {2, 2, 8209};
    assert_true(copies_right(store(device, DEVICE, &forms[2], HST_F64, shape, false),
                             store(device, HOST, &forms[4], HST_F64, shape, true), NULL));
}

static void a_large_block_goes_through_the_threads(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = new_stream();
    const int64_t shape[RANK] = {1, 1, (5 << 20) + 3};
    assert_ok(hst_cpu_set_threads(4, &test_error));
    for (int i = 0; i < 2; i++)
        assert_true(copies_right(store(device, i ? HOST : DEVICE, &packed, HST_F64, shape, false),
                                 store(device, i ? DEVICE : HOST, &packed, HST_F64, shape, true),
                                 i ? stream : NULL));
    assert_ok(hst_cpu_set_threads(0, &test_error));
}

static void a_source_may_repeat_its_values(void **state)
{
    (void)state;
    const int64_t shape[RANK] = {3, 4, 70};
    for (int i = 0; i < 4; i++) {
        storage from = store(device, i & 1 ? DEVICE : HOST, &packed, HST_F32, shape, true);
        from.view.strides[1] = 0;
        assert_true(copies_right(
            store(device, i & 2 ? DEVICE : HOST, &packed, HST_F32, shape, false), from, NULL));
    }
}

static void views_cross_between_two_gpus(void **state)
{
    (void)state;
    int count = 0;
    hst_device_count(HST_DEVICE_OPENCL, &count, NULL);
    hst_device *other = NULL;
    if (device_kind() == HST_DEVICE_CPU || count == 0 ||
        hst_device_open(device_kind() == HST_DEVICE_CUDA ? "opencl:0" : "opencl:1", &other, NULL))
        skip();
    HST_SCOPED(stream) stream = new_stream();
    const int64_t shape[RANK] = {2, 3, 67};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        assert_true(copies_right(store(device, DEVICE, &forms[i], HST_F32, shape, false),
                                 store(other, DEVICE, &forms[1], HST_F32, shape, true), stream));
        assert_true(copies_right(store(other, DEVICE, &forms[i], HST_F32, shape, false),
                                 store(device, DEVICE, &forms[3], HST_F32, shape, true), stream));
    }
}

/* Makes one change to a good view, which is then refused as a source. */
#define assert_refused(change, words)                                                     \
    do {                                                                                  \
        hst_array bad = good;                                                             \
        (change);                                                                         \
        assert_fails(hst_array_copy(&host, &bad, NULL, &test_error), HST_INVALID, words); \
    } while (0)

static void bad_views_are_refused(void **state)
{
    (void)state;
    HST_SCOPED(buffer) buffer = new_buffer(48, NULL);
    float values[12] = {0};
    const hst_array good = hst_buffer_matrix(buffer, HST_F32, 3, 4);
    hst_array host = hst_array_matrix(values, NULL, HST_F32, 3, 4);
    assert_refused(bad.dtype = 99, "unknown type 99");
    assert_refused(bad.dtype = HST_I32, "cannot copy i32 to f32");
    assert_refused(bad.rank = 9, "rank 9");
    assert_refused(bad.rank = 1, "rank 1 to rank 2");
    assert_refused(bad.shape[0] = -3, "negative length -3");
    assert_refused(bad.shape[1] = 3, "length 3 to length 4 on axis 1");
    assert_refused(bad.shape[0] = INT64_MAX, "overflow");
    assert_refused(bad.strides[0] = INT64_MIN, "overflow");
    assert_refused(bad.offset = INT64_MAX - 3, "overflow");
    assert_refused(bad.offset = 2, "not aligned");
    assert_refused(bad.offset = 4, "bytes 4 to 52, outside its buffer of 48");
    assert_refused(bad.strides[1] = -1, "bytes -12 to");
    assert_refused(bad.data = NULL, "NULL data");
    assert_refused(bad.data = values, "not its buffer's");
    assert_refused(bad = host, "overlap");
    if (device_kind() != HST_DEVICE_CPU)
        assert_refused(bad.device = NULL, "said to be on cpu");
    if (device_kind() == HST_DEVICE_CUDA)
        assert_refused((bad.buffer = NULL, bad.data = &(float[12]){0}), "not memory of cuda");
    if (device_kind() == HST_DEVICE_OPENCL)
        assert_refused((bad.buffer = NULL, bad.offset = 4096), "outside its cl_mem");
    assert_fails(hst_array_copy(NULL, &good, NULL, &test_error), HST_INVALID, "target is NULL");
    host.strides[0] = 3;
    assert_fails(hst_array_copy(&host, &good, NULL, &test_error), HST_INVALID, "its elements");
}

static void views_that_only_touch_do_not_overlap(void **state)
{
    (void)state;
    HST_SCOPED(buffer) buffer = new_buffer(64, NULL);
    hst_array low = hst_buffer_matrix(buffer, HST_F32, 2, 4);
    hst_array high = low;
    high.offset = 32;
    assert_false(hst_arrays_overlap(&low, &high) || hst_arrays_overlap(&high, &low));
    high.offset = 28;
    assert_true(hst_arrays_overlap(&low, &high) && hst_arrays_overlap(&high, &low));
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_goes_between_every_two_places),
        cmocka_unit_test(every_size_of_element_is_copied),
        cmocka_unit_test(empty_and_single_views_are_copied),
        cmocka_unit_test(long_rows_are_copied_one_by_one),
        cmocka_unit_test(a_large_block_goes_through_the_threads),
        cmocka_unit_test(a_source_may_repeat_its_values),
        cmocka_unit_test(views_cross_between_two_gpus),
        cmocka_unit_test(bad_views_are_refused),
        cmocka_unit_test(views_that_only_touch_do_not_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
