#include "commands/run/chain.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "base/spelling.h"
#include "io/output.h"

#include <stdlib.h>
#include <string.h>

static char *copy_of(const char *text, size_t length, hst_error *error)
{
    char *copy = hst_zeroed((int64_t)length + 1, 1, "the arguments", error);
    return copy ? memcpy(copy, text, length) : NULL;
}

static hst_status find_stages(chain *line, const hst_program *program, const char *names,
                              hst_error *error)
{
    line->stages = hst_zeroed((int64_t)strlen(names) + 1, sizeof(hst_stage *), "the stages", error);
    char *list = line->stages ? copy_of(names, strlen(names), error) : NULL;
    hst_status status = list ? HST_OK : HST_OUT_OF_MEMORY;
    for (char *rest = list; status == HST_OK && rest;)
        status = hst_program_stage(program, strsep(&rest, ","), &line->stages[line->stage_count++],
                                   error);
    free(list);
    return status;
}

static hst_status list_places(chain *line, hst_error *error)
{
    size_t count = 1;
    for (size_t stage = 0; stage < line->stage_count; stage++)
        count += hst_stage_parameter_count(line->stages[stage]);
    line->places = hst_zeroed((int64_t)count, sizeof *line->places, "the parameters", error);
    if (!line->places)
        return HST_OUT_OF_MEMORY;
    for (size_t stage = 0; stage < line->stage_count; stage++)
        for (size_t i = 0; i < hst_stage_parameter_count(line->stages[stage]); i++)
            line->places[line->place_count++] =
                (place){stage, hst_stage_parameter_at(line->stages[stage], i), NULL, NULL};
    return HST_OK;
}

static bool is_qualified(const assignment *given)
{
    return strchr(given->name, '.') != NULL;
}

static bool names(const chain *line, const assignment *given, const place *at)
{
    const char *name = given->name;
    if (is_qualified(given)) {
        const char *stage = hst_stage_name(line->stages[at->stage]);
        if (strncmp(name, stage, strlen(stage)) != 0 || name[strlen(stage)] != '.')
            return false;
        name += strlen(stage) + 1;
    }
    return strcmp(name, at->parameter->name) == 0;
}

static const place *first_named(const chain *line, const assignment *given)
{
    for (size_t i = 0; i < line->place_count; i++)
        if (names(line, given, &line->places[i]))
            return &line->places[i];
    return NULL;
}

static hst_status add_assignment(chain *line, const char *word, bool follows_out, hst_error *error)
{
    size_t length = strcspn(word, "=");
    const char *value = word + length + (word[length] == '=');
    bool is_file = value[0] == '@';
    if (length == 0 || !value[is_file])
        return HST_FAIL(error, HST_INVALID, "'%s' is not %s", word,
                        follows_out ? "name=FILE" : "name=value or name=@FILE");
    assignment *given = &line->assignments[line->assignment_count++];
    *given =
        (assignment){word, copy_of(word, length, error), value + is_file, is_file, false, false};
    if (!given->name)
        return HST_OUT_OF_MEMORY;
    const place *at = first_named(line, given);
    if (!at) {
        hst_spelling nearest = {.typed = given->name};
        hst_name_list known = {0};
        for (size_t i = 0; i < line->place_count; i++) {
            hst_spelling_offer_argument(&nearest, line->places[i].parameter->name);
            hst_name_list_add(&known, line->places[i].parameter->name);
        }
        return HST_FAIL(error, HST_INVALID,
                        "no stage that is run has a parameter '%s' (there are %s)%s", given->name,
                        known.count ? known.text : "none", nearest.hint);
    }
    given->is_output = follows_out && !is_file && at->parameter->role != HST_ROLE_SCALAR;
    for (const assignment *other = line->assignments; other < given; other++) {
        if (other->is_output == given->is_output && strcmp(other->name, given->name) == 0)
            return HST_FAIL(error, HST_INVALID, "%s is given twice", given->name);
        if (other->is_output && given->is_output && output_replaces(other->value, given->value))
            return HST_FAIL(error, HST_INVALID, "two outputs would go to %s", given->value);
    }
    return HST_OK;
}

/* Gives the place the argument that names it, with its stage or without. */
static void bind(chain *line, place *at, bool qualified)
{
    hst_parameter_role role = at->parameter->role;
    for (size_t i = 0; !at->from && i < line->assignment_count; i++) {
        assignment *given = &line->assignments[i];
        if (given->is_output || given->is_file == (role == HST_ROLE_SCALAR) ||
            is_qualified(given) != qualified || !names(line, given, at))
            continue;
        /* Stages often share the names of their arrays, so a bare one binds only once. */
        if (role != HST_ROLE_SCALAR && !qualified && given->is_used)
            continue;
        at->from = given;
        given->is_used = true;
    }
}

static size_t count_unbound(const chain *line, size_t stage, hst_parameter_role role)
{
    size_t count = 0;
    for (const place *at = line->places; at < line->places + line->place_count; at++)
        count += at->stage == stage && at->parameter->role == role && !at->from;
    return count;
}

/* Whether the stage has more unbound inputs than the one before it has outputs. */
static bool lacks_inputs(const chain *line, size_t stage)
{
    size_t piped = stage ? count_unbound(line, stage - 1, HST_ROLE_OUTPUT) : 0;
    return count_unbound(line, stage, HST_ROLE_INPUT) > piped;
}

/* The outputs of one stage feed the inputs of the next whatever their names, so bare names bind
 * only as many inputs as are left over, from the last. */
static void bind_bare_names(chain *line, size_t stage)
{
    for (size_t i = line->place_count; i-- > 0;) {
        place *at = &line->places[i];
        if (at->stage == stage &&
            (at->parameter->role != HST_ROLE_INPUT || lacks_inputs(line, stage)))
            bind(line, at, false);
    }
}

static hst_status check_inputs(const chain *line, hst_error *error)
{
    for (size_t i = line->place_count; i-- > 0;) {
        const place *at = &line->places[i];
        const char *stage = hst_stage_name(line->stages[at->stage]);
        if (at->parameter->role == HST_ROLE_INPUT && !at->from && lacks_inputs(line, at->stage))
            return HST_FAIL(error, HST_INVALID, "stage '%s' needs %s; give %s%s%s=@FILE", stage,
                            at->parameter->declaration, at->stage ? stage : "",
                            at->stage ? "." : "", at->parameter->name);
    }
    return HST_OK;
}

/* An output can be written if no stage takes it: the last stage's, and one with first contents. */
static void direct_output(chain *line, assignment *given)
{
    for (size_t i = line->place_count; !given->is_used && i-- > 0;) {
        place *at = &line->places[i];
        if (at->parameter->role == HST_ROLE_OUTPUT && !at->to && names(line, given, at) &&
            (at->from || at->stage + 1 == line->stage_count)) {
            at->to = given;
            given->is_used = true;
        }
    }
}

static hst_status refuse_unused(const chain *line, const assignment *given, hst_error *error)
{
    const place *at = first_named(line, given);
    hst_parameter_role role = at->parameter->role;
    const char *why = "is given under another name too, or comes from the stage before";
    if (given->is_output)
        why = role == HST_ROLE_INPUT ? "is an input" : "goes to the next stage";
    else if (role == HST_ROLE_SCALAR && given->is_file)
        why = "is a scalar; give a number";
    else if (role != HST_ROLE_SCALAR && !given->is_file)
        why = role == HST_ROLE_INPUT ? "is an array; put @ before the file's name"
                                     : "is an output; put --out before it";
    return HST_FAIL(error, HST_INVALID, "%s: %s of stage '%s' %s", given->word,
                    at->parameter->declaration, hst_stage_name(line->stages[at->stage]), why);
}

hst_status chain_resolve(chain *line, const hst_program *program, const char *names_of_stages,
                         const word_list *arguments, const word_list *outputs, hst_error *error)
{
    *line = (chain){.stages = NULL};
    HST_TRY(find_stages(line, program, names_of_stages, error));
    HST_TRY(list_places(line, error));
    line->assignments = hst_zeroed(arguments->count + outputs->count + 1, sizeof(assignment),
                                   "the arguments", error);
    if (!line->assignments)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < arguments->count; i++)
        HST_TRY(add_assignment(line, arguments->words[i], false, error));
    for (int64_t i = 0; i < outputs->count; i++)
        HST_TRY(add_assignment(line, outputs->words[i], true, error));
    for (size_t i = 0; i < line->place_count; i++)
        bind(line, &line->places[i], true);
    for (size_t stage = 0; stage < line->stage_count; stage++)
        bind_bare_names(line, stage);
    bool has_output = false;
    for (assignment *given = line->assignments; given < line->assignments + line->assignment_count;
         given++) {
        if (given->is_output)
            direct_output(line, given);
        has_output |= given->is_output;
        if (!given->is_used)
            return refuse_unused(line, given, error);
    }
    HST_TRY(check_inputs(line, error));
    return has_output ? HST_OK
                      : HST_FAIL(error, HST_INVALID, "there is no output; give --out name=FILE");
}

void chain_free(chain *line)
{
    for (size_t i = 0; i < line->assignment_count; i++)
        free(line->assignments[i].name);
    free(line->assignments);
    free(line->places);
    free(line->stages);
}
