/* The values of an NPY file. In either memory order they form a matrix whose rows lie one after
 * another: a row is a series in C order, and one step of all the series in Fortran order. */
#include "npy/npy.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "support/matrix.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCRATCH_VALUES = 1 << 18,
    /* Reading through a gap this small costs less than a second system call. */
    SMALL_GAP_VALUES = 512,
};

/* A tile as the file lays it out. */
typedef struct block {
    hst_array view;
    int64_t first; /* the index in the file of its first value */
    int64_t pitch; /* values in a row of the file */
} block;

static block block_of_tile(const npy_header *header, int64_t series, int64_t time,
                           const hst_array *tile)
{
    int64_t count = npy_series_count(header);
    int64_t length = npy_length(header);
    if (header->fortran_order && count > 1)
        return (block){matrix_transposed(tile), time * count + series, count};
    return (block){*tile, series * length + time, length};
}

/* Whether its values follow one another both in memory and in the file. */
static bool is_one_run(const block *part)
{
    const hst_array *view = &part->view;
    return view->strides[1] == 1 && (view->shape[0] == 1 || (view->shape[1] == part->pitch &&
                                                             view->strides[0] == part->pitch));
}

static block part_of_block(const block *entire, int64_t row, int64_t max_rows, int64_t column)
{
    int64_t rows = hst_min(max_rows, entire->view.shape[0] - row);
    int64_t columns = hst_min(SCRATCH_VALUES, entire->view.shape[1] - column);
    return (block){matrix_block(&entire->view, row, rows, column, columns),
                   entire->first + row * entire->pitch + column, entire->pitch};
}

static void swap_bytes(void *values, size_t size, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        if (size == 8)
            ((uint64_t *)values)[i] = __builtin_bswap64(((uint64_t *)values)[i]);
        else if (size == 4)
            ((uint32_t *)values)[i] = __builtin_bswap32(((uint32_t *)values)[i]);
        else if (size == 2)
            ((uint16_t *)values)[i] = __builtin_bswap16(((uint16_t *)values)[i]);
    }
}

static double integer_at(const void *values, hst_dtype dtype, int64_t i)
{
    switch (dtype) {
    case HST_I8:
        return ((const int8_t *)values)[i];
    case HST_I16:
        return ((const int16_t *)values)[i];
    case HST_I32:
        return ((const int32_t *)values)[i];
    case HST_I64:
        return (double)((const int64_t *)values)[i];
    case HST_U8:
        return ((const uint8_t *)values)[i];
    case HST_U16:
        return ((const uint16_t *)values)[i];
    case HST_U32:
        return ((const uint32_t *)values)[i];
    default:
        return (double)((const uint64_t *)values)[i];
    }
}

/* Gives the `count` values at the start of the scratch space in the tiles' type. */
static void *decode(npy_reader *reader, int64_t count)
{
    if (reader->header.swapped)
        swap_bytes(reader->scratch, hst_dtype_size(reader->header.dtype), count);
    if (reader->dtype == reader->header.dtype)
        return reader->scratch;
    double *widened = (double *)reader->scratch + SCRATCH_VALUES;
    for (int64_t i = 0; i < count; i++)
        widened[i] = integer_at(reader->scratch, reader->header.dtype, i);
    return widened;
}

static hst_status check_size(const npy_reader *reader, int64_t size, hst_error *error)
{
    if (size < reader->data_end)
        return HST_FAIL(error, HST_INVALID,
                        "%s is cut off: it has %" PRId64
                        " bytes, and its NPY header promises %" PRId64,
                        reader->in->name, size, reader->data_end);
    if (size > reader->data_end)
        return HST_FAIL(error, HST_INVALID,
                        "%s goes on past the end of its NPY array, at byte %" PRId64
                        "; give one array at a time",
                        reader->in->name, reader->data_end);
    return HST_OK;
}

static hst_status make_seekable(npy_reader *reader, hst_error *error)
{
    HST_TRY(input_make_seekable(reader->in, error));
    return check_size(reader, reader->in->size, error);
}

static hst_status open_any_type(npy_reader *reader, input *in, hst_error *error)
{
    *reader = (npy_reader){.in = in};
    HST_TRY(npy_header_read(in, &reader->header, error));
    int64_t bytes = 0;
    npy_data_size(&reader->header, &bytes);
    reader->dtype = reader->header.dtype == HST_F32 ? HST_F32 : HST_F64;
    reader->data_start = in->position;
    reader->data_end = in->position + bytes;
    if (in->size >= 0)
        HST_TRY(check_size(reader, in->size, error));
    reader->scratch = hst_zeroed(SCRATCH_VALUES, 2 * sizeof(double), "reading NPY", error);
    return reader->scratch ? HST_OK : HST_OUT_OF_MEMORY;
}

hst_status npy_reader_open(npy_reader *reader, input *in, hst_error *error)
{
    HST_TRY(open_any_type(reader, in, error));
    if (reader->header.dtype == HST_BOOL)
        return HST_FAIL(error, HST_INVALID,
                        "%s: the NPY type is bool, not float32, float64 or an integer", in->name);
    return HST_OK;
}

/* Reads `count` values from index `first` of the file, as it stores them. */
static hst_status read_run(npy_reader *reader, int64_t first, int64_t count, void *values,
                           hst_error *error)
{
    int64_t size = (int64_t)hst_dtype_size(reader->header.dtype);
    int64_t offset = reader->data_start + first * size;
    if (offset != reader->in->position)
        HST_TRY(make_seekable(reader, error));
    reader->in->position = offset;
    size_t bytes = (size_t)(count * size);
    size_t got = 0;
    HST_TRY(input_read(reader->in, values, bytes, &got, error));
    return got < bytes ? check_size(reader, reader->in->position, error) : HST_OK;
}

/* The rows go `spacing` values apart in the scratch space. */
static hst_status read_part(npy_reader *reader, const block *part, int64_t spacing,
                            hst_error *error)
{
    int64_t rows = part->view.shape[0];
    int64_t columns = part->view.shape[1];
    int64_t span = (rows - 1) * spacing + columns;
    int64_t row_bytes = spacing * (int64_t)hst_dtype_size(reader->header.dtype);
    if (spacing == part->pitch)
        HST_TRY(read_run(reader, part->first, span, reader->scratch, error));
    else
        for (int64_t row = 0; row < rows; row++)
            HST_TRY(read_run(reader, part->first + row * part->pitch, columns,
                             (char *)reader->scratch + row * row_bytes, error));
    hst_array values = hst_array_matrix(decode(reader, span), NULL, reader->dtype, rows, columns);
    values.strides[0] = spacing;
    matrix_copy(&part->view, &values);
    return HST_OK;
}

hst_status npy_read(npy_reader *reader, int64_t first_series, int64_t first_time,
                    const hst_array *tile, hst_error *error)
{
    block entire = block_of_tile(&reader->header, first_series, first_time, tile);
    if (is_one_run(&entire) && !reader->header.swapped && reader->dtype == reader->header.dtype)
        return read_run(reader, entire.first, tile->shape[0] * tile->shape[1],
                        matrix_at(tile, 0, 0), error);
    int64_t gap = entire.pitch - entire.view.shape[1];
    if (gap > 0 && entire.view.shape[0] > 1)
        HST_TRY(make_seekable(reader, error));
    int64_t spacing = gap <= SMALL_GAP_VALUES ? entire.pitch : entire.view.shape[1];
    int64_t max_rows = hst_max(1, SCRATCH_VALUES / hst_max(1, spacing));
    for (int64_t row = 0; row < entire.view.shape[0]; row += max_rows) {
        for (int64_t column = 0; column < entire.view.shape[1]; column += SCRATCH_VALUES) {
            block part = part_of_block(&entire, row, max_rows, column);
            HST_TRY(read_part(reader, &part, spacing, error));
        }
    }
    return HST_OK;
}

hst_status npy_reader_finish(npy_reader *reader, hst_error *error)
{
    input *in = reader->in;
    if (in->size >= 0)
        return check_size(reader, in->size, error);
    size_t got = SCRATCH_VALUES;
    while (got == SCRATCH_VALUES && in->position <= reader->data_end)
        HST_TRY(input_read(in, reader->scratch, SCRATCH_VALUES, &got, error));
    return check_size(reader, in->position, error);
}

void npy_reader_close(npy_reader *reader)
{
    free(reader->scratch);
    reader->scratch = NULL;
}

static hst_status read_array(npy_reader *reader, hst_array *array, hst_error *error)
{
    const npy_header *header = &reader->header;
    if (header->rank > HST_MAX_RANK)
        return HST_FAIL(error, HST_INVALID, "%s has rank %d; the most is %d", reader->in->name,
                        header->rank, HST_MAX_RANK);
    /* Check that a pipe holds what its header promises before allocating that much. */
    HST_TRY(make_seekable(reader, error));
    *array = (hst_array){.dtype = header->dtype, .rank = header->rank};
    int64_t count = 1;
    for (int i = 0; i < header->rank; i++) {
        int axis = header->fortran_order ? i : header->rank - 1 - i;
        array->shape[axis] = header->shape[axis];
        array->strides[axis] = count;
        count *= header->shape[axis];
    }
    if (count == 0)
        return HST_FAIL(error, HST_INVALID, "%s has no values", reader->in->name);
    size_t size = hst_dtype_size(header->dtype);
    unsigned char *bytes = array->data = hst_zeroed(count, size, reader->in->name, error);
    if (!bytes)
        return HST_OUT_OF_MEMORY;
    hst_memory_will_fill(bytes, count * (int64_t)size);
    size_t got = 0;
    HST_TRY(input_read(reader->in, bytes, (size_t)count * size, &got, error));
    if (header->swapped)
        swap_bytes(bytes, size, count);
    for (int64_t i = 0; header->dtype == HST_BOOL && i < count; i++)
        bytes[i] = bytes[i] != 0;
    return check_size(reader, reader->in->position, error);
}

hst_status npy_read_array(input *in, hst_array *array, hst_error *error)
{
    npy_reader reader;
    hst_status status = open_any_type(&reader, in, error);
    if (status == HST_OK)
        status = read_array(&reader, array, error);
    npy_reader_close(&reader);
    return status;
}

hst_status npy_write_array(output *out, const hst_array *array, hst_error *error)
{
    npy_header header = {.dtype = array->dtype, .rank = array->rank};
    memcpy(header.shape, array->shape, sizeof array->shape);
    int64_t bytes = 0;
    npy_data_size(&header, &bytes);
    HST_TRY(output_reserve(out, bytes, error));
    HST_TRY(npy_header_write(out, &header, error));
    return output_write(out, array->data, (size_t)bytes, error);
}

hst_status npy_writer_open(npy_writer *writer, output *out, const npy_header *header,
                           hst_error *error)
{
    *writer = (npy_writer){.out = out, .header = *header};
    int64_t bytes = 0;
    npy_data_size(header, &bytes);
    HST_TRY(output_reserve(out, bytes, error));
    HST_TRY(npy_header_write(out, header, error));
    writer->data_start = out->position;
    writer->scratch = hst_zeroed(SCRATCH_VALUES, sizeof(double), "writing NPY", error);
    return writer->scratch ? HST_OK : HST_OUT_OF_MEMORY;
}

/* For a block whose rows are each contiguous in memory. */
static hst_status write_rows(npy_writer *writer, const block *part, hst_error *error)
{
    int64_t size = (int64_t)hst_dtype_size(writer->header.dtype);
    int64_t runs = part->view.shape[0];
    int64_t run = part->view.shape[1];
    if (is_one_run(part)) {
        run *= runs;
        runs = 1;
    }
    for (int64_t row = 0; row < runs; row++) {
        int64_t offset = writer->data_start + (part->first + row * part->pitch) * size;
        HST_TRY(output_write_at(writer->out, offset, matrix_at(&part->view, row, 0),
                                (size_t)(run * size), error));
    }
    return HST_OK;
}

hst_status npy_write(npy_writer *writer, int64_t first_series, int64_t first_time,
                     const hst_array *tile, hst_error *error)
{
    block entire = block_of_tile(&writer->header, first_series, first_time, tile);
    int64_t columns = entire.view.shape[1];
    if (entire.view.strides[1] == 1 &&
        (entire.view.strides[0] == columns || entire.view.shape[0] == 1))
        return write_rows(writer, &entire, error);
    int64_t max_rows = hst_max(1, SCRATCH_VALUES / hst_max(1, columns));
    for (int64_t row = 0; row < entire.view.shape[0]; row += max_rows) {
        for (int64_t column = 0; column < columns; column += SCRATCH_VALUES) {
            block part = part_of_block(&entire, row, max_rows, column);
            hst_array packed = hst_array_matrix(writer->scratch, NULL, tile->dtype,
                                                part.view.shape[0], part.view.shape[1]);
            matrix_copy(&packed, &part.view);
            part.view = packed;
            HST_TRY(write_rows(writer, &part, error));
        }
    }
    return HST_OK;
}

void npy_writer_close(npy_writer *writer)
{
    free(writer->scratch);
    writer->scratch = NULL;
}
