/* An NPY file begins with six magic bytes, a major and a minor version, the header's length in two
 * little-endian bytes (four from version 2), and a Python dictionary such as
 *     {'descr': '<f8', 'fortran_order': False, 'shape': (3, 100), }
 * padded with spaces to end in a newline on a multiple of 64 bytes. */
#include "npy/npy.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_SIZE = 6, ALIGNMENT = 64, MAX_HEADER_BYTES = 1 << 20 };
static const unsigned char magic[MAGIC_SIZE] = {0x93, 'N', 'U', 'M', 'P', 'Y'};
static const char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

static const struct {
    const char *code;
    hst_dtype dtype;
} types[] = {
    {"f8", HST_F64}, {"f4", HST_F32}, {"i1", HST_I8},   {"i2", HST_I16},
    {"i4", HST_I32}, {"i8", HST_I64}, {"u1", HST_U8},   {"u2", HST_U16},
    {"u4", HST_U32}, {"u8", HST_U64}, {"b1", HST_BOOL},
};
enum { TYPE_COUNT = sizeof types / sizeof types[0] };

bool npy_data_size(const npy_header *header, int64_t *bytes)
{
    /* The room to spare covers the header, and integers widened to f64. */
    int64_t bound = 16;
    int64_t size = (int64_t)hst_dtype_size(header->dtype);
    for (int axis = 0; axis < header->rank; axis++) {
        if (__builtin_mul_overflow(bound, hst_max(header->shape[axis], 1), &bound))
            return false;
        size *= header->shape[axis];
    }
    *bytes = size;
    return true;
}

int64_t npy_series_count(const npy_header *header)
{
    int64_t count = 1;
    for (int axis = 0; axis < header->rank - 1; axis++)
        count *= header->shape[axis];
    return count;
}

int64_t npy_length(const npy_header *header)
{
    return header->shape[header->rank - 1];
}

void npy_series_index(const npy_header *header, int64_t series, int64_t index[NPY_MAX_RANK])
{
    for (int i = 0; i < header->rank - 1; i++) {
        int axis = header->fortran_order ? i : header->rank - 2 - i;
        index[axis] = series % header->shape[axis];
        series /= header->shape[axis];
    }
}

bool npy_is_recognised(const input *in)
{
    size_t size = (size_t)hst_min((int64_t)in->head_size, MAGIC_SIZE);
    return size > 0 && memcmp(in->head, magic, size) == 0;
}

/* Passes over `token`, if that comes next after white space. */
static bool take(const char **text, const char *token)
{
    *text += strspn(*text, " \t\r\n");
    if (strncmp(*text, token, strlen(token)) != 0)
        return false;
    *text += strlen(token);
    return true;
}

static bool take_string(const char **text, char *string, size_t size)
{
    if (!take(text, "'") && !take(text, "\""))
        return false;
    const char *end = strchr(*text, (*text)[-1]);
    if (!end)
        return false;
    snprintf(string, size, "%.*s", (int)(end - *text), *text);
    *text = end + 1;
    return true;
}

/* shape = "(" { integer ["L"] "," } ")", where the last comma may be left out */
static bool take_shape(const char **text, npy_header *header)
{
    if (!take(text, "("))
        return false;
    for (header->rank = 0; !take(text, ")"); header->rank++) {
        if (header->rank == NPY_MAX_RANK || !isdigit((unsigned char)**text))
            return false;
        char *end = NULL;
        /* A length past 2^63 saturates, and is then refused as too large. */
        header->shape[header->rank] = strtoll(*text, &end, 10);
        *text = end + (*end == 'L');
        if (!take(text, ",") && **text != ')')
            return false;
    }
    return true;
}

/* dictionary = "{" { string ":" value "," } "}", where the last comma may be left out */
static bool parse_dictionary(const char *text, npy_header *header, char *type, size_t type_size)
{
    bool has_order = false;
    bool has_shape = false;
    if (!take(&text, "{"))
        return false;
    while (!take(&text, "}")) {
        char key[16];
        if (!take_string(&text, key, sizeof key) || !take(&text, ":"))
            return false;
        bool valid = false;
        if (strcmp(key, "descr") == 0 && take(&text, "[")) {
            snprintf(type, type_size, "a record");
            return true;
        }
        if (strcmp(key, "descr") == 0) {
            valid = take_string(&text, type, type_size);
        } else if (strcmp(key, "fortran_order") == 0) {
            header->fortran_order = take(&text, "True");
            valid = has_order = header->fortran_order || take(&text, "False");
        } else if (strcmp(key, "shape") == 0) {
            valid = has_shape = take_shape(&text, header);
        }
        if (!valid || (!take(&text, ",") && *text != '}'))
            return false;
    }
    return type[0] && has_order && has_shape;
}

static bool parse_type(const char *type, npy_header *header)
{
    header->swapped = (*type == '<' || *type == '>') && *type != native_order;
    type += strchr("<>|=", *type) != NULL;
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        if (strcmp(type, types[i].code) == 0) {
            header->dtype = types[i].dtype;
            return true;
        }
    }
    return false;
}

static hst_status parse_header(const char *name, const char *text, npy_header *header,
                               hst_error *error)
{
    char type[32] = "";
    int64_t bytes = 0;
    if (!parse_dictionary(text, header, type, sizeof type))
        return HST_FAIL(error, HST_INVALID, "%s: the NPY header is damaged%s", name,
                        header->rank == NPY_MAX_RANK ? ", or has more than 64 axes" : "");
    if (!parse_type(type, header))
        return HST_FAIL(error, HST_INVALID,
                        "%s: the NPY type is %s, not float32, float64 or an integer", name, type);
    if (header->rank == 0)
        return HST_FAIL(error, HST_INVALID, "%s holds a single number, not a series", name);
    if (!npy_data_size(header, &bytes))
        return HST_FAIL(error, HST_INVALID, "%s: the size of the NPY shape overflows", name);
    return HST_OK;
}

static hst_status read_part(input *in, void *bytes, size_t size, hst_error *error)
{
    size_t count = 0;
    HST_TRY(input_read(in, bytes, size, &count, error));
    if (count < size)
        return HST_FAIL(error, HST_INVALID, "%s is cut off inside its NPY header", in->name);
    return HST_OK;
}

hst_status npy_header_read(input *in, npy_header *header, hst_error *error)
{
    *header = (npy_header){0};
    unsigned char start[MAGIC_SIZE + 2];
    HST_TRY(read_part(in, start, sizeof start, error));
    int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return HST_FAIL(error, HST_INVALID, "%s has NPY version %d; 1 to 3 are known", in->name,
                        version);
    unsigned char field[4] = {0};
    HST_TRY(read_part(in, field, version == 1 ? 2 : 4, error));
    int64_t length = field[0] | field[1] << 8 | field[2] << 16 | (int64_t)field[3] << 24;
    if (length > MAX_HEADER_BYTES)
        return HST_FAIL(error, HST_INVALID, "%s: the NPY header is damaged, or longer than %d MiB",
                        in->name, MAX_HEADER_BYTES >> 20);
    char *text = hst_zeroed(length + 1, 1, "the NPY header", error);
    if (!text)
        return HST_OUT_OF_MEMORY;
    hst_status status = read_part(in, text, (size_t)length, error);
    if (status == HST_OK)
        status = parse_header(in->name, text, header, error);
    free(text);
    return status;
}

hst_status npy_header_write(output *out, const npy_header *header, hst_error *error)
{
    enum { PREFIX = MAGIC_SIZE + 4 };
    char text[4 * ALIGNMENT + 21 * NPY_MAX_RANK];
    const char *code = header->dtype == HST_F16 ? "f2" : "u2";
    for (size_t i = 0; i < TYPE_COUNT; i++)
        code = types[i].dtype == header->dtype ? types[i].code : code;
    /* NumPy has no bfloat16. A record holds the bits, and cannot be taken for an integer. */
    bool is_record = header->dtype == HST_BF16;
    int size = PREFIX;
    size += sprintf(text + size, "{'descr': %s'%c%s'%s, 'fortran_order': %s, 'shape': (",
                    is_record ? "[('bfloat16', " : "", native_order, code, is_record ? ")]" : "",
                    header->fortran_order ? "True" : "False");
    for (int axis = 0; axis < header->rank; axis++)
        size += sprintf(text + size, "%s%" PRId64, axis ? ", " : "", header->shape[axis]);
    size += sprintf(text + size, "%s), }", header->rank == 1 ? "," : "");
    size += sprintf(text + size, "%*s", ALIGNMENT - size % ALIGNMENT, "\n");
    const unsigned char rest[] = {1, 0, (size - PREFIX) & 0xff, (size - PREFIX) >> 8};
    memcpy(mempcpy(text, magic, MAGIC_SIZE), rest, sizeof rest);
    return output_write(out, text, (size_t)size, error);
}
