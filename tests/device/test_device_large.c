/* Sizes past the runtime's own pieces, which are too slow under a checker. */
#include "harness.h"

static uint64_t word_at(int64_t index)
{
    return (uint64_t)index * UINT64_C(0x9E3779B97F4A7C15) + 1;
}

static void a_gibibyte_comes_back(void **state)
{
    (void)state;
    const int64_t bytes = INT64_C(1) << 30;
    if (describe_device().max_buffer_bytes < bytes)
        skip();
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(buffer) pinned = new_pinned(bytes);
    HST_SCOPED(buffer) buffer = new_buffer(bytes, stream);
    uint64_t *words = hst_buffer_data(pinned);
    for (int64_t i = 0; i < bytes / 8; i++)
        words[i] = word_at(i);
    assert_ok(hst_buffer_write(buffer, 0, words, bytes, stream, &test_error));
    set_bytes(pinned, 0, stream);
    assert_ok(hst_buffer_read(buffer, 0, words, bytes, stream, &test_error));
    assert_ok(hst_stream_wait(stream, &test_error));
    for (int64_t i = 0; i < bytes / 8; i++)
        if (words[i] != word_at(i))
            fail_msg("word %lld came back as %llx", (long long)i, (unsigned long long)words[i]);
}

static void check_transposed_trip(int64_t rows, int64_t columns)
{
    int64_t count = rows * columns;
    uint64_t *words = test_calloc(3 * (size_t)count, sizeof *words);
    for (int64_t i = 0; i < count; i++)
        words[i] = word_at(i);
    HST_SCOPED(buffer) buffer = new_buffer(8 * count, NULL);
    hst_array sent = hst_array_matrix(words, NULL, HST_U64, rows, columns);
    hst_array turned = hst_buffer_matrix(buffer, HST_U64, rows, columns);
    turned.strides[0] = 1;
    turned.strides[1] = rows;
    hst_array spread = hst_array_matrix(words + count, NULL, HST_U64, rows, columns);
    spread.strides[0] = 2 * columns;
    spread.strides[1] = 2;
    assert_ok(hst_array_copy(&turned, &sent, NULL, &test_error));
    assert_ok(hst_array_copy(&spread, &turned, NULL, &test_error));
    assert_ok(hst_buffer_read(buffer, 0, words, 8 * count, NULL, &test_error));
    for (int64_t i = 0; i < count; i++)
        if (words[i % columns * rows + i / columns] != word_at(i) ||
            words[count + 2 * i] != word_at(i) || words[count + 2 * i + 1] != 0)
            fail_msg("element %lld of %lld rows is wrong", (long long)i, (long long)rows);
    test_free(words);
}

static void strided_copies_are_staged_in_pieces(void **state)
{
    (void)state;
    check_transposed_trip(2053, 2063);
    check_transposed_trip(2, (4 << 20) + 3);
}

static void a_long_fill_keeps_its_pattern(void **state)
{
    (void)state;
    const int64_t count = (3 << 20) + 1;
    HST_SCOPED(buffer) buffer = new_buffer(8 * count, NULL);
    uint64_t pattern = word_at(1);
    uint64_t *words = test_calloc((size_t)count, sizeof *words);
    assert_ok(hst_buffer_fill(buffer, 0, 8 * count, &pattern, 8, NULL, &test_error));
    assert_ok(hst_buffer_read(buffer, 0, words, 8 * count, NULL, &test_error));
    for (int64_t i = 0; i < count; i++)
        if (words[i] != pattern)
            fail_msg("word %lld is %llx", (long long)i, (unsigned long long)words[i]);
    test_free(words);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gibibyte_comes_back),
        cmocka_unit_test(strided_copies_are_staged_in_pieces),
        cmocka_unit_test(a_long_fill_keeps_its_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
