#include "io/picture.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

bool picture_is_recognised(const input *in)
{
    return in->head_size >= 4 && memcmp(in->head, "\x89PNG", 4) == 0;
}

#ifndef HURSTLE_HAS_PNG

static hst_status refuse(const char *name, hst_error *error)
{
    return HST_FAIL(
        error, HST_UNSUPPORTED,
        "%s: this hurstle was built without libpng; install libpng-dev and build it again", name);
}

hst_status picture_read(input *in, hst_array *array, hst_error *error)
{
    (void)array;
    return refuse(in->name, error);
}

hst_status picture_check(const char *name, hst_dtype dtype, int rank, const int64_t *shape,
                         hst_error *error)
{
    (void)dtype, (void)rank, (void)shape;
    return refuse(name, error);
}

hst_status picture_write(output *out, const hst_array *array, hst_error *error)
{
    (void)array;
    return refuse(out->name, error);
}

#else

#include <png.h>
#include <stdlib.h>

/* Deflate shrinks nothing by more than this. */
enum { BEST_COMPRESSION = 1032 };

static const bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

/* libpng leaves by longjmp, so a failure is known by the error's status. */
typedef struct png_file {
    const char *name;
    input *in;
    output *out;
    hst_error *error;
    bool lacks_memory;
} png_file;

static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    void *memory = malloc(size);
    ((png_file *)png_get_mem_ptr(png))->lacks_memory |= !memory;
    return memory;
}

static void release(png_structp png, png_voidp memory)
{
    (void)png;
    free(memory);
}

static void on_error(png_structp png, png_const_charp message)
{
    const png_file *file = png_get_error_ptr(png);
    hst_error_set(file->error, file->in ? HST_INVALID : HST_IO_ERROR,
                  file->in ? "%s is a damaged PNG file: %s" : "cannot write %s: %s", file->name,
                  message);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that hold no samples. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size)
{
    const png_file *file = png_get_error_ptr(png);
    size_t count = 0;
    if (input_read(file->in, bytes, size, &count, file->error) != HST_OK)
        png_longjmp(png, 1);
    if (count < size)
        png_error(png, "it is cut off");
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size)
{
    const png_file *file = png_get_error_ptr(png);
    if (output_write(file->out, bytes, size, file->error) != HST_OK)
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static hst_status decode(png_structp png, png_infop info, const png_file *file, hst_array *array)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    int64_t height = png_get_image_height(png, info);
    int64_t width = png_get_image_width(png, info);
    if ((int64_t)png_get_rowbytes(png, info) > file->in->size * BEST_COMPRESSION / height)
        png_error(png, "it is too short for the size in its header");
    png_set_expand(png);
    if (is_little_endian)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    int64_t channels = png_get_channels(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    *array = (hst_array){.data = hst_zeroed(height, row_bytes, file->name, file->error),
                         .dtype = png_get_bit_depth(png, info) == 16 ? HST_U16 : HST_U8,
                         .rank = channels == 1 ? 2 : 3,
                         .shape = {height, width, channels},
                         .strides = {width * channels, channels, 1}};
    if (!array->data)
        return HST_OUT_OF_MEMORY;
    for (int pass = 0; pass < passes; pass++)
        for (int64_t row = 0; row < height; row++)
            png_read_row(png, (png_bytep)array->data + (size_t)row * row_bytes, NULL);
    png_read_end(png, NULL);
    return HST_OK;
}

static hst_status encode(png_structp png, png_infop info, const hst_array *array)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    int64_t channels = array->rank == 3 ? array->shape[2] : 1;
    size_t size = hst_dtype_size(array->dtype);
    size_t row_bytes = (size_t)(array->shape[1] * channels) * size;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)array->shape[1], (png_uint_32)array->shape[0],
                 8 * (int)size, colour_types[channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    if (is_little_endian)
        png_set_swap(png);
    for (int64_t row = 0; row < array->shape[0]; row++)
        png_write_row(png, (png_const_bytep)array->data + (size_t)row * row_bytes);
    png_write_end(png, NULL);
    return HST_OK;
}

static hst_status refuse_memory(const png_file *file)
{
    return HST_FAIL(file->error, HST_OUT_OF_MEMORY, "no memory for %s", file->name);
}

static hst_status guard(png_structp png, png_infop info, const png_file *file, hst_array *array)
{
    if (!info)
        return refuse_memory(file);
    if (setjmp(png_jmpbuf(png)))
        return file->lacks_memory ? refuse_memory(file) : file->error->status;
    return file->in ? decode(png, info, file, array) : encode(png, info, array);
}

hst_status picture_read(input *in, hst_array *array, hst_error *error)
{
    HST_TRY(input_make_seekable(in, error));
    png_file file = {in->name, in, NULL, error, false};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &file, on_error, on_warning,
                                               &file, allocate, release);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, NULL, read_bytes);
    hst_status status = guard(png, info, &file, array);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

hst_status picture_check(const char *name, hst_dtype dtype, int rank, const int64_t *shape,
                         hst_error *error)
{
    if (dtype != HST_U8 && dtype != HST_U16)
        return HST_FAIL(error, HST_INVALID, "%s: PNG holds u8 or u16, not %s; write NPY instead",
                        name, hst_dtype_name(dtype));
    if (rank < 2 || rank > 3 || (rank == 3 && shape[2] > 4) || shape[0] > PNG_UINT_31_MAX ||
        shape[1] > PNG_UINT_31_MAX)
        return HST_FAIL(
            error, HST_INVALID,
            "%s: PNG holds [height][width] or [height][width][1 to 4]; write NPY instead", name);
    return HST_OK;
}

hst_status picture_write(output *out, const hst_array *array, hst_error *error)
{
    HST_TRY(picture_check(out->name, array->dtype, array->rank, array->shape, error));
    png_file file = {out->name, NULL, out, error, false};
    hst_array view = *array;
    png_structp png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, &file, on_error, on_warning,
                                                &file, allocate, release);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, NULL, write_bytes, flush_nothing);
    hst_status status = guard(png, info, &file, &view);
    png_destroy_write_struct(&png, &info);
    return status;
}

#endif
