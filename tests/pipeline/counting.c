#include "counting.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

hst_device *device;
const hst_port any_row = {HST_F64, 1, {0}};

int64_t counting_length(const counting *stream, int64_t index)
{
    return 1 + index * 7919 % stream->longest;
}

static double value_at(int64_t index, int64_t position)
{
    return 1e6 * (double)index + (double)position;
}

hst_status counting_source(void *context, int64_t index, hst_item *item, hst_error *error)
{
    counting *stream = context;
    if (stream->items && index == stream->items) {
        hst_item_end(item);
        return HST_OK;
    }
    int64_t length = counting_length(stream, index);
    void *data = NULL;
    hst_status status = hst_item_array(item, 0, &length, &data, error);
    for (int64_t i = 0; status == HST_OK && i < length; i++)
        ((double *)data)[i] = value_at(index, i);
    stream->made = index + 1;
    int64_t in_flight = index + 1 - stream->taken;
    if (in_flight > stream->max_in_flight)
        stream->max_in_flight = in_flight;
    return status;
}

hst_status counting_sink(void *context, int64_t index, const hst_array *arrays, size_t count,
                         hst_error *error)
{
    counting *stream = context;
    if (index != stream->taken || count != 1 || arrays[0].rank != 1 || arrays[0].offset != 0 ||
        arrays[0].shape[0] != counting_length(stream, index))
        return fail_with(error, HST_INVALID, "the wrong item came");
    for (int64_t i = 0; i < arrays[0].shape[0]; i++)
        if (((const double *)arrays[0].data)[i] != value_at(index, i) + stream->added)
            return fail_with(error, HST_INVALID, "a wrong value came");
    stream->taken++;
    return HST_OK;
}

hst_pipeline *pipeline_from(hst_source_function *source, void *context, int depth)
{
    hst_pipeline *pipeline = NULL;
    hst_pipeline_options options = {sizeof options, depth};
    assert_ok(hst_pipeline_create(device, &options, &pipeline, &test_error));
    assert_ok(hst_pipeline_add_source(pipeline, source, context, &any_row, 1, &test_error));
    return pipeline;
}

const hst_part_time *part_named(const hst_pipeline *pipeline, const char *name)
{
    const hst_part_time *part = NULL;
    for (size_t i = 0; (part = hst_pipeline_part_at(pipeline, i)); i++)
        if (strcmp(part->name, name) == 0)
            return part;
    fail_msg("the report has no %s:\n%s", name, hst_pipeline_report(pipeline));
    return NULL;
}

hst_memory_info memory_now(hst_memory_kind kind)
{
    hst_memory_info info = {.size = sizeof info};
    assert_ok(hst_memory_describe(device, kind, &info, &test_error));
    return info;
}

bool wait_until(atomic_llong *counter, int64_t value)
{
    for (int tries = 0; tries < 60000 && *counter < value; tries++)
        usleep(1000);
    return *counter >= value;
}

hst_status fail_with(hst_error *error, hst_status status, const char *message)
{
    snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}
