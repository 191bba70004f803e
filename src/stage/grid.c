/* Laying a nest's iterations over a grid, as lang/emit/emit.h describes. */
#include "base/error.h"
#include "base/size.h"
#include "device/backend.h"
#include "device/cpu/pool.h"
#include "lang/interpret.h"
#include "stage/call.h"

enum {
    MAX_COUNT = 1 << 30, /* of one loop in one launch, so that a kernel counts in 32 bits */
    MAX_BLOCKS = 65535,  /* on a GPU's second and third axes */
    MAX_ROW_THREADS = 128,
    MAX_DEPTH_THREADS = 64,
    TILES_PER_THREAD = 16,
    MIN_TILE_WEIGHT = 1 << 17, /* less is not worth waking a thread for */
    TILE_ALIGNMENT = 64,
};

/* The arrays are by axis of the grid, which runs from the innermost loop. */
typedef struct grid {
    const hst_call *call;
    const hst_ir_nest *nest;
    const hst_nest_analysis *analysis;
    hst_kernel *kernel;
    bool is_packed;
    hst_stream *stream;
    uint64_t totals[HST_IR_MAX_LOOPS]; /* iterations */
    int64_t tiles[HST_IR_MAX_LOOPS];   /* iterations of a block */
    hst_launch launch;

    size_t count;
    hst_argument arguments[HST_MAX_ARGUMENTS];
    uint64_t storage[HST_MAX_ARGUMENTS];
} grid;

static int64_t capped_total(const grid *work, int axis)
{
    return work->totals[axis] < MAX_COUNT ? (int64_t)work->totals[axis] : MAX_COUNT;
}

/* Whole rows where that leaves enough tiles for the threads to share. */
static void shape_tiles(grid *work)
{
    const hst_traits *traits = &work->analysis->traits;
    double total = 1;
    for (int axis = 0; axis < HST_IR_MAX_LOOPS; axis++)
        total *= (double)capped_total(work, axis);
    double share = total / (hst_pool_threads() * TILES_PER_THREAD);
    int64_t least = traits->has_long_loop ? 1 : MIN_TILE_WEIGHT / (traits->weight + 1);
    int64_t size = hst_max(hst_max(least, 1), share < MAX_COUNT ? (int64_t)share : MAX_COUNT);
    if (size > TILE_ALIGNMENT)
        size = hst_round_up(size, TILE_ALIGNMENT);
    for (int axis = 0; axis < HST_IR_MAX_LOOPS; axis++) {
        work->tiles[axis] = hst_min(size, capped_total(work, axis));
        size /= work->tiles[axis];
    }
}

/* Long rows, for whole memory transactions, but several of them, which a stencil shares in the
 * cache. An OpenCL driver for the CPU compiles again for each shape, so it is given only two. */
static void shape_blocks(grid *work, const hst_device *device)
{
    int64_t *block = work->launch.block;
    int64_t threads = hst_min(HST_EMIT_THREADS, device->limits.max_threads);
    /* Such a driver may keep the locals of all a block's threads on one stack. */
    if (!device->limits.is_gpu && work->analysis->traits.local_slots > HST_FEW_LOCAL_SLOTS)
        threads = 1;
    bool has_rows = work->nest->loop_count > 1;
    int64_t wanted[HST_IR_MAX_LOOPS] = {MAX_ROW_THREADS / 2, has_rows ? 2 : 1, 1};
    for (int axis = 0; device->limits.is_gpu && axis < HST_IR_MAX_LOOPS; axis++) {
        int64_t span = hst_thread_span(work->nest, work->analysis, work->is_packed, axis);
        int bits = hst_log2_up(hst_divide_up(capped_total(work, axis), span));
        wanted[axis] = hst_min(hst_power_of_two(bits), device->max_block[axis]);
    }
    block[0] = has_rows ? hst_min(wanted[0], hst_min(threads, MAX_ROW_THREADS)) : threads;
    block[1] = hst_min(wanted[1], threads / block[0]);
    block[2] = hst_min(hst_min(wanted[2], MAX_DEPTH_THREADS), threads / block[0] / block[1]);
    if (has_rows)
        block[0] = hst_min(wanted[0], threads / block[1] / block[2]);
    for (int axis = 0; axis < HST_IR_MAX_LOOPS; axis++)
        work->tiles[axis] =
            block[axis] * hst_thread_span(work->nest, work->analysis, work->is_packed, axis);
}

static void add_value(grid *work, hst_dtype dtype, hst_ir_value value)
{
    uint64_t *place = &work->storage[work->count];
    hst_ir_value_write(dtype, place, 0, value);
    work->arguments[work->count++] = (hst_argument){.value = place, .size = hst_dtype_size(dtype)};
}

static void add_array(grid *work, const hst_array *array)
{
    bool is_handle = work->stream->device->limits.kind == HST_DEVICE_OPENCL;
    uint64_t address = (uintptr_t)array->data + (is_handle ? 0 : (uint64_t)array->offset);
    add_value(work, HST_U64, (hst_ir_value){.u = address});
    if (is_handle)
        add_value(work, HST_I64,
                  (hst_ir_value){.i = array->offset / (int64_t)hst_dtype_size(array->dtype)});
}

/* Adds the arguments of `loop` and of those inside it, for each piece that one launch can take. */
static hst_status launch_pieces(grid *work, int loop, uint32_t step, hst_error *error)
{
    if (loop == work->nest->loop_count || loop == HST_IR_MAX_LOOPS) {
        if (work->analysis->is_guarded) {
            work->arguments[work->count++] = (hst_argument){.buffer = work->call->fault};
            add_value(work, HST_U32, (hst_ir_value){.u = step});
        }
        return hst_kernel_launch(work->kernel, &work->launch, work->arguments, work->count,
                                 work->stream, error);
    }
    const hst_ir_parallel *parallel = &work->nest->loops[loop];
    int axis = work->nest->loop_count - 1 - loop;
    bool is_host = hst_device_is_host(work->stream->device);
    int64_t tile = work->tiles[axis];
    uint64_t most = is_host || axis == 0 ? MAX_COUNT : (uint64_t)(MAX_BLOCKS * tile);
    hst_ir_value first = {0};
    hst_ir_value stride = {0};
    hst_ir_evaluate(parallel->start, work->call->values, &first, NULL);
    hst_ir_evaluate(parallel->step, work->call->values, &stride, NULL);
    size_t before = work->count;
    for (uint64_t left = work->totals[axis]; left > 0; work->count = before) {
        uint64_t count = left < most ? left : most;
        add_value(work, parallel->counter->type->dtype, first);
        add_value(work, HST_I32, (hst_ir_value){.u = count});
        if (is_host)
            add_value(work, HST_I32, (hst_ir_value){.i = tile});
        work->launch.grid[axis] = hst_divide_up((int64_t)count, tile);
        HST_TRY(launch_pieces(work, loop + 1, step, error));
        first.u += count * stride.u;
        left -= count;
    }
    return HST_OK;
}

bool hst_nest_can_pack(const hst_call *call, int nest)
{
    const hst_ir_function *function = call->stage->function;
    const hst_ir_parallel *loops = function->nests[nest].loops;
    int inner = function->nests[nest].loop_count - 1;
    int least = call->stage->program->analysis.stages[function->id].nests[nest].packed_rows;
    if (least == 0 || hst_device_is_host(call->stage->program->device))
        return false;
    /* Rows that took several launches could leave the last too few. */
    uint64_t rows = inner > 0 ? hst_ir_parallel_count(&loops[inner - 1], call->values) : 1;
    return hst_ir_parallel_count(&loops[inner], call->values) % HST_PACK == 0 &&
           rows >= (uint64_t)least && (rows % (uint64_t)least == 0 || rows <= MAX_BLOCKS);
}

static bool are_aligned(const grid *work)
{
    bool is_handle = work->stream->device->limits.kind == HST_DEVICE_OPENCL;
    const hst_ir_function *function = work->call->stage->function;
    for (int id = 0; id < function->parameter_count; id++) {
        const hst_array *array = &work->call->slots[id].working;
        uint64_t start = (is_handle ? 0 : (uintptr_t)array->data) + (uint64_t)array->offset;
        if (work->analysis->uses[id] && start % sizeof(uint64_t) != 0)
            return false;
    }
    return true;
}

hst_status hst_nest_launch(hst_call *call, int nest, hst_stream *stream, hst_error *error)
{
    const hst_ir_function *function = call->stage->function;
    grid work = {.call = call,
                 .nest = &function->nests[nest],
                 .analysis = &call->stage->program->analysis.stages[function->id].nests[nest],
                 .stream = stream,
                 .totals = {1, 1, 1}};
    for (int loop = 0; loop < call->plans[nest].loop_count; loop++)
        work.totals[work.nest->loop_count - 1 - loop] =
            hst_ir_parallel_count(&work.nest->loops[loop], call->values);
    work.is_packed = call->plans[nest].packed && are_aligned(&work);
    work.kernel = work.is_packed ? call->plans[nest].packed : call->plans[nest].kernel;
    if (hst_device_is_host(stream->device))
        shape_tiles(&work);
    else
        shape_blocks(&work, stream->device);
    if (call->stage->program->tables)
        work.arguments[work.count++] = (hst_argument){.buffer = call->stage->program->tables};
    for (int id = 0; id < function->variable_count; id++) {
        const hst_ir_variable *variable = function->variables[id];
        if (work.analysis->uses[id] && hst_is_array_parameter(variable))
            add_array(&work, &call->slots[id].working);
        else if (work.analysis->uses[id] && variable->is_uniform)
            add_value(&work, variable->type->dtype, call->values[id]);
    }
    uint32_t step = call->steps + 1;
    call->steps += call->plans[nest].is_checked;
    return launch_pieces(&work, 0, step, error);
}
