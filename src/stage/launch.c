/* Launching a call: its arrays' memory, the choice of kernels, and reporting failed checks. */
#include "base/context.h"
#include "base/error.h"
#include "device/array.h"
#include "device/capture.h"
#include "device/host_copy.h"
#include "device/timeline.h"
#include "lang/emit/ranges.h"
#include "lang/interpret.h"
#include "stage/call.h"

#include <string.h>

static bool is_output(const hst_call *call, int id)
{
    return call->stage->parameters[id].role == HST_ROLE_OUTPUT;
}

static hst_status check_array(const hst_call *call, int id, hst_error *error)
{
    const hst_stage *stage = call->stage;
    const hst_array *array = &call->slots[id].array;
    char role[256];
    hst_format(role, sizeof role, "'%s' of %s", stage->parameters[id].declaration,
               stage->function->name);
    if (!call->slots[id].is_bound)
        return is_output(call, id) ? HST_OK : HST_FAIL(error, HST_INVALID, "%s is not given", role);
    HST_TRY(hst_array_check(array, role, error));
    if (!hst_array_on_host(array) && array->device != stage->program->device)
        return HST_FAIL(error, HST_INVALID, "%s is on %s, but the stage runs on %s", role,
                        array->device->name, stage->program->device->name);
    if (is_output(call, id) && hst_array_overlaps_itself(array))
        return HST_FAIL(error, HST_INVALID, "%s is an output whose elements overlap", role);
    for (int other = 0; other < id; other++)
        if (stage->parameters[other].rank > 0 && call->slots[other].is_bound &&
            (is_output(call, id) || is_output(call, other)) &&
            hst_arrays_overlap(array, &call->slots[other].array))
            return HST_FAIL(error, HST_INVALID,
                            "%s overlaps '%s', and an output may overlap no other array", role,
                            stage->parameters[other].name);
    return HST_OK;
}

static bool has_kernel(const hst_module *module, const char *name)
{
    for (size_t i = 0; i < hst_module_kernel_count(module); i++)
        if (strcmp(hst_module_kernel_name(module, i), name) == 0)
            return true;
    return false;
}

/* Only the checks before the empty loop run. An image of release 0.1.0 has no kernel for them. */
static hst_status plan_empty_nest(hst_call *call, int nest, int empty_loop, hst_module *module,
                                  hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    const hst_analysis *analysis = &call->stage->program->analysis;
    if (!analysis->stages[function->id].nests[nest].has_checked_prefix[empty_loop])
        return HST_OK;
    hst_nest_plan *plan = &call->plans[nest];
    char name[HST_KERNEL_NAME_SIZE];
    hst_kernel_name_of(function, nest, hst_prefix_kind(empty_loop), name);
    plan->loop_count = empty_loop;
    plan->is_checked = true;
    return has_kernel(module, name) ? hst_module_kernel(module, name, &plan->kernel, error)
                                    : HST_OK;
}

static hst_status plan_nest(hst_call *call, int nest, hst_module *module, hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    const hst_analysis *analysis = &call->stage->program->analysis;
    const hst_nest_analysis *facts = &analysis->stages[function->id].nests[nest];
    hst_nest_plan *plan = &call->plans[nest];
    *plan = (hst_nest_plan){.loop_count = function->nests[nest].loop_count};
    for (int loop = 0; loop < function->nests[nest].loop_count; loop++)
        if (hst_ir_parallel_count(&function->nests[nest].loops[loop], call->values) == 0)
            return plan_empty_nest(call, nest, loop, module, error);
    plan->is_checked =
        facts->needs_checks ||
        (facts->traits.has_checks && !hst_ranges_prove(analysis, function, nest, call->values));
    char name[HST_KERNEL_NAME_SIZE];
    if (!plan->is_checked && hst_nest_can_pack(call, nest)) {
        hst_kernel_name_of(function, nest, HST_PACKED, name);
        HST_TRY(hst_module_kernel(module, name, &plan->packed, error));
    }
    hst_kernel_name_of(function, nest, plan->is_checked ? HST_CHECKED : HST_PLAIN, name);
    return hst_module_kernel(module, name, &plan->kernel, error);
}

static hst_status plan(hst_call *call, hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    if (call->is_planned)
        return HST_OK;
    bool is_wide = false;
    for (int id = 0; id < function->parameter_count; id++) {
        if (call->stage->parameters[id].rank == 0)
            continue;
        hst_array layout = hst_call_layout(call, id);
        is_wide |= hst_array_count(&layout) > INT32_MAX;
        call->slots[id].is_written =
            is_output(call, id) &&
            hst_stage_writes_all(function, id, call->values, call->shapes[id]);
    }
    hst_module *module = NULL;
    HST_TRY(hst_program_module(call->stage->program, is_wide, &module, error));
    for (int nest = 0; nest < function->nest_count; nest++)
        HST_TRY(plan_nest(call, nest, module, error));
    call->is_planned = true;
    return HST_OK;
}

/* Gives the view the strides of a contiguous one, and says whether it had them. */
static bool pack(hst_array *array)
{
    bool was_packed = true;
    int64_t stride = 1;
    for (int axis = array->rank; axis-- > 0; stride *= array->shape[axis]) {
        was_packed &= array->shape[axis] == 1 || array->strides[axis] == stride;
        array->strides[axis] = stride;
    }
    return was_packed;
}

static bool is_argument(const hst_call *call, const hst_array *memory)
{
    for (int id = 0; id < call->stage->function->parameter_count; id++)
        if (call->stage->parameters[id].rank > 0 && call->slots[id].is_bound &&
            hst_arrays_overlap(memory, &call->slots[id].array))
            return true;
    return false;
}

static hst_status allocate(hst_call *call, int id, hst_stream *stream, hst_error *error)
{
    hst_slot *slot = &call->slots[id];
    hst_device *device = call->stage->program->device;
    hst_array *working = &slot->working;
    *working = slot->is_bound ? slot->array : hst_call_layout(call, id);
    bool is_near = !hst_array_on_host(working) || hst_device_is_host(device);
    if (pack(working) && is_near && slot->is_bound)
        return hst_array_use(working, stream, error);
    /* Free the previous launch's output first, so that the allocator can reuse it. */
    if (slot->owned && !is_argument(call, &slot->output)) {
        hst_buffer_free(slot->owned);
        slot->owned = NULL;
        slot->output = (hst_array){0};
    }
    int64_t bytes = hst_array_count(working) * (int64_t)hst_dtype_size(working->dtype);
    HST_TRY(hst_buffer_create(device, bytes, stream, &slot->scratch, error));
    working->device = device;
    working->buffer = slot->scratch;
    working->data = hst_buffer_data(slot->scratch);
    working->offset = 0;
    return hst_array_use(working, stream, error);
}

static hst_status clear(const hst_array *array, hst_stream *stream, hst_error *error)
{
    size_t size = hst_dtype_size(array->dtype);
    const hst_fill fill = {.data = array->data,
                           .offset = array->offset,
                           .bytes = hst_array_count(array) * (int64_t)size,
                           .pattern_size = size};
    if (hst_array_on_host(array))
        return hst_host_queue_fill(&fill, stream, error);
    return array->device->backend->memory->fill(stream, &fill, error);
}

static hst_status prepare(hst_call *call, int id, hst_stream *stream, hst_error *error)
{
    const hst_slot *slot = &call->slots[id];
    /* A launch that fails leaves elements unwritten, so a copy must start as the caller's. */
    bool is_kept = slot->is_bound && !slot->is_discarded;
    if (is_kept)
        return slot->scratch ? hst_array_copy(&slot->working, &slot->array, stream, error) : HST_OK;
    return slot->is_written ? HST_OK : clear(&slot->working, stream, error);
}

static hst_status prepare_fault(hst_call *call, hst_stream *stream, hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    if (function->nest_count == 0 ||
        !call->stage->program->analysis.stages[function->id].nests->is_guarded)
        return HST_OK;
    if (!call->fault)
        HST_TRY(hst_buffer_create(stream->device, sizeof(hst_fault), stream, &call->fault, error));
    if (!call->is_fault_clear)
        HST_TRY(hst_buffer_fill(call->fault, 0, sizeof(hst_fault), &(uint32_t){0}, sizeof(uint32_t),
                                stream, error));
    call->is_fault_clear = true;
    return HST_OK;
}

static hst_status queue(hst_call *call, hst_stream *stream, hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    for (int id = 0; id < function->parameter_count; id++)
        if (call->stage->parameters[id].rank > 0)
            HST_TRY(allocate(call, id, stream, error));
    if (call->is_pending && call->stream != stream)
        HST_TRY(stream->device->backend->streams->follow(stream, call->done, error));
    HST_TRY(prepare_fault(call, stream, error));
    for (int id = 0; id < function->parameter_count; id++)
        if (call->stage->parameters[id].rank > 0)
            HST_TRY(prepare(call, id, stream, error));
    for (int nest = 0; nest < function->nest_count; nest++)
        if (call->plans[nest].kernel)
            HST_TRY(hst_nest_launch(call, nest, stream, error));
    for (int id = 0; id < function->parameter_count; id++) {
        const hst_slot *slot = &call->slots[id];
        if (is_output(call, id) && slot->is_bound && slot->scratch)
            HST_TRY(hst_array_copy(&slot->array, &slot->working, stream, error));
    }
    return HST_OK;
}

static void keep_outputs(hst_call *call, bool was_queued)
{
    for (int id = 0; id < call->stage->function->parameter_count; id++) {
        hst_slot *slot = &call->slots[id];
        if (was_queued && is_output(call, id)) {
            if (!slot->is_bound) {
                hst_buffer *before = slot->owned;
                slot->owned = slot->scratch;
                slot->scratch = before;
            }
            slot->output = slot->is_bound ? slot->array : slot->working;
        }
        hst_buffer_free(slot->scratch);
        slot->scratch = NULL;
    }
}

static hst_status check_fork(const hst_call *call, hst_error *error)
{
    if (call->generation != hst_fork_generation())
        return HST_FAIL(error, HST_UNSUPPORTED, "the call was made before a fork; make another");
    return HST_OK;
}

static hst_status mark_end(hst_call *call, hst_stream *stream, hst_error *error)
{
    if (call->stream != stream) {
        hst_timeline_retain(stream);
        if (call->stream)
            hst_timeline_release(call->stream);
        call->stream = stream;
    }
    HST_TRY(stream->device->backend->streams->mark(stream, false, &call->done, error));
    call->is_pending = true;
    return HST_OK;
}

typedef struct launch_task {
    hst_call *call;
    hst_stream *stream;
} launch_task;

static hst_status launch(void *arguments, hst_error *error)
{
    hst_call *call = ((const launch_task *)arguments)->call;
    hst_stream *stream = ((const launch_task *)arguments)->stream;
    hst_device *device = call->stage->program->device;
    if (!device)
        return HST_FAIL(error, HST_INVALID, "%s was built for no device, so cannot be launched",
                        call->stage->function->name);
    hst_stream *resolved = NULL;
    HST_TRY(hst_stream_resolve(device, stream, &resolved, error));
    for (int id = 0; id < call->stage->function->parameter_count; id++)
        if (call->stage->parameters[id].rank > 0)
            HST_TRY(check_array(call, id, error));
    HST_TRY(hst_call_resolve(call, error));
    HST_TRY(plan(call, error));
    if (call->steps > INT32_MAX)
        HST_TRY(hst_call_wait(call, error));
    HST_TRY(check_fork(call, error));
    hst_status status = queue(call, resolved, error);
    keep_outputs(call, status == HST_OK);
    /* Part of a launch that failed may be queued too. */
    hst_status marked = mark_end(call, resolved, status == HST_OK ? error : NULL);
    /* Without its mark, hst_call_wait could not wait for it. */
    if (marked != HST_OK)
        hst_stream_wait(resolved, NULL);
    if ((status != HST_OK || marked != HST_OK) && !stream)
        hst_call_wait(call, NULL);
    HST_TRY(status);
    HST_TRY(marked);
    return stream ? HST_OK : hst_call_wait(call, error);
}

hst_status hst_call_launch(hst_call *call, hst_stream *stream, hst_error *error)
{
    if (!call)
        return HST_FAIL_NULL(error, "the call");
    return hst_call_in_context(call->stage->stack_bytes, launch, &(launch_task){call, stream},
                               error);
}

bool hst_call_can_fail(const hst_call *call)
{
    return call && call->steps > 0;
}

hst_status hst_call_wait(hst_call *call, hst_error *error)
{
    if (!call)
        return HST_FAIL_NULL(error, "the call");
    if (!call->is_pending)
        return HST_OK;
    HST_TRY(check_fork(call, error));
    if (call->stream->is_captured)
        return hst_capture_refuse_wait(error);
    bool had_checks = call->steps > 0;
    call->is_pending = false;
    call->steps = 0;
    call->is_fault_clear &= !had_checks;
    hst_device *device = call->stream->device;
    HST_TRY(device->backend->streams->wait_mark(device, call->done, error));
    if (!had_checks)
        return HST_OK;
    hst_fault fault;
    HST_TRY(hst_buffer_read(call->fault, 0, &fault, sizeof fault, NULL, error));
    call->is_fault_clear = fault.step == 0;
    return fault.step == 0 ? HST_OK : hst_stage_describe_fault(call->stage, &fault, error);
}
