#include "arguments.h"
#include "commands.h"
#include "formats/json.h"
#include "formats/number.h"
#include "report.h"

#include <math.h>
#include <stdio.h>

static void print_json(json *out, const hst_model_info *model)
{
    json_open(out, NULL, '{');
    json_text(out, "name", model->name);
    json_text(out, "family", model->family);
    json_text(out, "summary", model->summary);
    json_bool(out, "exact", model->exact);
    json_open(out, "components", '[');
    for (size_t i = 0; i < model->component_count; i++)
        json_text(out, NULL, model->components[i]);
    json_close(out, ']');
    json_open(out, "parameters", '[');
    for (size_t i = 0; i < model->parameter_count; i++) {
        const hst_parameter_info *parameter = model->parameters[i];
        json_open(out, NULL, '{');
        json_text(out, "name", parameter->name);
        json_number(out, "default", parameter->default_value);
        json_number(out, "lower", parameter->lower);
        json_number(out, "upper", parameter->upper);
        json_bool(out, "lower_open", parameter->lower_open);
        json_bool(out, "upper_open", parameter->upper_open);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_close(out, '}');
}

static void print_parameter(const hst_parameter_info *parameter)
{
    char value[NUMBER_SIZE];
    char lower[NUMBER_SIZE];
    char upper[NUMBER_SIZE];
    number_format(parameter->default_value, HST_F64, value);
    number_format(parameter->lower, HST_F64, lower);
    number_format(parameter->upper, HST_F64, upper);
    printf("  %-12s%s; in %c%s, %s%c; default %s\n", parameter->name, parameter->summary,
           parameter->lower_open || isinf(parameter->lower) ? '(' : '[', lower, upper,
           parameter->upper_open || isinf(parameter->upper) ? ')' : ']', value);
}

static void print_model(const hst_model_info *model)
{
    printf("%s: %s\n\n", model->name, model->summary);
    printf("  %-12s%s\n  %-12s%s\n", "family", model->family, "formula", model->formula);
    printf("  %-12s%s (%s)\n", "scheme", model->scheme, model->exact ? "exact" : "approximate");
    printf("  %-12s%s\n\nParameters:\n", "shape",
           model->is_noise ? "(paths, steps)" : "(paths, steps + 1), from time 0");
    for (size_t i = 0; i < model->parameter_count; i++)
        print_parameter(model->parameters[i]);
}

static hst_status print_models(const word_list *names, bool as_json, hst_error *error)
{
    const hst_model_info *chosen = NULL;
    if (names->count > 0)
        TRY(hst_model_find(names->words[0], &chosen, error));
    json out = {0};
    if (as_json)
        json_open(&out, NULL, '[');
    for (size_t i = 0; i < (chosen ? 1 : hst_model_count()); i++) {
        const hst_model_info *model = chosen ? chosen : hst_model_at(i);
        if (as_json)
            print_json(&out, model);
        else if (chosen)
            print_model(model);
        else
            printf("%-16s %-12s %-12s %s\n", model->name, model->family,
                   model->exact ? "exact" : "approximate", model->summary);
    }
    if (as_json)
        json_close(&out, ']');
    return HST_OK;
}

hst_status command_models(char **words, hst_error *error)
{
    bool as_json = false;
    const flag flags[] = {{"--json", NULL, "print an array of objects", .given = &as_json}};
    const syntax rules = {
        .command = "models",
        .usage = "[NAME] [--json]",
        .description = "Lists the models, or gives one's formula, scheme and parameters.",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .most_operands = 1,
    };
    word_list names = {0};
    bool helped = false;
    hst_status status = arguments_parse(&rules, words, &names, &helped, error);
    if (status == HST_OK && !helped)
        status = print_models(&names, as_json, error);
    word_list_free(&names);
    return status;
}
