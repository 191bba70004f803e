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

static hst_status read_times(model_arguments *model, hst_error *error)
{
    const char *text = model->times_text;
    model->times = hst_zeroed((int64_t)strlen(text) + 1, sizeof(double), "the times", error);
    if (!model->times)
        return HST_OUT_OF_MEMORY;
    model->options.times = model->times;
    for (const char *at = text; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        char argument[64];
        int length = (int)strcspn(at, ",");
        if (snprintf(argument, sizeof argument, "%.*s", length, at) >= (int)sizeof argument ||
            !hst_number_parse(argument, &model->times[model->options.time_count++]))
            return HST_FAIL(error, HST_INVALID, "--at takes times between commas, not '%.*s'",
                            length, at);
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
static hst_status read_model(model_arguments *model, const char *argument, hst_error *error)
{
    const build_flags *build = &model->build;
    if (strpbrk(argument, "./") && !strchr(argument, '=')) {
        model->program = build_options(build);
        model->options.model_file = argument;
        model->options.model_options = &model->program;
        return HST_OK;
    }
    model->options.model = argument;
    if (build->defines.count || build->folders.count || build->checks || build->certificates)
        return HST_FAIL(
            error, HST_INVALID,
            "-D, -I, --checks and --certificate are for a model's file, such as model.c");
    return HST_OK;
}

hst_status model_arguments_foresee(const model_arguments *model, foreseen_draws *draws,
                                   hst_error *error)
{
    *draws = (foreseen_draws){0};
    const hst_model_info *info = NULL;
    if (model->options.model)
        HST_TRY(hst_model_find(model->options.model, &info, error));
    for (size_t i = 0; i < model->options.parameter_count; i++) {
        const hst_array *array = model->parameters[i].array;
        if (!array) {
            draws->may_vary |= strstr(model->parameters[i].text, "..") != NULL;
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

hst_status model_arguments_spare(const model_arguments *model, const char *path, hst_error *error)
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

hst_status model_arguments_read(model_arguments *model, const word_list *operands,
                                const option_spec *spec, hst_error *error)
{
    if (operands->count == 0)
        return HST_FAIL(error, HST_INVALID, "simulate needs a model; 'hurstle models' lists them");
    HST_TRY(read_model(model, operands->words[0], error));
    model->parameters = calloc((size_t)operands->count, sizeof *model->parameters);
    model->arrays = calloc((size_t)operands->count, sizeof *model->arrays);
    if (!model->parameters || !model->arrays)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for the parameters");
    model->options.parameters = model->parameters;
    for (int64_t i = 1; i < operands->count; i++)
        HST_TRY(read_parameter(model, operands->words[i], spec, error));
    if (model->times_text)
        HST_TRY(read_times(model, error));
    return model->component_names.count ? join_components(model, error) : HST_OK;
}

void model_arguments_free(model_arguments *model)
{
    for (size_t i = 0; i < model->options.parameter_count; i++) {
        free((char *)model->parameters[i].name);
        free(model->arrays[i].data);
    }
    free(model->parameters);
    free(model->arrays);
    free(model->times);
    free(model->components);
    word_list_free(&model->component_names);
    build_flags_free(&model->build);
}
