/* An input is a line such as "gbm mu=0..1 --at 0.5", and then the NPY file for any "name=@". It
 * goes through all that a plan does before it needs a device. */
#include "harness.h"

#include "base/error.h"
#include "base/size.h"
#include "base/text.h"
#include "commands/simulate/model_arguments.h"
#include "device/array.h"
#include "simulate/sinks/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 256 };

/* A parameter's array has one or two axes, and here it is in host memory. */
hst_status hst_array_copy(const hst_array *to, const hst_array *from, hst_stream *stream,
                          hst_error *error)
{
    (void)stream;
    (void)error;
    int64_t size = (int64_t)hst_dtype_size(to->dtype);
    int64_t columns = from->rank == 2 ? from->shape[1] : 1;
    for (int64_t i = 0; i < hst_array_count(to); i++) {
        int64_t place = i / columns * from->strides[0] + i % columns * from->strides[1];
        memcpy((char *)to->data + i * size, (char *)from->data + place * size, (size_t)size);
    }
    return HST_OK;
}

static void check_range(const hst_parameter_info *info, double number)
{
    REQUIRE(isfinite(number) && number >= info->lower && number <= info->upper);
    REQUIRE(!(info->lower_open && number == info->lower));
    REQUIRE(!(info->upper_open && number == info->upper));
}

static hst_bytes spell(const hst_value *value)
{
    hst_bytes text = {0};
    const char *const laws[] = {
        [LAW_UNIFORM] = "", [LAW_LOG_UNIFORM] = "log:", [LAW_CHOICE] = "choice:"};
    REQUIRE(hst_bytes_print(&text, "%s", laws[value->law]));
    if (!value->numbers)
        REQUIRE(hst_bytes_print(&text, "%.17g", value->low));
    if (value->form == HST_VALUE_RANGE && !value->numbers)
        REQUIRE(hst_bytes_print(&text, "..%.17g", value->high));
    for (int64_t i = 0; value->numbers && i < value->count; i++) {
        const char *mark = value->form == HST_VALUE_CURVE && i % 2 ? ":" : ",";
        REQUIRE(hst_bytes_print(&text, "%s%.17g", i ? mark : "", value->numbers[i]));
    }
    return text;
}

static void check_value(const hst_parameter_info *info, const hst_value *value)
{
    if (info->kind == HST_PARAMETER_CHOICE) {
        REQUIRE(info->choices[(int)value->low]);
        return;
    }
    bool is_curve = value->form == HST_VALUE_CURVE;
    REQUIRE(value->low <= value->high && !(is_curve && value->count % 2));
    if (!value->numbers) {
        check_range(info, value->low);
        check_range(info, value->high);
    }
    for (int64_t i = is_curve; value->numbers && i < value->count; i += 1 + is_curve)
        check_range(info, value->numbers[i]);
    if (value->form == HST_VALUE_ARRAY)
        return;
    hst_error error = {0};
    hst_value again = {0};
    hst_bytes text = spell(value);
    REQUIRE_OK(hst_value_read(info, &(hst_parameter){.text = text.data}, 1, &again, &error),
               &error);
    hst_bytes same = spell(&again);
    REQUIRE(again.form == value->form && strcmp(same.data, text.data) == 0);
    free(again.numbers);
    hst_bytes_free(&same);
    hst_bytes_free(&text);
}

static hst_status plan(const hst_simulation_options *options, hst_setup *setup,
                       hst_model_needs *needs, hst_selection *kept, hst_error *error)
{
    HST_TRY(hst_model_find(options->model, &setup->model, error));
    HST_TRY(hst_setup_read(setup, options->parameters, options->parameter_count, error));
    const hst_model *model = (const hst_model *)setup->model;
    for (size_t i = 0; i < model->info.parameter_count; i++)
        check_value(model->info.parameters[i], &setup->values[i]);
    setup->events = model->info.has_events ? options->events : 0;
    *needs = model->needs;
    needs->component_count = model->info.component_count;
    needs->components = model->info.components;
    if (model->check)
        HST_TRY(hst_setup_check(setup, model->check, error));
    if (model->prepare)
        HST_TRY(model->prepare(setup->lows, setup, needs, error));
    return hst_selection_read(options, setup, needs, kept, error);
}

static void check_plan(const hst_simulation_options *options)
{
    hst_setup setup = {.grid = {options->steps, options->horizon, options->dtype},
                       .dt = options->horizon / (double)options->steps,
                       .paths_per_draw = 1};
    hst_model_needs needs = {0};
    hst_selection kept = {0};
    hst_error error = {0};
    if (is_accepted(plan(options, &setup, &needs, &kept, &error), HST_INVALID, &error)) {
        REQUIRE(kept.length > 0 && kept.component_count > 0);
        REQUIRE(kept.output_count <= HST_MAX_OUTPUTS && needs.normals <= HST_MAX_NORMALS);
        REQUIRE(needs.order >= 0 && needs.burn_in >= 0 && needs.burn_in <= HST_MAX_STEPS);
        for (int64_t i = 0; i < needs.table_size; i++)
            REQUIRE(!isnan(needs.table[i]));
    }
    free(kept.marks);
    free(needs.table);
    hst_setup_free(&setup);
}

/* No word may name a file but the input's own. */
static void read_words(words *line, const char *path)
{
    char renamed[MAX_WORDS][64];
    for (int i = 0; line->items[i]; i++) {
        const char *word = line->items[i];
        if (!strstr(word, "=@"))
            continue;
        int length = (int)strcspn(word, "=");
        hst_format(renamed[i], sizeof renamed[i], "%.*s=@%s", length < 24 ? length : 24, word,
                   path);
        line->items[i] = renamed[i];
    }
    model_arguments model = {.options = {.steps = 16, .horizon = 1}};
    hst_simulation_options *options = &model.options;
    bool is_single = false;
    const flag flags[] = {
        {"--steps", "N", "", .count = &options->steps, .most = MAX_STEPS},
        {"--horizon", "T", "", .positive = &options->horizon},
        {"--every", "K", "", .count = &options->every},
        {"--at", "T1,T2,...", "", .text = &model.times_text},
        {"--events", "N", "", .count = &options->events, .most = MAX_STEPS},
        {"--component", "NAME", "", .list = &model.component_names, .takes_one = true},
        {"--noise", NULL, "", .given = &options->noise},
        {"--f32", NULL, "", .given = &is_single},
    };
    const option_spec spec = {
        "simulate", "", "", flags, HST_COUNT(flags), MAX_WORDS, .has_parameters = true};
    word_list operands = {0};
    bool helped = false;
    hst_error error = {0};
    hst_status status = arguments_parse(&spec, line->items, &operands, &helped, &error);
    if (status == HST_OK)
        status = model_arguments_read(&model, &operands, &spec, &error);
    options->dtype = is_single ? HST_F32 : HST_F64;
    if (is_accepted(status, HST_INVALID, &error) && options->model)
        check_plan(options);
    model_arguments_free(&model);
    word_list_free(&operands);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    words line = take_words(&data, &size);
    memory_file file = file_of(data, size);
    read_words(&line, file.path);
    file_close(&file);
    free(line.text);
    return 0;
}
