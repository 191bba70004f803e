/* From a Stage C source to a model's row. */
#include "simulate/own/own.h"

#include "base/context.h"
#include "base/error.h"
#include "lang/emit/ranges.h"
#include "lang/parse.h"
#include "numeric/rows.h"
#include "stage/program.h"

#include <stdlib.h>
#include <string.h>

/* A range's width then fits in f32, and so does each integer. */
static const double LARGEST_REAL = 1e30;
static const double MAX_EXACT_INTEGER = 1 << 24;

static hst_model_steps *const cpu_steps[] = {HST_VARIANTS(hst_steps_own)};

static void destroy(void *tables)
{
    hst_own *own = tables;
    for (hst_own_module *each = own->modules, *next = NULL; each; each = next) {
        next = each->next;
        hst_module_free(each->module);
        free(each);
    }
    hst_program_free(own->program);
    hst_own_given_free(&own->given);
    free(own);
}

void hst_own_free(hst_own *own)
{
    if (own)
        hst_shared_release(&own->shared);
}

static hst_status list_defines(const char *const *given, hst_dtype dtype, hst_argv *defines,
                               hst_error *error)
{
    static const char bits[] = "HST_REAL_BITS";
    for (; given && *given; given++) {
        if (strcspn(*given, "=") == strlen(bits) && strncmp(*given, bits, strlen(bits)) == 0)
            return HST_FAIL(error, HST_INVALID, "%s follows the simulation's dtype; set that",
                            bits);
        HST_TRY(hst_argv_add(defines, *given, error));
    }
    return hst_argv_add(defines, dtype == HST_F32 ? "HST_REAL_BITS=32" : "HST_REAL_BITS=64", error);
}

static hst_status read_program(hst_own *own, const hst_simulation_options *options,
                               hst_error *error)
{
    hst_program_options build = {0};
    if (options->model_options)
        HST_TRY(hst_options_read(options->model_options, &build, sizeof build,
                                 "hst_program_options", error));
    if (build.compiler_options)
        return HST_FAIL(error, HST_INVALID, "a model takes no compiler_options");
    hst_argv defines = {0};
    hst_status status = list_defines(build.defines, options->dtype, &defines, error);
    build.size = sizeof build;
    build.defines = (const char *const *)defines.items;
    if (status == HST_OK && options->model_source)
        status = hst_program_build(NULL, options->model_source, &build, &own->program, error);
    else if (status == HST_OK)
        status = hst_program_build_file(NULL, options->model_file, &build, &own->program, error);
    hst_argv_free(&defines);
    HST_TRY(status);
    for (size_t i = 0; (own->stage = hst_program_stage_at(own->program, i)); i++)
        if (own->stage->function->step)
            return HST_OK;
    return HST_FAIL(error, HST_COMPILE_ERROR,
                    "%s: error: there is no model, only stages; put HST_MODEL before a step",
                    hst_program_file_at(own->program, 0));
}

static hst_status refuse_at(const hst_ir_variable *parameter, const char *message, hst_error *error)
{
    char text[HST_MESSAGE_SIZE];
    hst_ir_position_describe(parameter->position, "error", message, text, sizeof text);
    return HST_FAIL(error, HST_COMPILE_ERROR, "%s", text);
}

static hst_status name_elements(const hst_ir_variable *array, int most, const char *stem,
                                hst_own_names *names, size_t *count, hst_error *error)
{
    if (array->type->slots > most) {
        char message[64];
        hst_format(message, sizeof message, "a model has at most %d of these", most);
        return refuse_at(array, message, error);
    }
    *count = (size_t)array->type->slots;
    for (size_t i = 0; i < *count; i++) {
        hst_format(names->texts[i], HST_OWN_NAME_SIZE, "%s_%zu", stem, i);
        names->list[i] = *count > 1 ? names->texts[i] : stem;
    }
    return HST_OK;
}

static hst_parameter_info *add_parameter(hst_own *own, const char *name, const char *summary)
{
    size_t index = own->model.info.parameter_count++;
    own->info_list[index] = &own->infos[index];
    own->infos[index] = (hst_parameter_info){.name = name,
                                             .summary = summary,
                                             .per_path = true,
                                             .lower = -LARGEST_REAL,
                                             .upper = LARGEST_REAL};
    return &own->infos[index];
}

static hst_status add_step_parameter(hst_own *own, const hst_ir_variable *parameter,
                                     hst_error *error)
{
    const hst_model_info *model = &own->model.info;
    bool is_integer = parameter->type->dtype == HST_I32;
    bool is_start = strcmp(parameter->name, "x0") == 0;
    for (size_t i = 0; i < model->component_count; i++)
        is_start |= strcmp(parameter->name, own->starts.list[i]) == 0;
    if (is_start)
        return refuse_at(parameter, "this name sets the start of the state; choose another", error);
    if (is_integer && strcmp(parameter->name, "hurst") == 0)
        return refuse_at(parameter, "hurst is the noise's exponent; make it an hst_real", error);
    if (model->parameter_count + model->component_count + 1 == HST_MAX_PARAMETERS) {
        char message[128];
        hst_format(message, sizeof message,
                   "a model's states and own parameters are at most %d together; make some "
                   "constants",
                   HST_MAX_PARAMETERS - 1);
        return refuse_at(parameter, message, error);
    }
    hst_parameter_info *info = add_parameter(own, parameter->name, "a parameter of the step");
    if (is_integer)
        *info = (hst_parameter_info){info->name, info->summary, HST_PARAMETER_WHOLE,
                                     .lower = -MAX_EXACT_INTEGER, .upper = MAX_EXACT_INTEGER};
    return HST_OK;
}

/* A step that has this name for itself, or leaves no room, is always checked. */
static void add_scheme(hst_own *own)
{
    static const char *const choices[] = {"checked", "plain", NULL};
    size_t count = own->model.info.parameter_count;
    own->scheme = count < HST_MAX_PARAMETERS ? (int)count : -1;
    for (int i = 0; i < own->step_parameters; i++)
        if (strcmp(own->infos[i].name, "scheme") == 0)
            own->scheme = -1;
    if (own->scheme < 0)
        return;
    hst_parameter_info *info =
        add_parameter(own, "scheme", "plain runs a step that has no limit under rough noise");
    *info = (hst_parameter_info){info->name, info->summary, HST_PARAMETER_CHOICE,
                                 .default_text = choices[0], .choices = choices};
}

static hst_status list_parameters(hst_own *own, hst_error *error)
{
    const hst_ir_function *step = own->stage->function;
    hst_parameter_info *hurst = NULL;
    for (int id = HST_IR_MODEL_PARAMETERS; id < step->parameter_count; id++) {
        HST_TRY(add_step_parameter(own, step->variables[id], error));
        if (strcmp(step->variables[id]->name, "hurst") == 0)
            hurst = &own->infos[own->step_parameters];
        own->step_parameters++;
    }
    for (size_t i = 0; i < own->model.info.component_count; i++)
        add_parameter(own, own->starts.list[i], "the value at time 0");
    if (!hurst)
        hurst = add_parameter(own, "hurst", NULL);
    *hurst = (hst_parameter_info){.name = "hurst",
                                  .summary = "the Hurst exponent of the noise",
                                  .per_path = true,
                                  .default_value = 0.5,
                                  .upper = 1,
                                  .lower_open = true,
                                  .upper_open = true};
    add_scheme(own);
    return HST_OK;
}

static bool is_given(const hst_own *own, const char *name)
{
    for (size_t i = 0; i < own->given.count; i++)
        if (strcmp(own->given.parameters[i].name, name) == 0)
            return true;
    return false;
}

typedef struct checks_task {
    hst_own *own;
    const hst_ir_value *scalars;
} checks_task;

static hst_status decide_checks(void *arguments, hst_error *error)
{
    (void)error;
    const checks_task *task = arguments;
    const hst_analysis *analysis = &task->own->program->analysis;
    const hst_ir_function *stage = task->own->stage->function;
    task->own->is_checked = analysis->stages[stage->id].nests[0].traits.has_checks &&
                            !hst_ranges_prove(analysis, stage, 0, task->scalars);
    return HST_OK;
}

/* This runs once the parameters are read, so that a misspelt one is not called missing. */
static hst_status prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                          hst_error *error)
{
    hst_own *own = (hst_own *)setup->model;
    const hst_ir_function *stage = own->stage->function;
    hst_ir_value scalars[HST_IR_MODEL_PARAMETERS + HST_MAX_PARAMETERS] = {{0}};
    for (int i = 0; i < own->step_parameters; i++) {
        const char *name = own->infos[i].name;
        if (!is_given(own, name))
            return HST_FAIL(error, HST_INVALID, "%s needs a value for its parameter %s",
                            stage->name, name);
        if (own->infos[i].kind == HST_PARAMETER_WHOLE)
            scalars[HST_IR_MODEL_PARAMETERS + i].i = (int64_t)((const double *)values)[i];
    }
    const hst_analysis *analysis = &own->program->analysis;
    const hst_traits *traits = &analysis->stages[stage->id].nests[0].traits;
    HST_TRY(hst_call_in_context(own->stage->stack_bytes, decide_checks,
                                &(checks_task){own, scalars}, error));
    enum { SHORT_WEIGHT = 200 };
    needs->is_short = !traits->has_long_loop && traits->weight <= SHORT_WEIGHT;
    int noises = (int)own->model.info.noise_count;
    if (is_given(own, "hurst"))
        needs->embedded = (hst_embedded){.count = noises, .exponent = "hurst"};
    else
        needs->normals = noises;
    own->model.needs = *needs;
    return hst_own_check_roughness(own, setup, error);
}

hst_status hst_own_check_values(const hst_own *own, const hst_setup *planned,
                                const hst_setup *setup, uint32_t replaced, hst_error *error)
{
    const hst_traits *traits =
        &own->program->analysis.stages[own->stage->function->id].nests[0].traits;
    bool is_proved_for_plan = traits->has_checks && !own->is_checked;
    bool has_changed = false;
    for (size_t i = 0; i < own->model.info.parameter_count; i++) {
        const hst_parameter_info *info = &own->infos[i];
        bool is_new = !hst_values_equal(&planned->values[i], &setup->values[i]);
        has_changed |= is_new;
        if (is_new && info->kind == HST_PARAMETER_WHOLE && is_proved_for_plan)
            return HST_FAIL(error, HST_INVALID,
                            "the checks of %s were proved for the plan's %s; make a new plan",
                            own->model.info.name, info->name);
        if (replaced >> i & 1 && !own->model.needs.embedded.count &&
            strcmp(info->name, "hurst") == 0)
            return HST_FAIL(error, HST_INVALID,
                            "%s was planned for Brownian noise; give hurst to the plan too",
                            own->model.info.name);
    }
    return has_changed ? hst_own_check_roughness(own, setup, error) : HST_OK;
}

static hst_status describe(hst_own *own, hst_error *error)
{
    const hst_ir_function *step = own->stage->function;
    hst_model_info *info = &own->model.info;
    *info = (hst_model_info){.name = step->name,
                             .family = "own",
                             .revision = 1,
                             .summary = "a model of your own",
                             .formula = "that of its step",
                             .scheme = "its step",
                             .bias = "that of its step",
                             .components = own->components.list,
                             .noises = own->noises.list,
                             .parameters = own->info_list};
    own->model.prepare = prepare;
    own->model.cpu_steps = cpu_steps;
    const hst_ir_variable *state = step->variables[HST_IR_STATE];
    HST_TRY(name_elements(state, HST_OWN_MAX_STATES, "x", &own->components, &info->component_count,
                          error));
    HST_TRY(name_elements(state, HST_OWN_MAX_STATES, "x0", &own->starts, &info->component_count,
                          error));
    HST_TRY(name_elements(step->variables[HST_IR_NOISE], HST_MAX_NORMALS, "w", &own->noises,
                          &info->noise_count, error));
    return list_parameters(own, error);
}

hst_status hst_own_create(hst_simulation_options *options, hst_own **own, hst_error *error)
{
    if (options->model || (options->model_file && options->model_source))
        return HST_FAIL(error, HST_INVALID, "give only one of model, model_file and model_source");
    HST_TRY(hst_check_real_type(options->dtype, error));
    hst_own *made = *own = calloc(1, sizeof *made);
    if (!made)
        return HST_FAIL_MEMORY(error, "a model");
    hst_shared_start(&made->shared, made, destroy);
    hst_mutex_init(&made->lock);
    HST_TRY(read_program(made, options, error));
    HST_TRY(describe(made, error));
    HST_TRY(hst_own_mark_differentiable(made, error));
    HST_TRY(hst_own_spread_start(made, options->parameters, options->parameter_count, &made->given,
                                 error));
    options->parameters = made->given.parameters;
    options->parameter_count = made->given.count;
    return HST_OK;
}
