/* A mix's labels: the model's index, then each name that any model draws. A model that holds such a
 * parameter fixed gives its value, and one that lacks it gives NaN. */
#include "simulate/mix/mix.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int position_of(const char *const *names, int count, const char *name)
{
    int position = 0;
    while (position < count && strcmp(names[position], name) != 0)
        position++;
    return position;
}

static hst_status gather_names(hst_mix *mix, hst_error *error)
{
    mix->label_names =
        hst_zeroed(1 + mix->count * HST_MAX_PARAMETERS, sizeof(char *), "the labels", error);
    if (!mix->label_names)
        return HST_OUT_OF_MEMORY;
    mix->label_names[mix->label_count++] = "model";
    for (int i = 0; i < mix->count; i++) {
        const hst_simulation *member = mix->members[i];
        for (int k = 0; k < member->setup.label_count; k++) {
            int position = position_of(mix->label_names, mix->label_count, member->labels[k]);
            if (position == 0)
                return HST_FAIL(error, HST_INVALID,
                                "a parameter of %s is called model, as a mix's first label is; "
                                "rename it",
                                member->setup.model->name);
            if (position == mix->label_count)
                mix->label_names[mix->label_count++] = member->labels[k];
        }
    }
    return HST_OK;
}

enum { RANGE_NUMBERS = 3 };

/* As parameters/portable/law.h has it. */
typedef struct label_law {
    int kind;
    int64_t count;
    const double *numbers;
} label_law;

static label_law law_of_value(const hst_value *value, double spare[RANGE_NUMBERS])
{
    if (value->law == LAW_CHOICE)
        return (label_law){LAW_CHOICE, value->count, value->numbers};
    spare[0] = value->low;
    spare[1] = value->high;
    spare[2] = hst_law_octaves(value->law, value->low, value->high);
    return (label_law){value->law, RANGE_NUMBERS, spare};
}

/* The law of one label in member `index`. It may point into `spare`. */
static label_law law_of(const hst_mix *mix, int index, int label, double spare[RANGE_NUMBERS])
{
    const hst_setup *setup = &mix->members[index]->setup;
    spare[0] = label == 0 ? (double)index : NAN;
    for (size_t i = 0; label > 0 && i < setup->model->parameter_count; i++) {
        const hst_parameter_info *info = setup->model->parameters[i];
        const hst_value *value = &setup->values[i];
        if (strcmp(info->name, mix->label_names[label]) != 0)
            continue;
        if (hst_value_varies(value))
            return law_of_value(value, spare);
        if (value->form == HST_VALUE_NUMBER && info->kind != HST_PARAMETER_CHOICE)
            spare[0] = value->low;
    }
    return (label_law){LAW_CHOICE, 1, spare};
}

typedef struct tables {
    hst_mix_label *labels;
    double *numbers;
    int64_t count;
    int64_t capacity;
} tables;

static hst_status fill_tables(const hst_mix *mix, tables *made, hst_error *error)
{
    for (int i = 0; i < mix->count * mix->label_count; i++) {
        double spare[RANGE_NUMBERS];
        int label = i % mix->label_count;
        label_law law = law_of(mix, i / mix->label_count, label, spare);
        if (made->count + law.count > INT32_MAX)
            return HST_FAIL(error, HST_INVALID, "the mix's choices have over 2^31 - 1 numbers");
        double *numbers = hst_grow(made->numbers, &made->capacity, made->count + law.count,
                                   sizeof *numbers, "the labels", error);
        if (!numbers)
            return HST_OUT_OF_MEMORY;
        made->numbers = numbers;
        made->labels[i] = (hst_mix_label){law.kind, hst_drawn_hash(mix->label_names[label]),
                                          (int)made->count, (int)law.count};
        memcpy(numbers + made->count, law.numbers, (size_t)law.count * sizeof *numbers);
        made->count += law.count;
    }
    return HST_OK;
}

hst_status hst_mix_plan_labels(hst_mix *mix, hst_error *error)
{
    HST_TRY(gather_names(mix, error));
    const hst_simulation *first = mix->members[0];
    int64_t count = (int64_t)mix->count * mix->label_count;
    tables made = {.labels = hst_zeroed(count, sizeof *made.labels, "the labels", error)};
    hst_status status = made.labels ? fill_tables(mix, &made, error) : HST_OUT_OF_MEMORY;
    if (status == HST_OK)
        status = hst_gpu_upload(first->device, made.labels, count * (int64_t)sizeof *made.labels,
                                &mix->labels, error);
    if (status == HST_OK)
        status = hst_gpu_upload_reals(first->device, made.numbers, made.count,
                                      first->setup.grid.dtype, &mix->numbers, error);
    free(made.labels);
    free(made.numbers);
    return status;
}
