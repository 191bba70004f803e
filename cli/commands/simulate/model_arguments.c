#include "commands/simulate/model_arguments.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "io/output.h"
#include "npy/npy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hst_status read_array(const char *path, hst_array *array, hst_error *error)
{
    input in = {0};
    hst_status status = input_open(&in, path, error);
    if (status == HST_OK && !npy_is_recognised(&in))
        status = HST_FAIL(error, HST_INVALID, "%s is not an NPY file", path);
    if (status == HST_OK)
        status = npy_read_array(&in, array, error);
    input_close(&in);
    return status;
}

static const hst_parameter_info *find_parameter(const hst_model_info *info, const char *name)
{
    for (size_t i = 0; i < info->parameter_count; i++)
        if (strcmp(info->parameters[i]->name, name) == 0)
            return info->parameters[i];
    return NULL;
}

/* The library refuses an unknown parameter, but does not know the flags. */
static hst_status refuse_bare_flag(const char *model, const char *name, const option_spec *spec,
                                   hst_error *error)
{
    const flag *meant = flag_spelt_bare(spec, name);
    const hst_model_info *info = NULL;
    if (!meant || !model)
        return HST_OK;
    HST_TRY(hst_model_find(model, &info, error));
    if (find_parameter(info, name))
        return HST_OK;
    return HST_FAIL(error, HST_INVALID, "%s has no parameter '%s'; did you mean the flag %s?",
                    model, name, meant->name);
}

static hst_status read_parameter(model_arguments *model, const char *argument,
                                 const option_spec *spec, hst_error *error)
{
    const char *equals = strchr(argument, '=');
    if (!equals || equals == argument)
        return HST_FAIL(error, HST_INVALID, "expected a parameter as name=value, not '%s'",
                        argument);
    size_t index = model->options.parameter_count++;
    hst_parameter *parameter = &model->parameters[index];
    parameter->name = strndup(argument, (size_t)(equals - argument));
    if (!parameter->name)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for the parameters");
    HST_TRY(refuse_bare_flag(model->options.model, parameter->name, spec, error));
    parameter->text = equals + 1;
    if (parameter->text[0] != '@')
        return HST_OK;
    parameter->array = &model->arrays[index];
    return read_array(parameter->text + 1, &model->arrays[index], error);
}

/* `what` begins the refusal, as in "--at takes times". */
static hst_status read_numbers(const char *text, const char *what, double **numbers, size_t *count,
                               hst_error *error)
{
    *numbers = hst_zeroed((int64_t)strlen(text) + 1, sizeof(double), "a list of numbers", error);
    if (!*numbers)
        return HST_OUT_OF_MEMORY;
    for (const char *at = text; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        char argument[64];
        int length = (int)strcspn(at, ",");
        if (snprintf(argument, sizeof argument, "%.*s", length, at) >= (int)sizeof argument ||
            !hst_number_parse(argument, &(*numbers)[(*count)++]))
            return HST_FAIL(error, HST_INVALID, "%s between commas, not '%.*s'", what, length, at);
    }
    return HST_OK;
}

static hst_status join_components(model_arguments *model, hst_error *error)
{
    const word_list *names = &model->component_names;
    size_t size = 1;
    for (int64_t i = 0; i < names->count; i++)
        size += strlen(names->words[i]) + 1;
    model->components = hst_zeroed((int64_t)size, 1, "the components", error);
    if (!model->components)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0, used = 0; i < names->count; i++)
        used += sprintf(model->components + used, "%s%s", i ? "," : "", names->words[i]);
    model->options.components = model->components;
    return HST_OK;
}

/* No built-in model's name has a dot or a slash. */
static bool is_file(const char *argument)
{
    return strpbrk(argument, "./") && !strchr(argument, '=');
}

/* The words from `first` up to `end` are MODEL name=value ... */
static hst_status read_model(model_arguments *model, const model_arguments *whole,
                             const word_list *operands, int64_t first, int64_t end,
                             const option_spec *spec, hst_error *error)
{
    static const char COMPONENT[] = "component=";
    if (is_file(operands->words[first])) {
        model->options.model_file = operands->words[first];
        model->options.model_options = &whole->program;
    } else {
        model->options.model = operands->words[first];
    }
    model->parameters = calloc((size_t)(end - first), sizeof *model->parameters);
    model->arrays = calloc((size_t)(end - first), sizeof *model->arrays);
    if (!model->parameters || !model->arrays)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for the parameters");
    model->options.parameters = model->parameters;
    for (int64_t i = first + 1; i < end; i++) {
        const char *word = operands->words[i];
        if (model != whole && strncmp(word, COMPONENT, strlen(COMPONENT)) == 0)
            model->options.components = word + strlen(COMPONENT);
        else
            HST_TRY(read_parameter(model, word, spec, error));
    }
    return HST_OK;
}

static int64_t end_of_model(const word_list *operands, int64_t first)
{
    while (first < operands->count && strcmp(operands->words[first], "+") != 0)
        first++;
    return first;
}

static hst_status read_mix(model_arguments *mix, const word_list *operands, const option_spec *spec,
                           hst_error *error)
{
    int64_t most = operands->count / 2 + 1;
    if (!(mix->members = hst_zeroed(most, sizeof *mix->members, "the mix", error)) ||
        !(mix->member_options = hst_zeroed(most, sizeof(void *), "the mix", error)))
        return HST_OUT_OF_MEMORY;
    mix->options.mix = mix->member_options;
    for (int64_t first = 0, end = 0; first <= operands->count; first = end + 1) {
        end = end_of_model(operands, first);
        if (end == first)
            return HST_FAIL(error, HST_INVALID, "+ must stand between two models, as in gbm + ou");
        model_arguments *member = &mix->members[mix->options.mix_count];
        mix->member_options[mix->options.mix_count++] = &member->options;
        member->options.size = sizeof member->options;
        HST_TRY(read_model(member, mix, operands, first, end, spec, error));
    }
    if (!mix->weights_text)
        return HST_OK;
    size_t count = 0;
    HST_TRY(
        read_numbers(mix->weights_text, "--weights takes numbers", &mix->weights, &count, error));
    mix->options.mix_weights = mix->weights;
    if (count != mix->options.mix_count)
        return HST_FAIL(error, HST_INVALID,
                        "--weights must have one number for each model, which is %zu, not %zu",
                        mix->options.mix_count, count);
    return HST_OK;
}

static hst_status check_build_flags(const model_arguments *model, hst_error *error)
{
    const build_flags *build = &model->build;
    bool has_file = model->options.model_file != NULL;
    for (size_t i = 0; i < model->options.mix_count; i++)
        has_file |= model->members[i].options.model_file != NULL;
    if (!has_file &&
        (build->defines.count || build->folders.count || build->checks || build->certificates))
        return HST_FAIL(
            error, HST_INVALID,
            "-D, -I, --checks and --certificate are for a model's file, such as model.c");
    return HST_OK;
}

hst_status model_arguments_foresee(const model_arguments *model, foreseen_draws *draws,
                                   hst_error *error)
{
    *draws = (foreseen_draws){.may_vary = model->options.mix_count > 0};
    const hst_model_info *info = NULL;
    if (model->options.model)
        HST_TRY(hst_model_find(model->options.model, &info, error));
    for (size_t i = 0; i < model->options.parameter_count; i++) {
        const hst_array *array = model->parameters[i].array;
        if (!array) {
            const char *text = model->parameters[i].text;
            draws->may_vary |= strstr(text, "..") || strstr(text, "choice:");
            continue;
        }
        const hst_parameter_info *known =
            info ? find_parameter(info, model->parameters[i].name) : NULL;
        bool is_column = array->rank == 1 || (array->rank == 2 && array->shape[1] == 1);
        bool has_draws = known && known->per_path && is_column;
        bool is_list = known && known->kind == HST_PARAMETER_LIST && !known->per_path;
        bool is_curve = known && known->kind == HST_PARAMETER_CURVE && !is_column;
        draws->may_vary |= !is_list && !is_curve;
        if (has_draws && (!draws->count || array->shape[0] < draws->count))
            draws->count = array->shape[0];
    }
    return HST_OK;
}

static hst_status spare_one(const model_arguments *model, const char *path, hst_error *error)
{
    const char *file = model->options.model_file;
    if (file && path && output_replaces(path, file))
        return HST_FAIL(error, HST_INVALID, "writing %s would replace the source %s", path, file);
    for (size_t i = 0; path && strcmp(path, "-") != 0 && i < model->options.parameter_count; i++) {
        const hst_parameter *parameter = &model->parameters[i];
        if (parameter->array && output_replaces(path, parameter->text + 1))
            return HST_FAIL(error, HST_INVALID, "writing %s would replace the array of %s", path,
                            parameter->name);
    }
    return HST_OK;
}

hst_status model_arguments_spare(const model_arguments *model, const char *path, hst_error *error)
{
    for (size_t i = 0; i < model->options.mix_count; i++)
        HST_TRY(spare_one(&model->members[i], path, error));
    return spare_one(model, path, error);
}

hst_status model_arguments_read(model_arguments *model, const word_list *operands,
                                const option_spec *spec, hst_error *error)
{
    if (operands->count == 0)
        return HST_FAIL(error, HST_INVALID, "simulate needs a model; 'hurstle models' lists them");
    model->program = build_options(&model->build);
    if (model->weights_text || end_of_model(operands, 0) < operands->count)
        HST_TRY(read_mix(model, operands, spec, error));
    else
        HST_TRY(read_model(model, model, operands, 0, operands->count, spec, error));
    HST_TRY(check_build_flags(model, error));
    if (model->times_text)
        HST_TRY(read_numbers(model->times_text, "--at takes times", &model->times,
                             &model->options.time_count, error));
    model->options.times = model->times;
    return model->component_names.count ? join_components(model, error) : HST_OK;
}

static void free_parameters(model_arguments *model)
{
    for (size_t i = 0; i < model->options.parameter_count; i++) {
        free((char *)model->parameters[i].name);
        free(model->arrays[i].data);
    }
    free(model->parameters);
    free(model->arrays);
}

void model_arguments_free(model_arguments *model)
{
    free_parameters(model);
    for (size_t i = 0; i < model->options.mix_count; i++)
        free_parameters(&model->members[i]);
    free(model->members);
    free(model->member_options);
    free(model->weights);
    free(model->times);
    free(model->components);
    word_list_free(&model->component_names);
    build_flags_free(&model->build);
}
