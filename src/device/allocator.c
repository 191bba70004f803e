/* Free lists by size class. A freed block keeps a ticket for each stream that used it, and may go
 * to a stream once every other stream's ticket has passed: its own order covers the rest. So a
 * block that stays on one stream is freed and reused with no call to the driver. */
#include "device/allocator.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/timeline.h"

#include <stdlib.h>

enum {
    MIN_BITS = 9,    /* the least block has 512 bytes */
    SMALL_BITS = 20, /* up to 1 MiB, classes are powers of two */
    STEP_BITS = 3,   /* above it each doubling has 8, so under 12.5% is wasted */
    SMALL_CLASSES = SMALL_BITS - MIN_BITS + 1,
    CLASSES = SMALL_CLASSES + ((63 - SMALL_BITS) << STEP_BITS),
    FIRST_USES = 4,
    CPU_CACHE_BYTES = 128 << 20, /* what the CPU may cache however little it has had in use */
};

/* A cached buffer is in its class's list and in the list of all. */
typedef enum chain { IN_CLASS, IN_ALL } chain;

typedef struct list {
    hst_buffer *newest;
    hst_buffer *oldest;
} list;

struct hst_allocator {
    hst_mutex lock;
    bool is_exact; /* no rounding, so that a memory checker sees every overrun */
    int64_t max_bytes;
    hst_memory_info info;
    int64_t peak_used_bytes; /* since the last trim */
    hst_device *next_device; /* in `started_devices`; only the first kind has it */
    list cached;
    list live; /* of pinned buffers, to find one by its address */
    list classes[CLASSES];
};

static hst_allocator cpu_allocators[HST_MEMORY_KINDS];
static hst_device *_Atomic started_devices;

static bool release_host_caches(void);

static void link_buffer(list *into, chain by, hst_buffer *buffer)
{
    buffer->links[by].newer = NULL;
    buffer->links[by].older = into->newest;
    *(into->newest ? &into->newest->links[by].newer : &into->oldest) = buffer;
    into->newest = buffer;
}

static void unlink_buffer(list *from, chain by, hst_buffer *buffer)
{
    hst_buffer *newer = buffer->links[by].newer;
    hst_buffer *older = buffer->links[by].older;
    *(newer ? &newer->links[by].older : &from->newest) = older;
    *(older ? &older->links[by].newer : &from->oldest) = newer;
}

static void lock_cpu(void)
{
    for (int kind = 0; kind < HST_MEMORY_KINDS; kind++)
        hst_lock(&cpu_allocators[kind].lock);
}

static void unlock_cpu(void)
{
    for (int kind = 0; kind < HST_MEMORY_KINDS; kind++)
        hst_unlock(&cpu_allocators[kind].lock);
}

hst_status hst_allocators_create(hst_device *device, hst_error *error)
{
    hst_allocator *allocators =
        hst_device_is_host(device) ? cpu_allocators : calloc(HST_MEMORY_KINDS, sizeof *allocators);
    if (!allocators)
        return HST_FAIL_MEMORY(error, "an allocator");
    for (int kind = 0; kind < HST_MEMORY_KINDS; kind++)
        device->allocators[kind] = &allocators[kind];
    return HST_OK;
}

void hst_allocators_free(hst_device *device)
{
    free(device->allocators[0]);
}

void hst_allocators_start(hst_device *device)
{
    bool is_host = hst_device_is_host(device);
    for (int kind = 0; kind < HST_MEMORY_KINDS; kind++) {
        hst_allocator *allocator = device->allocators[kind];
        int64_t total =
            kind == HST_MEMORY_PINNED && !is_host ? hst_machine_total_bytes() : device->total_bytes;
        hst_mutex_init(&allocator->lock);
        allocator->is_exact = hst_environment("HURSTLE_EXACT_BUFFERS") != NULL;
        allocator->max_bytes = hst_min(total, device->limits.max_buffer_bytes);
        /* The CPU's two kinds are the same memory, and share its quarter. */
        allocator->info.cap_bytes = total / (is_host ? 4 * HST_MEMORY_KINDS : 4);
    }
    if (is_host)
        hst_at_fork(lock_cpu, unlock_cpu, unlock_cpu);
    hst_device **next = &device->allocators[0]->next_device;
    while (!atomic_compare_exchange_weak(&started_devices, next, device))
        continue;
    hst_memory_on_shortage(release_host_caches);
}

int hst_size_class(int64_t bytes, int64_t *capacity)
{
    int bits = (int)hst_max(hst_log2_up(bytes), MIN_BITS);
    if (bits <= SMALL_BITS) {
        *capacity = hst_power_of_two(bits);
        return bits - MIN_BITS;
    }
    int64_t step = hst_power_of_two(bits - 1 - STEP_BITS);
    int64_t steps = hst_divide_up(bytes, step);
    *capacity = steps * step;
    return SMALL_CLASSES + ((bits - 1 - SMALL_BITS) << STEP_BITS) + (int)steps - (1 << STEP_BITS) -
           1;
}

static void drop_use(hst_buffer *buffer, int index)
{
    hst_timeline_release(buffer->uses[index].stream);
    buffer->uses[index] = buffer->uses[--buffer->use_count];
}

/* Forgets the uses of a freed buffer that are over, and says whether only `stream`'s is left. */
static bool is_ready_for(hst_buffer *buffer, const hst_stream *stream, bool ask_driver)
{
    bool ready = true;
    for (int i = buffer->use_count - 1; i >= 0; i--) {
        hst_use use = buffer->uses[i];
        if (use.stream == stream)
            continue;
        if (ask_driver ? hst_timeline_poll(use.stream, use.ticket)
                       : hst_timeline_has_passed(use.stream, use.ticket))
            drop_use(buffer, i);
        else
            ready = false;
    }
    return ready;
}

static void cache(hst_allocator *allocator, hst_buffer *buffer)
{
    link_buffer(&allocator->classes[buffer->size_class], IN_CLASS, buffer);
    link_buffer(&allocator->cached, IN_ALL, buffer);
    allocator->info.cached_bytes += buffer->capacity;
}

static void uncache(hst_allocator *allocator, hst_buffer *buffer)
{
    unlink_buffer(&allocator->classes[buffer->size_class], IN_CLASS, buffer);
    unlink_buffer(&allocator->cached, IN_ALL, buffer);
    allocator->info.cached_bytes -= buffer->capacity;
}

static hst_buffer *take_cached(hst_allocator *allocator, int size_class, int64_t bytes,
                               const hst_stream *stream)
{
    for (int ask_driver = 0; ask_driver <= 1; ask_driver++) {
        /* The newest is warm, but the oldest is the likeliest to have come free. */
        const list *from = &allocator->classes[size_class];
        hst_buffer *buffer = ask_driver ? from->oldest : from->newest;
        while (buffer) {
            bool fits = allocator->is_exact ? buffer->capacity == bytes : buffer->capacity >= bytes;
            if (fits && is_ready_for(buffer, stream, ask_driver)) {
                uncache(allocator, buffer);
                return buffer;
            }
            buffer = ask_driver ? buffer->links[IN_CLASS].newer : buffer->links[IN_CLASS].older;
        }
    }
    return NULL;
}

static bool can_await(const hst_buffer *buffer)
{
    for (int i = 0; i < buffer->use_count; i++)
        if (!hst_timeline_can_wait(buffer->uses[i].stream))
            return false;
    return true;
}

/* Moves the oldest blocks into `evicted` until no more than `keep` bytes are cached. */
static void evict(hst_allocator *allocator, int64_t keep, bool busy_too, list *evicted)
{
    hst_buffer *buffer = allocator->cached.oldest;
    while (buffer && allocator->info.cached_bytes > keep) {
        hst_buffer *newer = buffer->links[IN_ALL].newer;
        if (is_ready_for(buffer, NULL, true) || (busy_too && can_await(buffer))) {
            uncache(allocator, buffer);
            link_buffer(evicted, IN_ALL, buffer);
            allocator->info.driver_frees++;
        }
        buffer = newer;
    }
}

static hst_status await_uses(hst_buffer *buffer, hst_error *error)
{
    while (buffer->use_count > 0) {
        HST_TRY(hst_timeline_wait(buffer->uses[0].stream, buffer->uses[0].ticket, error));
        drop_use(buffer, 0);
    }
    return HST_OK;
}

/* A block whose work cannot be waited for goes back into the cache. */
static hst_status destroy(hst_buffer *buffer, hst_error *error)
{
    hst_device *device = buffer->device;
    hst_status status = await_uses(buffer, error);
    if (status != HST_OK) {
        hst_allocator *allocator = device->allocators[buffer->kind];
        hst_lock(&allocator->lock);
        cache(allocator, buffer);
        allocator->info.driver_frees--;
        hst_unlock(&allocator->lock);
        return status;
    }
    status = device->backend->memory->release(device, buffer->kind, buffer->block, error);
    free(buffer->uses);
    free(buffer);
    return status;
}

/* Called without the lock, since a driver may wait for the whole device before it frees. */
static hst_status destroy_all(const list *evicted, hst_error *error)
{
    hst_status status = HST_OK;
    for (hst_buffer *buffer = evicted->oldest, *newer; buffer; buffer = newer) {
        newer = buffer->links[IN_ALL].newer;
        hst_status destroyed = destroy(buffer, error);
        if (destroyed != HST_OK)
            status = destroyed;
    }
    return status;
}

static hst_status shrink(hst_allocator *allocator, int64_t keep, bool busy_too, hst_error *error)
{
    list evicted = {0};
    hst_lock(&allocator->lock);
    evict(allocator, keep, busy_too, &evicted);
    allocator->peak_used_bytes = allocator->info.used_bytes;
    hst_unlock(&allocator->lock);
    return destroy_all(&evicted, error);
}

static hst_status trim(hst_device *device, bool busy_too, hst_error *error)
{
    for (int kind = 0; kind < HST_MEMORY_KINDS; kind++)
        HST_TRY(shrink(device->allocators[kind], 0, busy_too, error));
    return HST_OK;
}

/* Gives back the idle host memory of every device, and says whether there was any. */
static bool release_host_caches(void)
{
    bool has_freed = false;
    for (hst_device *device = started_devices; device;
         device = device->allocators[0]->next_device) {
        if (hst_device_check(device, NULL) != HST_OK)
            continue;
        for (int kind = 0; kind < HST_MEMORY_KINDS; kind++) {
            hst_allocator *allocator = device->allocators[kind];
            list evicted = {0};
            hst_lock(&allocator->lock);
            if (kind == HST_MEMORY_PINNED || hst_device_is_host(device))
                evict(allocator, 0, false, &evicted);
            hst_unlock(&allocator->lock);
            has_freed |= evicted.oldest != NULL;
            destroy_all(&evicted, NULL);
        }
    }
    return has_freed;
}

/* Without memory it gives back the idle blocks, then waits for the busy ones, and at last does
 * without the rounding. */
static hst_status allocate_block(hst_buffer *buffer, int64_t bytes, hst_error *error)
{
    hst_device *device = buffer->device;
    hst_error failure;
    for (int attempt = 0;; attempt++) {
        hst_status status = device->backend->memory->allocate(
            device, buffer->kind, buffer->capacity, &buffer->block, &failure);
        if (status == HST_OK)
            return HST_OK;
        if (status != HST_OUT_OF_MEMORY || (attempt >= 2 && buffer->capacity == bytes))
            return HST_FAIL(error, status, "cannot allocate %lld bytes %s %s: %s", (long long)bytes,
                            buffer->kind == HST_MEMORY_PINNED ? "pinned for" : "on", device->name,
                            failure.message);
        if (attempt < 2)
            HST_TRY(trim(device, attempt == 1, error));
        else
            buffer->capacity = bytes;
    }
}

static hst_status create_block(hst_device *device, hst_memory_kind kind, int64_t bytes,
                               hst_buffer **created, hst_error *error)
{
    const hst_allocator *allocator = device->allocators[kind];
    hst_buffer *buffer = malloc(sizeof *buffer);
    hst_use *uses = malloc(FIRST_USES * sizeof *uses);
    hst_status status = buffer && uses ? HST_OK : HST_FAIL_MEMORY(error, "a buffer");
    if (status == HST_OK) {
        *buffer =
            (hst_buffer){.device = device, .kind = kind, .uses = uses, .use_capacity = FIRST_USES};
        int64_t rounded = 0;
        buffer->size_class = hst_size_class(bytes, &rounded);
        buffer->capacity = allocator->is_exact ? bytes : hst_min(rounded, allocator->max_bytes);
        status = allocate_block(buffer, bytes, error);
    }
    if (status == HST_OK) {
        *created = buffer;
        return HST_OK;
    }
    free(uses);
    free(buffer);
    return status;
}

/* With the lock held. The only use that a cached block can still have is on `stream`. */
static void hand_out(hst_allocator *allocator, hst_buffer *buffer, int64_t bytes,
                     hst_stream *stream)
{
    buffer->size = bytes;
    buffer->home = stream;
    buffer->inherited = buffer->use_count ? buffer->uses[0].ticket : 0;
    if (!stream) {
        link_buffer(&allocator->live, IN_ALL, buffer);
    } else if (buffer->use_count == 0) {
        hst_timeline_retain(stream);
        buffer->uses[buffer->use_count++] = (hst_use){stream, 0};
    }
    hst_memory_info *info = &allocator->info;
    info->allocations++;
    info->used_bytes += buffer->capacity;
    allocator->peak_used_bytes = hst_max(allocator->peak_used_bytes, info->used_bytes);
    info->peak_bytes = hst_max(info->peak_bytes, info->used_bytes + info->cached_bytes);
}

static hst_status create(hst_device *device, hst_memory_kind kind, int64_t bytes,
                         hst_stream *stream, hst_buffer **created, hst_error *error)
{
    if (!created)
        return HST_FAIL_NULL(error, "the place for the buffer");
    *created = NULL;
    HST_TRY(hst_stream_resolve(device, stream, &stream, error));
    /* The host writes to pinned memory out of any stream's order. */
    if (kind == HST_MEMORY_PINNED)
        stream = NULL;
    hst_allocator *allocator = device->allocators[kind];
    if (bytes < 0)
        return HST_FAIL(error, HST_INVALID, "a buffer cannot have %lld bytes", (long long)bytes);
    if (bytes > allocator->max_bytes)
        return HST_FAIL(error, HST_OUT_OF_MEMORY,
                        "cannot allocate %lld bytes: the most in one %sbuffer of %s is %lld",
                        (long long)bytes, stream ? "" : "pinned ", device->name,
                        (long long)allocator->max_bytes);
    int64_t needed = hst_max(bytes, 1);
    int64_t rounded = 0;
    int size_class = hst_size_class(needed, &rounded);
    hst_lock(&allocator->lock);
    hst_buffer *buffer = take_cached(allocator, size_class, needed, stream);
    if (!buffer) {
        hst_unlock(&allocator->lock);
        HST_TRY(create_block(device, kind, needed, &buffer, error));
        hst_lock(&allocator->lock);
        allocator->info.driver_allocations++;
    }
    hand_out(allocator, buffer, bytes, stream);
    hst_unlock(&allocator->lock);
    *created = buffer;
    return HST_OK;
}

hst_status hst_buffer_create(hst_device *device, int64_t bytes, hst_stream *stream,
                             hst_buffer **buffer, hst_error *error)
{
    return create(device, HST_MEMORY_DEVICE, bytes, stream, buffer, error);
}

hst_status hst_buffer_create_pinned(hst_device *device, int64_t bytes, hst_buffer **buffer,
                                    hst_error *error)
{
    return create(device, HST_MEMORY_PINNED, bytes, NULL, buffer, error);
}

/* The CPU's memory is quick to get again and the rest of the program needs it, so jobs of many
 * sizes must not each leave their blocks behind. A job that is repeated still finds all of its own.
 */
static int64_t cache_limit(const hst_allocator *allocator, const hst_device *device)
{
    int64_t cap = allocator->info.cap_bytes;
    return hst_device_is_host(device)
               ? hst_min(cap, hst_max(allocator->peak_used_bytes, CPU_CACHE_BYTES))
               : cap;
}

void hst_buffer_free(hst_buffer *buffer)
{
    if (!buffer || hst_device_check(buffer->device, NULL) != HST_OK)
        return;
    hst_allocator *allocator = buffer->device->allocators[buffer->kind];
    list evicted = {0};
    hst_lock(&allocator->lock);
    /* Read now: dropping the last use of a stream frees it. */
    bool is_captured = buffer->home && buffer->home->is_captured;
    for (int i = 0; i < buffer->use_count; i++)
        buffer->uses[i].ticket = hst_timeline_issue(buffer->uses[i].stream);
    /* A block that crossed streams will need their fences, which are best recorded now. */
    if (!buffer->home || buffer->use_count > 1)
        is_ready_for(buffer, NULL, true);
    if (!buffer->home)
        unlink_buffer(&allocator->live, IN_ALL, buffer);
    allocator->info.used_bytes -= buffer->capacity;
    cache(allocator, buffer);
    /* The driver may wait for the whole device before it frees, which a capture does not allow. */
    if (!is_captured)
        evict(allocator, cache_limit(allocator, buffer->device), false, &evicted);
    hst_unlock(&allocator->lock);
    destroy_all(&evicted, NULL);
}

/* With the lock held. A buffer that lives long sheds the streams that have ended. */
static hst_status add_use(hst_buffer *buffer, hst_stream *stream, hst_error *error)
{
    for (int i = 0; i < buffer->use_count; i++)
        if (buffer->uses[i].stream == stream)
            return HST_OK;
    if (buffer->use_count == buffer->use_capacity)
        for (int i = buffer->use_count - 1; i >= 0; i--)
            if (buffer->uses[i].stream != buffer->home &&
                hst_timeline_has_ended(buffer->uses[i].stream))
                drop_use(buffer, i);
    if (buffer->use_count == buffer->use_capacity) {
        int capacity = buffer->use_capacity + FIRST_USES;
        hst_use *uses = realloc(buffer->uses, (size_t)capacity * sizeof *uses);
        if (!uses)
            return HST_FAIL_MEMORY(error, "a buffer's list of streams");
        buffer->uses = uses;
        buffer->use_capacity = capacity;
    }
    hst_timeline_retain(stream);
    buffer->uses[buffer->use_count++] = (hst_use){stream, 0};
    return HST_OK;
}

hst_status hst_buffer_use(hst_buffer *buffer, hst_stream *stream, hst_error *error)
{
    if (stream == buffer->home)
        return HST_OK;
    HST_TRY(hst_device_check(buffer->device, error));
    if (buffer->inherited)
        HST_TRY(hst_timeline_follow(stream, buffer->home, buffer->inherited, error));
    hst_allocator *allocator = buffer->device->allocators[buffer->kind];
    hst_lock(&allocator->lock);
    hst_status status = add_use(buffer, stream, error);
    hst_unlock(&allocator->lock);
    return status;
}

hst_status hst_address_use(const void *address, hst_stream *stream, hst_error *error)
{
    hst_allocator *allocator = stream->device->allocators[HST_MEMORY_PINNED];
    hst_lock(&allocator->lock);
    hst_buffer *buffer = allocator->live.newest;
    while (buffer && (uintptr_t)address - (uintptr_t)buffer->block.data >= (uint64_t)buffer->size)
        buffer = buffer->links[IN_ALL].older;
    hst_status status = buffer ? add_use(buffer, stream, error) : HST_OK;
    hst_unlock(&allocator->lock);
    return status;
}

static hst_status find_allocator(hst_device *device, hst_memory_kind kind,
                                 hst_allocator **allocator, hst_error *error)
{
    HST_TRY(hst_device_check(device, error));
    if ((unsigned)kind >= HST_MEMORY_KINDS)
        return HST_FAIL(error, HST_INVALID, "%d is no kind of memory", (int)kind);
    *allocator = device->allocators[kind];
    return HST_OK;
}

hst_status hst_memory_describe(hst_device *device, hst_memory_kind kind, hst_memory_info *info,
                               hst_error *error)
{
    hst_allocator *allocator = NULL;
    HST_TRY(find_allocator(device, kind, &allocator, error));
    hst_lock(&allocator->lock);
    hst_memory_info full = allocator->info;
    hst_unlock(&allocator->lock);
    return hst_info_write(info, &full, sizeof full, "hst_memory_info", error);
}

hst_status hst_memory_set_cap(hst_device *device, hst_memory_kind kind, int64_t bytes,
                              hst_error *error)
{
    hst_allocator *allocator = NULL;
    HST_TRY(find_allocator(device, kind, &allocator, error));
    if (bytes < 0)
        return HST_FAIL(error, HST_INVALID, "a cap cannot be %lld bytes", (long long)bytes);
    hst_lock(&allocator->lock);
    allocator->info.cap_bytes = bytes;
    hst_unlock(&allocator->lock);
    return shrink(allocator, bytes, false, error);
}

hst_status hst_memory_trim(hst_device *device, hst_error *error)
{
    HST_TRY(hst_device_check(device, error));
    return trim(device, true, error);
}
