/* An input is an NPY file. It is read whole and in tiles, from a file and from a pipe, and all
 * must agree. */
#include "harness.h"

#include "device/array.h"
#include "io/source.h"
#include "support/matrix.h"

#include <stdlib.h>
#include <string.h>

static bool read_array(const char *path, hst_array *array)
{
    hst_error error = {0};
    input in;
    *array = (hst_array){.data = NULL};
    hst_status status = input_open(&in, path, &error);
    if (status == HST_OK)
        status = npy_read_array(&in, array, &error);
    input_close(&in);
    return is_accepted(status, HST_INVALID, &error);
}

static size_t bytes_of(const hst_array *array)
{
    return (size_t)hst_array_count(array) * hst_dtype_size(array->dtype);
}

static void check_same_array(const hst_array *a, const hst_array *b)
{
    REQUIRE(a->dtype == b->dtype && a->rank == b->rank);
    REQUIRE(memcmp(a->shape, b->shape, sizeof a->shape) == 0);
    REQUIRE(memcmp(a->data, b->data, bytes_of(a)) == 0);
}

static void check_round_trip(const hst_array *array)
{
    memory_file copy = file_of("", 0);
    hst_error error = {0};
    output out;
    REQUIRE_OK(output_open(&out, copy.path, &error), &error);
    REQUIRE_OK(npy_write_array(&out, array, &error), &error);
    REQUIRE_OK(output_commit(&out, &error), &error);
    output_close(&out);
    hst_array again;
    REQUIRE(read_array(copy.path, &again));
    check_same_array(array, &again);
    free(again.data);
    file_close(&copy);
}

static void check_whole(const uint8_t *data, size_t size)
{
    memory_file file = file_of(data, size);
    memory_file piped = pipe_of(data, size);
    hst_array array;
    hst_array again;
    bool is_read = read_array(file.path, &array);
    REQUIRE(read_array(piped.path, &again) == is_read);
    if (is_read) {
        REQUIRE(bytes_of(&array) < size);
        check_same_array(&array, &again);
        check_round_trip(&array);
    }
    free(again.data);
    free(array.data);
    file_close(&piped);
    file_close(&file);
}

/* Reads each quarter of the values in turn, the last first. */
static void check_tiles(const char *path, const hst_array *whole)
{
    hst_error error = {0};
    source from;
    hst_array tiled;
    const int64_t *shape = whole->shape;
    REQUIRE_OK(source_open(&from, path, &(reading){0}, true, &error), &error);
    REQUIRE_OK(matrix_of_nan(whole->dtype, shape[0], shape[1], &tiled, &error), &error);
    const int64_t cuts[2][3] = {{0, shape[0] / 2, shape[0]}, {0, shape[1] / 2, shape[1]}};
    for (int quarter = 3; quarter >= 0; quarter--) {
        const int64_t *rows = &cuts[0][quarter % 2];
        const int64_t *times = &cuts[1][quarter / 2];
        hst_array tile =
            matrix_block(&tiled, rows[0], rows[1] - rows[0], times[0], times[1] - times[0]);
        if (hst_array_count(&tile) > 0)
            REQUIRE_OK(source_read(&from, rows[0], times[0], &tile, &error), &error);
    }
    REQUIRE_OK(source_finish(&from, &error), &error);
    check_same_array(whole, &tiled);
    char place[SOURCE_TEXT_SIZE];
    REQUIRE(*source_series_name(&from, shape[0] - 1, place));
    REQUIRE(*source_place(&from, shape[0] - 1, shape[1] - 1, place));
    free(tiled.data);
    source_close(&from);
}

static bool read_series(const char *path, hst_array *values)
{
    hst_error error = {0};
    source from;
    *values = (hst_array){.data = NULL};
    hst_status status = source_open(&from, path, &(reading){0}, true, &error);
    /* A pipe may promise more than there is memory for, which is a refusal of another kind. */
    bool is_huge = from.npy.data_end > 1 << 20;
    if (status == HST_OK && !is_huge)
        status = source_load(&from, &error);
    *values = from.loaded;
    from.loaded.data = NULL;
    source_close(&from);
    return is_accepted(status, HST_INVALID, &error) && !is_huge;
}

static void check_series(const uint8_t *data, size_t size)
{
    memory_file file = file_of(data, size);
    memory_file piped = pipe_of(data, size);
    hst_array values;
    hst_array again;
    bool is_read = read_series(file.path, &values);
    REQUIRE(read_series(piped.path, &again) == is_read);
    if (is_read) {
        check_same_array(&values, &again);
        check_tiles(file.path, &values);
    }
    free(again.data);
    free(values.data);
    file_close(&piped);
    file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Anything else would be read as CSV. */
    if (size == 0 || size > PIPE_MAX_BYTES || memcmp(data, "\x93NUMPY", size < 6 ? size : 6) != 0)
        return 0;
    check_whole(data, size);
    check_series(data, size);
    return 0;
}
