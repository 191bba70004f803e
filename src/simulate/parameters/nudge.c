#include "simulate/parameters/nudge.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The distance over which the results may bend, as the number moves. */
static double scale_of(const hst_nudge *nudge)
{
    const hst_value *value = &nudge->setup->values[nudge->place];
    if (value->form != HST_VALUE_LIST && value->form != HST_VALUE_CURVE)
        return fabs(value->low);
    int stride = value->form == HST_VALUE_CURVE ? 2 : 1;
    const double *own = value->numbers + nudge->number;
    if (stride == 2 && nudge->number % 2 == 0) {
        double before = nudge->number > 0 ? own[0] - own[-2] : INFINITY;
        double after = nudge->number + 2 < value->count ? own[2] - own[0] : INFINITY;
        return fmin(nudge->setup->grid.horizon, fmin(before, after));
    }
    double largest = 0;
    for (int64_t i = stride - 1; i < value->count; i += stride)
        largest = fmax(largest, fabs(value->numbers[i]));
    /* A curve may be under a root, which bends ever faster towards its bound. */
    double room = *own - nudge->setup->model->parameters[nudge->place]->lower;
    if (stride == 2 && room > 0)
        largest = fmin(largest, 10 * room);
    return largest > 0 ? largest : 1;
}

static hst_status take_difference(const hst_nudge *nudge, const hst_setup *moved, double *number,
                                  int64_t count, double *slopes, hst_error *error)
{
    double step = HST_NUDGE * scale_of(nudge);
    const double ends[] = {*number - step, *number + step};
    double *results[2] = {NULL, NULL};
    hst_status status = HST_OK;
    for (int side = 0; side < 2 && status == HST_OK; side++) {
        *number = ends[side];
        status = nudge->evaluate(nudge->context, moved, &results[side], error);
    }
    for (int64_t i = 0; i < count && status == HST_OK; i++) {
        slopes[i] = (results[1][i] - results[0][i]) / (ends[1] - ends[0]);
        if (!isfinite(slopes[i]))
            status = HST_INVALID;
    }
    free(results[0]);
    free(results[1]);
    if (status != HST_INVALID)
        return status;
    return HST_FAIL(error, status,
                    "%s has no derivative in %s at these values, which are at the edge of those it "
                    "takes",
                    moved->model->name, moved->model->parameters[nudge->place]->name);
}

hst_status hst_nudge_slopes(const hst_nudge *nudge, int64_t count, double *slopes, hst_error *error)
{
    hst_setup moved = *nudge->setup;
    hst_value *value = &moved.values[nudge->place];
    if (value->form != HST_VALUE_LIST && value->form != HST_VALUE_CURVE)
        return take_difference(nudge, &moved, &value->low, count, slopes, error);
    double *numbers = hst_allocate(value->count, sizeof *numbers);
    if (!numbers)
        return HST_FAIL_MEMORY(error, "a parameter");
    value->numbers = memcpy(numbers, value->numbers, (size_t)value->count * sizeof *numbers);
    hst_status status =
        take_difference(nudge, &moved, numbers + nudge->number, count, slopes, error);
    free(numbers);
    return status;
}
