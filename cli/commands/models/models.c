#include "base/error.h"
#include "base/json_write.h"
#include "base/number.h"
#include "base/size.h"
#include "commands/commands.h"
#include "support/arguments.h"

#include <stdio.h>

static const char *const KINDS[] = {"number", "whole", "list", "curve", "choice"};

static void json_names(hst_json *out, const char *key, const char *const *names, size_t count)
{
    hst_json_open(out, key, '[');
    for (size_t i = 0; i < count; i++)
        hst_json_text(out, NULL, names[i]);
    hst_json_close(out, ']');
}

static size_t choice_count(const hst_parameter_info *parameter)
{
    size_t count = 0;
    while (parameter->choices && parameter->choices[count])
        count++;
    return count;
}

static void json_parameter(hst_json *out, const hst_parameter_info *parameter)
{
    hst_json_open(out, NULL, '{');
    hst_json_text(out, "name", parameter->name);
    hst_json_text(out, "summary", parameter->summary);
    hst_json_text(out, "kind", KINDS[parameter->kind]);
    hst_json_bool(out, "per_path", parameter->per_path);
    hst_json_bool(out, "differentiable", parameter->differentiable);
    double number = parameter->default_value;
    if (parameter->default_text && !hst_number_parse(parameter->default_text, &number))
        hst_json_text(out, "default", parameter->default_text);
    else
        hst_json_number(out, "default", number);
    if (parameter->choices) {
        json_names(out, "choices", parameter->choices, choice_count(parameter));
    } else {
        hst_json_number(out, "lower", parameter->lower);
        hst_json_number(out, "upper", parameter->upper);
        hst_json_bool(out, "lower_open", parameter->lower_open);
        hst_json_bool(out, "upper_open", parameter->upper_open);
    }
    hst_json_close(out, '}');
}

static void print_json(hst_json *out, const hst_model_info *model)
{
    hst_json_open(out, NULL, '{');
    hst_json_text(out, "name", model->name);
    hst_json_text(out, "family", model->family);
    hst_json_text(out, "summary", model->summary);
    hst_json_text(out, "formula", model->formula);
    hst_json_text(out, "scheme", model->scheme);
    hst_json_bool(out, "exact", model->exact);
    hst_json_text(out, "bias", model->bias);
    hst_json_bool(out, "is_noise", model->is_noise);
    hst_json_bool(out, "has_events", model->has_events);
    json_names(out, "components", model->components, model->component_count);
    json_names(out, "noises", model->noises, model->noise_count);
    json_names(out, "extra_noises", model->extra_noises, model->extra_noise_count);
    hst_json_number(out, "revision", (double)model->revision);
    hst_json_open(out, "parameters", '[');
    for (size_t i = 0; i < model->parameter_count; i++)
        json_parameter(out, model->parameters[i]);
    hst_json_close(out, ']');
    hst_json_close(out, '}');
}

static void print_names(const char *const *names, size_t count, const char *after)
{
    for (size_t i = 0; i < count; i++)
        printf("%s%s", names[i], i + 1 < count ? ", " : after);
}

static void print_parameter(const hst_parameter_info *parameter)
{
    static const char *const forms[] = {"", "a whole number ", "a number or list ",
                                        "a number or curve ", "one of "};
    printf("  %-15s%s\n  %-15s%s", parameter->name, parameter->summary, "", forms[parameter->kind]);
    if (parameter->choices)
        print_names(parameter->choices, choice_count(parameter), "");
    else
        printf("in %c%g, %g%c", parameter->lower_open ? '(' : '[', parameter->lower,
               parameter->upper, parameter->upper_open ? ')' : ']');
    char value[HST_NUMBER_SIZE];
    hst_number_format(parameter->default_value, HST_F64, value);
    const char *standard = parameter->default_text ? parameter->default_text : value;
    printf("; default %s%s%s\n", standard[0] ? standard : "empty",
           parameter->per_path || parameter->choices ? "" : "; the same on every path",
           parameter->differentiable ? "; differentiable" : "");
}

static void print_model(const hst_model_info *model)
{
    printf("%s: %s\n\n", model->name, model->summary);
    printf("  %-15s%s\n  %-15s%s\n", "family", model->family, "formula", model->formula);
    printf("  %-15s%s (%s)\n", "scheme", model->scheme, model->exact ? "exact" : "approximate");
    if (model->bias)
        printf("  %-15s%s\n", "bias", model->bias);
    printf("  %-15s%d\n", "revision", (int)model->revision);
    printf("  %-15s(paths, %s%s\n  %-15s", "shape",
           model->component_count > 1 ? "components, " : "",
           model->is_noise ? "steps)" : "steps + 1), from time 0", "components");
    print_names(model->components, model->component_count, "\n");
    if (model->noise_count > 0)
        printf("  %-15s", "with --noise");
    print_names(model->noises, model->noise_count, "\n");
    if (model->extra_noise_count > 0)
        printf("  %-15s", "only by name");
    print_names(model->extra_noises, model->extra_noise_count, "\n");
    if (model->has_events)
        printf("  %-15s%s\n", "with --events",
               "the times of its events, and their sizes if they have any");
    printf("\nParameters:\n");
    for (size_t i = 0; i < model->parameter_count; i++)
        print_parameter(model->parameters[i]);
}

static hst_status print_models(const word_list *names, bool as_json, hst_error *error)
{
    const hst_model_info *chosen = NULL;
    if (names->count > 0)
        HST_TRY(hst_model_find(names->words[0], &chosen, error));
    hst_json out = {.file = stdout};
    if (as_json)
        hst_json_open(&out, NULL, '[');
    for (size_t i = 0; i < (chosen ? 1 : hst_model_count()); i++) {
        const hst_model_info *model = chosen ? chosen : hst_model_at(i);
        if (as_json)
            print_json(&out, model);
        else if (chosen)
            print_model(model);
        else
            printf("%-18s %-13s %-12s %s\n", model->name, model->family,
                   model->exact ? "exact" : "approximate", model->summary);
    }
    if (as_json)
        hst_json_close(&out, ']');
    return HST_OK;
}

hst_status command_models(char **argv, hst_error *error)
{
    bool as_json = false;
    const flag flags[] = {{"--json", NULL, "print an array of objects", .given = &as_json}};
    const option_spec spec = {
        .command = "models",
        .usage = "[NAME] [--json]",
        .description = "Lists the models, or gives one's formula, scheme and parameters.",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = 1,
    };
    word_list names = {0};
    bool helped = false;
    hst_status status = arguments_parse(&spec, argv, &names, &helped, error);
    if (status == HST_OK && !helped)
        status = print_models(&names, as_json, error);
    word_list_free(&names);
    return status;
}
