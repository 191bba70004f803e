#include "frame.h"

const hst_stage *advance, *observe;
const hst_parameter fluid[] = {{"a", .value = 1}, {"b", .value = 2}, {"c", .value = -2}};
const hst_parameter view[] = {{"gain", .value = 2}, {"offset", .value = 1}};
hst_pipeline *pipeline;

static hst_status start(void *context, int64_t index, hst_item *item, hst_error *failure)
{
    (void)context;
    void *value = NULL;
    if (index > 0)
        hst_item_end(item);
    else if (hst_item_array(item, 0, NULL, &value, failure) == HST_OK)
        *(float *)value = 0;
    return HST_OK;
}

static hst_status count(void *context, int64_t index, const hst_array *arrays, size_t array_count,
                        hst_error *failure)
{
    (void)array_count, (void)failure;
    *(int *)context += *(const float *)arrays[0].data == (float)(2000 * (index + 1) + 1);
    return HST_OK;
}

int main(void)
{
    open_device();
    hst_program *program =
        build("#include <hurstle/stage.h>\n"
              "HST_STAGE void advance(float a, float b, float c, const float x[1], float y[1])\n"
              "{ HST_PARALLEL for (int i = 0; i < 1; i++) y[i] = x[i] + a + b + c; }\n"
              "HST_STAGE void observe(float gain, float offset, const float x[1], float y[1])\n"
              "{ HST_PARALLEL for (int i = 0; i < 1; i++) y[i] = gain * x[i] + offset; }\n");
    const hst_port port = {HST_F32, 1, {1}};
    CHECK(hst_program_stage(program, "advance", &advance, &error) == HST_OK);
    CHECK(hst_program_stage(program, "observe", &observe, &error) == HST_OK);
    CHECK(hst_pipeline_create(device, NULL, &pipeline, &error) == HST_OK);
    CHECK(hst_pipeline_add_source(pipeline, start, NULL, &port, 1, &error) == HST_OK);
#include EXAMPLE
    int right = 0;
    CHECK(hst_pipeline_run(pipeline, count, &right, &error) == HST_OK && right == 10);
}
