#include "frame.h"

typedef struct rows {
    int64_t left;
    double sum;
} rows;

int64_t next_length(rows *from);
hst_status read_values(rows *from, float *values, int64_t length, hst_error *failure);
hst_status write_values(rows *to, const float *values, int64_t length, hst_error *failure);
hst_status filter_rows(void *in, void *out, hst_error *failure);

int64_t next_length(rows *from)
{
    return from->left--;
}

hst_status read_values(rows *from, float *values, int64_t length, hst_error *failure)
{
    (void)from, (void)failure;
    for (int64_t i = 0; i < length; i++)
        values[i] = 1;
    return HST_OK;
}

hst_status write_values(rows *to, const float *values, int64_t length, hst_error *failure)
{
    (void)failure;
    for (int64_t i = 0; i < length; i++)
        to->sum += values[i];
    return HST_OK;
}

const hst_stage *scale, *smooth;
#include EXAMPLE

int main(void)
{
    open_device();
    hst_program *program = build(
        "#include <hurstle/stage.h>\n"
        "HST_STAGE void scale(int n, float by, const float x[n], float y[n])\n"
        "{ HST_PARALLEL for (int i = 0; i < n; i++) y[i] = by * x[i]; }\n"
        "HST_STAGE void smooth(int n, const float x[n], float y[n])\n"
        "{ HST_PARALLEL for (int i = 0; i < n; i++) y[i] = (x[i] + x[i ? i - 1 : 0]) / 2; }\n");
    CHECK(hst_program_stage(program, "scale", &scale, &error) == HST_OK);
    CHECK(hst_program_stage(program, "smooth", &smooth, &error) == HST_OK);
    rows in = {.left = 3};
    rows out = {0};
    CHECK(filter_rows(&in, &out, &error) == HST_OK && out.sum == 2 * (3 + 2 + 1));
}
