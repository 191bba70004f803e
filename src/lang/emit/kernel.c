/* Nests. An iteration becomes a function, and a kernel calls it in the way that suits its device:
 * from loops over a tile on the CPU, and a few times a thread on a GPU. */
#include "lang/emit/writer.h"

#include "base/error.h"

#include <string.h>

typedef struct kernel {
    hst_emitter emitter;
    const hst_ir_nest *nest;
    const hst_nest_analysis *analysis;
    int index;
    char name[HST_KERNEL_NAME_SIZE];
} kernel;

void hst_kernel_name_of(const hst_ir_function *stage, int nest, hst_kernel_kind kind,
                        char name[HST_KERNEL_NAME_SIZE])
{
    static const char *const endings[] = {"", "_checked", "_packed", "_prefix1", "_prefix2"};
    /* Some drivers make a file of the name, so a long one is cut, and the stage's id keeps it
     * unique. */
    hst_format(name, HST_KERNEL_NAME_SIZE, "stage%d_%.24s_%d%s", stage->id, stage->name, nest,
               endings[kind]);
}

static bool takes(const kernel *code, int id)
{
    const hst_ir_variable *variable = code->emitter.function->variables[id];
    return code->analysis->uses[id] && (variable->is_uniform || hst_is_array_parameter(variable));
}

/* An output that a packed kernel gathers in an array of its own, a row at a time. */
static bool is_gathered(const kernel *code, int id)
{
    const hst_ir_variable *variable = code->emitter.function->variables[id];
    return code->emitter.is_packed && takes(code, id) && hst_is_array_parameter(variable) &&
           !variable->is_const;
}

static const char *counter_of(const kernel *code, int loop)
{
    return hst_spell_variable(code->emitter.writer, code->nest->loops[loop].counter);
}

static const char *type_of(const kernel *code, int loop)
{
    return hst_spell_type(code->emitter.writer, code->nest->loops[loop].counter->type);
}

typedef enum listing { NAMES, PARAMETERS, RESTRICTED, WITH_OFFSETS } listing;

static const char *list_variables(const kernel *code, listing style)
{
    hst_writer *writer = code->emitter.writer;
    const char *list = hst_spell_table_buffer(writer, style != NAMES);
    for (int id = 0; id < code->emitter.function->variable_count; id++) {
        if (!takes(code, id))
            continue;
        const hst_ir_variable *variable = code->emitter.function->variables[id];
        const char *name = hst_spell_variable(writer, variable);
        const char *item =
            style == NAMES ? name
                           : hst_spell_parameter(writer, variable, HST_GLOBAL, style >= RESTRICTED);
        if (style < RESTRICTED && is_gathered(code, id))
            item = hst_spell(writer, style == NAMES ? "%srow" : "int32_t *%s", name);
        if (style == WITH_OFFSETS && hst_is_array_parameter(variable))
            item = hst_spell(writer, "%s, int64_t %soffset", item, name);
        list = hst_spell_list(writer, list, item);
    }
    return list;
}

static const char *list_loops(const kernel *code, const char *list)
{
    hst_writer *writer = code->emitter.writer;
    for (int loop = 0; loop < code->nest->loop_count; loop++)
        list = hst_spell_list(writer, list,
                              hst_spell(writer, "%s %sfirst, int32_t %scount", type_of(code, loop),
                                        counter_of(code, loop), counter_of(code, loop)));
    if (code->analysis->is_guarded)
        list = hst_spell_list(writer, list, "HST_GLOBAL hst_fault *hst_shared, uint32_t hst_step");
    return list;
}

static void emit_iteration(kernel *code)
{
    hst_emitter *emitter = &code->emitter;
    hst_writer *writer = emitter->writer;
    const char *list = list_variables(code, PARAMETERS);
    for (int loop = 0; loop < code->nest->loop_count; loop++)
        list = hst_spell_list(
            writer, list, hst_spell(writer, "%s %s", type_of(code, loop), counter_of(code, loop)));
    if (emitter->is_checked)
        list = hst_spell_list(writer, list, "hst_fault *hst_own");
    if (emitter->is_packed)
        list =
            hst_spell(writer, "%s, %s hst_column", list, type_of(code, code->nest->loop_count - 1));
    if (emitter->linear)
        list = hst_spell_list(writer, list, "hst_edges hst_at");
    hst_line_from(emitter, code->nest->loops[code->nest->loop_count - 1].position);
    hst_line(emitter, "HST_INLINE void %s_iteration(%s)", code->name, list);
    hst_line(emitter, "{");
    hst_emit_block(emitter, code->nest->body);
    hst_line(emitter, "}\n");
    emitter->next.file = NULL;
    hst_line_from(emitter, code->nest->loops[0].position);
}

/* The counter's value, `number` iterations after its first. */
static const char *spell_counter(kernel *code, int loop, const char *number)
{
    hst_writer *writer = code->emitter.writer;
    const hst_ir_expr *step = code->nest->loops[loop].step;
    const char *counter = counter_of(code, loop);
    if (step->op == HST_IR_CONSTANT && step->value.i == 1)
        return hst_spell(writer, "%sfirst + %s", counter, number);
    /* The product alone may overflow. */
    return hst_spell(writer, "(%s)((uint64_t)%sfirst + (uint64_t)%s * (uint64_t)%s)",
                     type_of(code, loop), counter, number, hst_emit_operand(&code->emitter, step));
}

static void declare_counter(kernel *code, int loop, const char *number)
{
    hst_line(&code->emitter, "const %s %s = %s;", type_of(code, loop), counter_of(code, loop),
             spell_counter(code, loop, number));
}

/* `edges` has, for each loop, the texts of how many iterations come before and after; NULL is 0. */
static void call_iteration(kernel *code, const char *edges[HST_IR_MAX_LOOPS][2])
{
    hst_emitter *emitter = &code->emitter;
    hst_writer *writer = emitter->writer;
    const char *list = list_variables(code, NAMES);
    const char *counters = "";
    for (int loop = 0; loop < HST_IR_MAX_LOOPS; loop++) {
        bool exists = loop < code->nest->loop_count;
        counters = hst_spell_list(writer, counters, exists ? counter_of(code, loop) : "0");
        if (exists)
            list = hst_spell_list(writer, list, counter_of(code, loop));
    }
    if (emitter->is_packed)
        list = hst_spell_list(writer, list, "hst_column");
    if (emitter->linear) {
        const char *sides[2] = {"", ""};
        for (int i = 0; i < 2 * HST_IR_MAX_LOOPS; i++) {
            const char *edge = edges ? edges[i / 2][i % 2] : NULL;
            sides[i % 2] = hst_spell_list(writer, sides[i % 2], edge ? edge : "0");
        }
        hst_line(emitter, "const hst_edges hst_at = {{%s}, {%s}};", sides[0], sides[1]);
        list = hst_spell_list(writer, list, "hst_at");
    }
    if (!emitter->is_checked) {
        hst_line(emitter, "%s_iteration(%s);", code->name, list);
        return;
    }
    hst_line(emitter, "hst_fault hst_own = {0};");
    hst_line(emitter, "%s_iteration(%s, &hst_own);", code->name, list);
    hst_line(emitter, "if (hst_own.step) hst_report(hst_shared, hst_step, %d, &hst_own, %s);",
             code->index, counters);
}

static void begin_kernel(kernel *code)
{
    hst_line(&code->emitter, "{");
    if (code->analysis->is_guarded)
        hst_line(&code->emitter, "if (hst_is_skipped(hst_shared, hst_step)) return;");
}

/* ---- GPUs ---- */

/* A thread's iterations are unrolled with no test between them, so that their loads are issued
 * together and those of a stencil are shared. */
static void emit_span(kernel *code, int loop, const char *apart)
{
    hst_emitter *emitter = &code->emitter;
    const char *counter = counter_of(code, loop);
    int span = code->analysis->span;
    const char *number = hst_spell(emitter->writer, "(%snumber + k%s)", counter, apart);
    if (!emitter->is_checked) {
        hst_line(emitter, "if (%snumber + %d%s < %scount) {", counter, span - 1, apart, counter);
        hst_line(emitter, "HST_UNROLL for (int k = 0; k < %d; k++) {", span);
        declare_counter(code, loop, number);
        const char *edges[HST_IR_MAX_LOOPS][2] = {0};
        edges[loop][0] = "k";
        edges[loop][1] = hst_spell(emitter->writer, "%d - k", span - 1);
        call_iteration(code, edges);
        hst_line(emitter, "}");
        hst_line(emitter, "return;");
        hst_line(emitter, "}");
    }
    hst_line(emitter, "HST_NO_UNROLL for (int k = 0; k < %d && %s < %scount; k++) {", span, number,
             counter);
    declare_counter(code, loop, number);
    call_iteration(code, NULL);
    hst_line(emitter, "}");
}

static void store_rows(kernel *code)
{
    hst_emitter *emitter = &code->emitter;
    hst_writer *writer = emitter->writer;
    for (int id = 0; id < emitter->function->parameter_count; id++) {
        const hst_ir_variable *array = emitter->function->variables[id];
        if (!is_gathered(code, id))
            continue;
        const char *name = hst_spell_variable(writer, array);
        const char *offset = "(hst_index)";
        const hst_ir_type *type = array->type;
        for (int loop = 0; loop < code->nest->loop_count - 1; loop++) {
            type = type->element;
            offset = hst_spell(writer, "(%s%s) * %s + ", offset, counter_of(code, loop),
                               hst_emit_operand(emitter, type->extent));
        }
        int words = hst_ir_bits(array->type->dtype) * HST_PACK / 64;
        for (int word = 0; word < words; word++)
            hst_line(emitter, "HST_WORDS(%s + (%shst_column))[%d] = %s(%srow + %d);", name, offset,
                     word, hst_writer_need_typed(writer, "pack", array->type->dtype), name,
                     word * HST_PACK / words);
    }
}

/* Where the rows do not divide evenly, the last thread moves back and repeats some of the previous
 * thread's rows. */
static void emit_pack(kernel *code)
{
    hst_emitter *emitter = &code->emitter;
    hst_writer *writer = emitter->writer;
    int inner = code->nest->loop_count - 1;
    int rows = code->analysis->packed_rows;
    const char *edges[HST_IR_MAX_LOOPS][2] = {0};
    const char *x = counter_of(code, inner);
    hst_line(emitter, "const %s hst_column = %sfirst + %snumber;", type_of(code, inner), x, x);
    if (inner > 0) {
        const char *y = counter_of(code, inner - 1);
        hst_line(emitter, "const int32_t hst_top = min(%snumber, %scount - %d);", y, y, rows);
        hst_line(emitter, "HST_UNROLL for (int k = 0; k < %d; k++) {", rows);
        declare_counter(code, inner - 1, "(hst_top + k)");
        edges[inner - 1][0] = "k";
        edges[inner - 1][1] = hst_spell(writer, "%d - k", rows - 1);
    }
    for (int id = 0; id < emitter->function->parameter_count; id++) {
        const hst_ir_variable *array = emitter->function->variables[id];
        if (is_gathered(code, id))
            hst_line(emitter, "int32_t %srow[%d];", hst_spell_variable(writer, array), HST_PACK);
    }
    hst_line(emitter, "HST_UNROLL for (int j = 0; j < %d; j++) {", HST_PACK);
    hst_line(emitter, "const %s %s = hst_column + j;", type_of(code, inner), x);
    edges[inner][0] = "j";
    edges[inner][1] = hst_spell(writer, "%d - j", HST_PACK - 1);
    call_iteration(code, edges);
    hst_line(emitter, "}");
    store_rows(code);
    if (inner > 0)
        hst_line(emitter, "}");
}

static void emit_gpu_kernel(kernel *code)
{
    hst_emitter *emitter = &code->emitter;
    hst_writer *writer = emitter->writer;
    bool has_offsets = writer->target == HST_DEVICE_OPENCL;
    hst_line(emitter, "HST_KERNEL void %s(%s)", code->name,
             list_loops(code, list_variables(code, has_offsets ? WITH_OFFSETS : RESTRICTED)));
    begin_kernel(code);
    for (int id = 0; has_offsets && id < emitter->function->parameter_count; id++) {
        const char *name = hst_spell_variable(writer, emitter->function->variables[id]);
        if (takes(code, id) && hst_is_array_parameter(emitter->function->variables[id]))
            hst_line(emitter, "%s += %soffset;", name, name);
    }
    int loops = code->nest->loop_count;
    for (int loop = 0; loop < loops; loop++) {
        const char *counter = counter_of(code, loop);
        char axis = "xyz"[loops - 1 - loop];
        int span =
            hst_thread_span(code->nest, code->analysis, emitter->is_packed, loops - 1 - loop);
        const char *number = hst_spell(
            writer, "HST_BLOCK(%c) * HST_BLOCK_SIZE(%c) + HST_THREAD(%c)", axis, axis, axis);
        if (span > 1 && loops == 1 && !emitter->is_packed)
            number = hst_spell(writer, "HST_BLOCK(x) * (%d * HST_THREADS) + HST_THREAD(x)", span);
        else if (span > 1)
            number = hst_spell(writer, "%d * (%s)", span, number);
        hst_line(emitter, "const int32_t %snumber = %s;", counter, number);
        hst_line(emitter, "if (%snumber >= %scount) return;", counter, counter);
        if (emitter->is_packed ? loop < loops - 2 : span == 1)
            declare_counter(code, loop, hst_spell(writer, "%snumber", counter));
    }
    if (emitter->is_packed)
        emit_pack(code);
    else if (code->analysis->span == 1)
        call_iteration(code, NULL);
    else
        emit_span(code, loops == 1 ? 0 : loops - 2, loops == 1 ? " * HST_THREADS" : "");
    hst_line(emitter, "}");
}

/* ---- The CPU ---- */

static void emit_tile(kernel *code)
{
    hst_emitter *emitter = &code->emitter;
    hst_line(emitter, "static __attribute__((noinline)) void %s_tile(%s)", code->name,
             list_loops(code, list_variables(code, RESTRICTED)));
    begin_kernel(code);
    int inner = code->nest->loop_count - 1;
    for (int loop = 0; loop < inner; loop++) {
        const char *number = hst_spell(emitter->writer, "%snumber", counter_of(code, loop));
        hst_line(emitter, "for (int32_t %s = 0; %s < %scount; %s++) {", number, number,
                 counter_of(code, loop), number);
        declare_counter(code, loop, number);
    }
    int margin = emitter->writer->margins[inner];
    const char *x = counter_of(code, inner);
    const char *edges[HST_IR_MAX_LOOPS][2] = {0};
    edges[inner][0] = edges[inner][1] = hst_spell(emitter->writer, "%d", margin);
    hst_line(emitter, "%sfor (int32_t k = %d; k < %scount - %d; k++) {",
             emitter->is_checked ? "" : "HST_INDEPENDENT ", margin, x, margin);
    declare_counter(code, inner, "k");
    call_iteration(code, edges);
    if (margin > 0) {
        hst_line(emitter, "}");
        hst_line(emitter, "for (int32_t k = 0; k < %scount; k++) {", x);
        hst_line(emitter, "if (k == %d && k < %scount - %d) k = %scount - %d;", margin, x, margin,
                 x, margin);
        declare_counter(code, inner, "k");
        call_iteration(code, NULL);
    }
    for (int loop = 0; loop <= code->nest->loop_count; loop++)
        hst_line(emitter, "}");
    hst_line(emitter, "%s", "");
}

static void emit_cpu_kernel(kernel *code)
{
    hst_emitter *emitter = &code->emitter;
    hst_writer *writer = emitter->writer;
    emit_tile(code);
    hst_line(emitter, "HST_KERNEL(%s)", code->name);
    hst_line(emitter, "{");
    int position = 0;
    for (int id = 0; id < emitter->function->variable_count; id++) {
        const hst_ir_variable *variable = emitter->function->variables[id];
        if (takes(code, id))
            hst_line(emitter, "HST_ARGUMENT(%d, %s%s, %s);", position++,
                     hst_spell_type(writer, variable->type),
                     hst_is_array_parameter(variable) ? " *" : "",
                     hst_spell_variable(writer, variable));
    }
    const char *list = list_variables(code, NAMES);
    for (int loop = 0; loop < code->nest->loop_count; loop++) {
        const char *c = counter_of(code, loop);
        hst_line(emitter, "HST_ARGUMENT(%d, %s, %sfirst);", position++, type_of(code, loop), c);
        hst_line(emitter, "HST_ARGUMENT(%d, int32_t, %scount);", position++, c);
        hst_line(emitter, "HST_ARGUMENT(%d, int32_t, %stile);", position++, c);
        hst_line(emitter, "const int32_t %sdone = (int32_t)block->index[%d] * %stile;", c,
                 code->nest->loop_count - 1 - loop, c);
        hst_line(emitter, "%scount = %scount - %sdone < %stile ? %scount - %sdone : %stile;", c, c,
                 c, c, c, c, c);
        const char *first = spell_counter(code, loop, hst_spell(writer, "%sdone", c));
        list = hst_spell_list(writer, list, hst_spell(writer, "%s, %scount", first, c));
    }
    if (code->analysis->is_guarded) {
        hst_line(emitter, "HST_ARGUMENT(%d, hst_fault *, hst_shared);", position);
        hst_line(emitter, "HST_ARGUMENT(%d, uint32_t, hst_step);", position + 1);
        list = hst_spell_list(writer, list, "hst_shared, hst_step");
    }
    hst_line(emitter, "%s_tile(%s);", code->name, list);
    hst_line(emitter, "}");
}

/* ---- The source ---- */

static void emit_nest(hst_writer *writer, const hst_ir_function *stage, int index,
                      hst_kernel_kind kind)
{
    kernel code = {
        .emitter = {.writer = writer, .function = stage, .leave = "return;", .skip = "return;"},
        .nest = &stage->nests[index],
        .analysis = &writer->stage->nests[index],
        .index = index,
    };
    if (kind >= HST_PREFIX_1)
        code.emitter.empty_loop = code.nest->loops[kind - HST_PREFIX_1 + 1].counter;
    code.emitter.is_checked = kind == HST_CHECKED || code.emitter.empty_loop;
    code.emitter.is_packed = kind == HST_PACKED;
    code.emitter.unrolls =
        !code.emitter.is_checked && code.analysis->traits.weight <= HST_MAX_EXPANDED_WEIGHT;
    writer->nest = code.nest;
    if (kind == HST_PACKED)
        hst_writer_need(writer, "words");
    memset(writer->margins, 0, sizeof writer->margins);
    if (code.emitter.unrolls) {
        hst_writer_need(writer, "edges");
        hst_linear_start(&code.emitter);
    }
    hst_kernel_name_of(stage, index, kind, code.name);
    if (code.analysis->is_guarded) {
        hst_writer_need(writer, "claim");
        hst_writer_need(writer, "fault");
    }
    emit_iteration(&code);
    (writer->target == HST_DEVICE_CPU ? emit_cpu_kernel : emit_gpu_kernel)(&code);
    hst_emitter_finish(&code.emitter);
    hst_writer_free_strings(writer);
}

static void emit_kernels(hst_writer *writer, const hst_ir_function *stage, int nest)
{
    const hst_nest_analysis *facts = &writer->stage->nests[nest];
    if (!facts->needs_checks)
        emit_nest(writer, stage, nest, HST_PLAIN);
    if (facts->traits.has_checks)
        emit_nest(writer, stage, nest, HST_CHECKED);
    if (facts->packed_rows > 0 && writer->target != HST_DEVICE_CPU)
        emit_nest(writer, stage, nest, HST_PACKED);
    for (int loop = 1; loop < HST_IR_MAX_LOOPS; loop++)
        if (facts->has_checked_prefix[loop] && !writer->is_for_fingerprint)
            emit_nest(writer, stage, nest, hst_prefix_kind(loop));
}

static hst_status emit_program(hst_writer *writer, const hst_analysis *analysis, hst_bytes *source,
                               hst_error *error)
{
    for (int i = 0; i < analysis->program->function_count; i++) {
        const hst_ir_function *stage = analysis->program->functions[i];
        writer->stage = &analysis->stages[i];
        writer->stage_id = i;
        for (int nest = 0; nest < stage->nest_count; nest++)
            emit_kernels(writer, stage, nest);
    }
    return hst_writer_finish(writer, source, error);
}

hst_status hst_emit_source(const hst_analysis *analysis, hst_device_kind target, hst_bytes *source,
                           hst_error *error)
{
    hst_writer writer = hst_writer_start(target);
    if (target == HST_DEVICE_OPENCL && analysis->has_table_buffer)
        writer.table_buffer = analysis->program;
    return emit_program(&writer, analysis, source, error);
}

hst_status hst_emit_fingerprint(const hst_analysis *analysis, hst_digest *digest, hst_error *error)
{
    hst_hash hash = hst_hash_start();
    for (hst_device_kind target = HST_DEVICE_CPU; target <= HST_DEVICE_CUDA; target++) {
        hst_writer writer = hst_writer_start(target);
        writer.is_for_fingerprint = true;
        hst_bytes source = {0};
        HST_TRY(emit_program(&writer, analysis, &source, error));
        hst_hash_add(&hash, source.data, source.size);
        hst_bytes_free(&source);
    }
    *digest = hst_hash_finish(&hash);
    return HST_OK;
}
