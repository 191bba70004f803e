/* Reads a column of text where it lies, through Arrow's C stream interface: offsets of 32 or 64
 * bits, views, or a dictionary of any of those, in any number of chunks. */
#include "features.h"

#include <string.h>

/* The layouts are those of Arrow's specification. */
typedef struct arrow_schema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t child_count;
    struct arrow_schema **children;
    struct arrow_schema *dictionary;
    void (*release)(struct arrow_schema *);
    void *private_data;
} arrow_schema;

typedef struct arrow_array {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t buffer_count;
    int64_t child_count;
    const void **buffers;
    struct arrow_array **children;
    struct arrow_array *dictionary;
    void (*release)(struct arrow_array *);
    void *private_data;
} arrow_array;

typedef struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, arrow_schema *);
    int (*get_next)(struct arrow_stream *, arrow_array *);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *private_data;
} arrow_stream;

/* Text of up to 12 bytes stands in the view itself, from `prefix` on. */
typedef struct arrow_view {
    int32_t length;
    char prefix[4];
    int32_t buffer;
    int32_t offset;
} arrow_view;

enum { MAX_INLINE_BYTES = 12, PAGE_BITS = 12 };

typedef struct chunk {
    arrow_array array;
    int64_t first_row;
    int64_t end_row;
} chunk;

struct arrow_text {
    char layout;       /* 'u', 'U' or 'v' */
    char index_format; /* of a dictionary, or 0 */
    chunk *chunks;
    Py_ssize_t count;
    chunk **pages; /* the chunk of the first row of each 2^PAGE_BITS */
};

static inline bool is_null(const arrow_array *array, int64_t index)
{
    const uint8_t *valid = array->buffers[0];
    return array->null_count != 0 && valid && !(valid[index >> 3] >> (index & 7) & 1);
}

static inline const char *text_in(const arrow_array *array, char layout, int64_t row,
                                  size_t *length)
{
    int64_t index = array->offset + row;
    if (is_null(array, index))
        return NULL;
    if (layout == 'v') {
        const arrow_view *own = (const arrow_view *)array->buffers[1] + index;
        *length = (size_t)own->length;
        return own->length <= MAX_INLINE_BYTES
                   ? (const char *)own + offsetof(arrow_view, prefix)
                   : (const char *)array->buffers[2 + own->buffer] + own->offset;
    }
    const int32_t *narrow = array->buffers[1];
    const int64_t *wide = array->buffers[1];
    int64_t begin = layout == 'u' ? narrow[index] : wide[index];
    *length = (size_t)((layout == 'u' ? narrow[index + 1] : wide[index + 1]) - begin);
    return (const char *)array->buffers[2] + begin;
}

/* An index is never negative, so its sign does not matter. */
static int64_t index_at(const void *indices, char format, int64_t at)
{
    switch (format | ' ') {
    case 'c':
        return ((const uint8_t *)indices)[at];
    case 's':
        return ((const uint16_t *)indices)[at];
    case 'i':
        return ((const uint32_t *)indices)[at];
    default:
        return ((const int64_t *)indices)[at];
    }
}

static const char *cell_text(const void *context, int64_t row, size_t *length)
{
    const arrow_text *text = context;
    const chunk *part = text->pages[row >> PAGE_BITS];
    while (row >= part->end_row)
        part++;
    const arrow_array *array = &part->array;
    row -= part->first_row;
    if (!text->index_format)
        return text_in(array, text->layout, row, length);
    if (is_null(array, array->offset + row))
        return NULL;
    return text_in(array->dictionary, text->layout,
                   index_at(array->buffers[1], text->index_format, array->offset + row), length);
}

static bool read_schema(arrow_stream *stream, arrow_text *text)
{
    arrow_schema schema;
    if (stream->get_schema(stream, &schema) != 0)
        return PyErr_Format(PyExc_ValueError, "an Arrow stream has no schema");
    const char *format = schema.dictionary ? schema.dictionary->format : schema.format;
    bool is_text =
        strcmp(format, "u") == 0 || strcmp(format, "U") == 0 || strcmp(format, "vu") == 0;
    text->layout = format[0];
    text->index_format = (char)(schema.dictionary ? schema.format[0] : 0);
    if (!is_text)
        PyErr_Format(PyExc_TypeError, "an Arrow column of the format '%s' is not text", format);
    schema.release(&schema);
    return is_text;
}

static bool read_chunks(arrow_stream *stream, arrow_text *text)
{
    int64_t rows = 0;
    for (;; rows = text->chunks[text->count++].end_row) {
        chunk *chunks = PyMem_Realloc(text->chunks, (size_t)(text->count + 1) * sizeof *chunks);
        if (!chunks)
            return PyErr_NoMemory();
        text->chunks = chunks;
        chunk *next = &chunks[text->count];
        if (stream->get_next(stream, &next->array) != 0)
            return PyErr_Format(PyExc_ValueError, "an Arrow stream could not be read");
        if (!next->array.release)
            break;
        next->first_row = rows;
        next->end_row = rows + next->array.length;
    }
    if (!(text->pages = PyMem_Calloc((size_t)(rows >> PAGE_BITS) + 1, sizeof(chunk *))))
        return PyErr_NoMemory();
    chunk *part = text->chunks;
    for (int64_t row = 0; row < rows; row += 1 << PAGE_BITS) {
        while (row >= part->end_row)
            part++;
        text->pages[row >> PAGE_BITS] = part;
    }
    return true;
}

arrow_text *arrow_text_open(PyObject *capsule, hst_column *column)
{
    arrow_stream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    arrow_text *text = stream ? PyMem_Calloc(1, sizeof *text) : NULL;
    if (stream && !text)
        PyErr_NoMemory();
    if (!text || !read_schema(stream, text) || !read_chunks(stream, text)) {
        arrow_text_free(text);
        return NULL;
    }
    column->text = cell_text;
    column->context = text;
    return text;
}

void arrow_text_free(arrow_text *text)
{
    if (!text)
        return;
    for (Py_ssize_t i = 0; i < text->count; i++)
        text->chunks[i].array.release(&text->chunks[i].array);
    PyMem_Free(text->chunks);
    PyMem_Free(text->pages);
    PyMem_Free(text);
}
