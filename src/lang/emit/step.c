/* A model's step, as the two functions that a simulation's driver calls. */
#include "lang/emit/writer.h"

static const char *spell_parameters(hst_emitter *emitter, int first)
{
    hst_writer *writer = emitter->writer;
    const char *list = "";
    for (int id = first; id < HST_IR_MODEL_PARAMETERS; id++)
        list = hst_spell_list(
            writer, list,
            hst_spell_parameter(writer, emitter->function->variables[id], HST_PRIVATE, false));
    return list;
}

/* What follows the other parameters: the twins of the arrays from `first`, and of the values. */
static const char *spell_twins(hst_emitter *emitter, int first)
{
    hst_writer *writer = emitter->writer;
    const hst_ir_variable *const *variables = emitter->function->variables;
    const char *list = "";
    if (!writer->has_tangents)
        return list;
    for (int id = first; id < HST_IR_TIME; id++)
        list = hst_spell(writer, "%s, %s", list, hst_spell_twin_parameter(writer, variables[id]));
    return hst_spell(writer, "%s, %s *%s", list,
                     hst_spell_type(writer, variables[HST_IR_TIME]->type),
                     hst_spell_twin(writer, "hst_values"));
}

static void open_body(hst_emitter *emitter)
{
    hst_writer *writer = emitter->writer;
    hst_line(emitter, "{");
    for (int id = HST_IR_TIME; id < emitter->function->parameter_count; id++) {
        const hst_ir_variable *parameter = emitter->function->variables[id];
        const char *value = hst_spell(writer, "hst_values[%d]", id - HST_IR_MODEL_PARAMETERS);
        if (hst_has_twin(writer, parameter->type))
            hst_line(emitter, "%s = %s;", hst_spell_twin_parameter(writer, parameter),
                     id < HST_IR_MODEL_PARAMETERS ? "0" : hst_spell_twin(writer, value));
    }
    for (int id = HST_IR_MODEL_PARAMETERS; id < emitter->function->parameter_count; id++) {
        const hst_ir_variable *parameter = emitter->function->variables[id];
        hst_line(emitter, "%s = (%s)hst_values[%d];",
                 hst_spell_parameter(writer, parameter, HST_PRIVATE, false),
                 hst_spell_type(writer, parameter->type), id - HST_IR_MODEL_PARAMETERS);
    }
}

hst_status hst_emit_step(const hst_analysis *analysis, const hst_ir_function *stage,
                         bool is_checked, bool has_tangents, hst_device_kind target,
                         hst_bytes *source, hst_error *error)
{
    const hst_ir_function *step = stage->step;
    hst_writer writer = hst_writer_start(target);
    writer.has_tangents = has_tangents;
    writer.stage = &analysis->stages[stage->id];
    writer.stage_id = stage->id;
    writer.nest = stage->nests;
    hst_writer_need(&writer, "claim");
    hst_writer_need(&writer, "fault");
    const char *real = hst_spell_type(&writer, step->variables[HST_IR_TIME]->type);
    hst_hoisted hoisted = {.first = step->parameter_count - HST_IR_MODEL_PARAMETERS};
    const char spaces[] = {[HST_IR_STATE] = HST_PRIVATE, [HST_IR_NOISE] = HST_PRIVATE};
    hst_emitter emitter = {
        .writer = &writer, .function = step, .spaces = spaces, .leave = "return;"};

    hst_line(&emitter, "HST_INLINE void hst_start_path(%s, %s *hst_values%s)",
             spell_parameters(&emitter, HST_IR_TIME_STEP), real,
             spell_twins(&emitter, HST_IR_TIME_STEP));
    open_body(&emitter);
    hst_emit_hoisted(&emitter, &hoisted);
    hst_line(&emitter, "}");
    hst_line(&emitter, "#define HST_STEP_VALUES %d", hoisted.first + hoisted.count);

    emitter.hoisted = &hoisted;
    emitter.is_checked = is_checked;
    emitter.unrolls =
        !is_checked && writer.stage->nests[0].traits.weight <= HST_MAX_EXPANDED_WEIGHT;
    hst_line_from(&emitter, step->position);
    hst_line(&emitter,
             "HST_INLINE void hst_take_step(%s, const %s *hst_values, hst_fault *hst_own%s)",
             spell_parameters(&emitter, HST_IR_STATE), real, spell_twins(&emitter, HST_IR_STATE));
    open_body(&emitter);
    hst_emit_block(&emitter, step->body);
    hst_line(&emitter, "}");
    hst_emitter_finish(&emitter);
    return hst_writer_finish(&writer, source, error);
}
