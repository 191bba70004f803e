#include "commands/run/array_file.h"

#include "base/memory.h"
#include "io/ending.h"
#include "io/picture.h"
#include "npy/npy.h"
#include "support/report.h"

#include <stdlib.h>
#include <string.h>

static hst_status read_any(input *in, hst_array *array, bool *is_picture, hst_error *error)
{
    *is_picture = picture_is_recognised(in);
    if (*is_picture)
        return picture_read(in, array, error);
    if (npy_is_recognised(in))
        return npy_read_array(in, array, error);
    return HST_FAIL(error, HST_INVALID, "%s is %s", in->name,
                    in->head_size ? "neither NPY nor PNG" : "empty");
}

hst_status array_file_read(const char *path, hst_array *array, bool *is_picture, hst_error *error)
{
    input in;
    *array = (hst_array){.data = NULL};
    hst_status status = input_open(&in, path, error);
    if (status == HST_OK)
        status = read_any(&in, array, is_picture, error);
    input_close(&in);
    return status;
}

static void put_sample(void *data, hst_dtype dtype, int64_t index, uint16_t sample)
{
    size_t size = hst_dtype_size(dtype);
    if (dtype == HST_F32)
        ((float *)data)[index] = sample;
    else if (dtype == HST_F64)
        ((double *)data)[index] = sample;
    else if (size == 1)
        ((uint8_t *)data)[index] = (uint8_t)sample;
    else if (size == 2)
        ((uint16_t *)data)[index] = sample;
    else if (size == 4)
        ((uint32_t *)data)[index] = sample;
    else
        ((uint64_t *)data)[index] = sample;
}

/* One or two channels are grey, and an even count ends in alpha. */
static uint16_t get_sample(const hst_array *picture, int64_t pixel, int64_t channel, bool is_alpha)
{
    int64_t channels = picture->shape[2];
    bool is_wide = picture->dtype == HST_U16;
    if (is_alpha && channels % 2)
        return is_wide ? UINT16_MAX : UINT8_MAX;
    int64_t index = pixel * channels + (is_alpha ? channels - 1 : channels < 3 ? 0 : channel);
    return is_wide ? ((const uint16_t *)picture->data)[index]
                   : ((const uint8_t *)picture->data)[index];
}

hst_status array_file_adapt(const char *path, const hst_stage_parameter *parameter,
                            hst_array *picture, hst_error *error)
{
    int64_t held = picture->shape[2];
    int64_t wanted = parameter->rank == 2 ? 1 : parameter->rank == 3 ? parameter->shape[2] : 0;
    int64_t channels = wanted >= 1 && wanted <= 4 && (wanted >= 3 || held < 3) ? wanted : held;
    bool widens = hst_dtype_size(parameter->dtype) > hst_dtype_size(picture->dtype);
    int64_t pixels = picture->shape[0] * picture->shape[1];
    hst_array adapted = {.dtype = widens ? parameter->dtype : picture->dtype,
                         .rank = channels > 1 || parameter->rank == 3 ? 3 : 2,
                         .shape = {picture->shape[0], picture->shape[1], channels},
                         .strides = {picture->shape[1] * channels, channels, 1}};
    picture->rank = adapted.rank;
    if (channels == held && !widens)
        return HST_OK;
    adapted.data = hst_zeroed(pixels * channels, hst_dtype_size(adapted.dtype), path, error);
    if (!adapted.data)
        return HST_OUT_OF_MEMORY;
    if (held % 2 == 0 && channels % 2)
        notice("%s: its alpha channel is left out, since %s has none", path, parameter->name);
    for (int64_t pixel = 0; pixel < pixels; pixel++)
        for (int64_t channel = 0; channel < channels; channel++)
            put_sample(
                adapted.data, adapted.dtype, pixel * channels + channel,
                get_sample(picture, pixel, channel, channels % 2 == 0 && channel == channels - 1));
    free(picture->data);
    *picture = adapted;
    return HST_OK;
}

hst_status array_file_open(output *out, const char *path, const hst_stage_parameter *parameter,
                           hst_error *error)
{
    const char *dot = strrchr(path, '.');
    if (path_has_ending(path, ".png"))
        HST_TRY(picture_check(path, parameter->dtype, parameter->rank, parameter->shape, error));
    else if (dot && !strchr(dot, '/') && !path_has_ending(path, ".npy"))
        return HST_FAIL(error, HST_INVALID, "%s: the formats are .npy and .png, not %s", path, dot);
    HST_TRY(output_open(out, path, error));
    if (out->is_terminal)
        return HST_FAIL(error, HST_INVALID, "%s is a terminal, and NPY is binary", out->name);
    return HST_OK;
}

hst_status array_file_write(output *out, const hst_array *array, hst_error *error)
{
    return path_has_ending(out->name, ".png") ? picture_write(out, array, error)
                                              : npy_write_array(out, array, error);
}
