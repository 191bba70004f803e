/* The front end's memory and names. */
#include "lang/front/front.h"

#include "base/error.h"

/* Lowering copies some expressions, so the IR is not bounded by the size of the source alone. */
enum { MAX_ARENA_BYTES = 512 << 20 };

static void *allocate(hst_front *front, hst_arena *arena, size_t size)
{
    if (hst_arena_size(arena) + size > MAX_ARENA_BYTES && front->latest)
        hst_refuse(front, front->latest, "the program is too large to translate; split the file");
    void *memory = hst_arena_allocate(arena, size);
    if (!memory)
        hst_front_escape(front, HST_FAIL_MEMORY(front->error, "the program"));
    return memory;
}

void *hst_front_keep(hst_front *front, size_t size)
{
    return allocate(front, front->kept, size);
}

void *hst_front_scratch(hst_front *front, size_t size)
{
    return allocate(front, front->scratch, size);
}

char *hst_front_keep_text(hst_front *front, const char *text, size_t length)
{
    return memcpy(hst_front_keep(front, length + 1), text, length);
}

void *hst_front_keep_list(hst_front *front, const hst_list *list)
{
    void *items = hst_front_keep(front, list->count * sizeof(void *));
    return list->count ? memcpy(items, list->items, list->count * sizeof(void *)) : items;
}

void *hst_front_grow(hst_front *front, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 2;
    void *larger = hst_front_scratch(front, *capacity * size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void hst_tokens_add(hst_front *front, hst_tokens *tokens, hst_token token)
{
    tokens->items =
        hst_front_grow(front, tokens->items, tokens->count, &tokens->capacity, sizeof token);
    tokens->items[tokens->count++] = token;
}

void hst_list_add(hst_front *front, hst_list *list, void *item)
{
    list->items = hst_front_grow(front, list->items, list->count, &list->capacity, sizeof item);
    list->items[list->count++] = item;
}

/* FNV-1a. */
static hst_name **bucket_of(const hst_front *front, const char *text, size_t length)
{
    uint64_t hash = UINT64_C(14695981039346656037);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * UINT64_C(1099511628211);
    return &front->buckets[(hash ^ hash >> 32) & (front->bucket_count - 1)];
}

static void add_buckets(hst_front *front)
{
    hst_name **old = front->buckets;
    const size_t old_count = front->bucket_count;
    front->bucket_count = old_count ? 4 * old_count : 1024;
    front->buckets = hst_front_scratch(front, front->bucket_count * sizeof(void *));
    for (size_t i = 0; i < old_count; i++) {
        while (old[i]) {
            hst_name *name = old[i];
            hst_name **bucket = bucket_of(front, name->text, name->length);
            old[i] = name->next;
            name->next = *bucket;
            *bucket = name;
        }
    }
}

hst_name *hst_name_find(hst_front *front, const char *text, size_t length)
{
    if (front->name_count >= front->bucket_count)
        add_buckets(front);
    hst_name **bucket = bucket_of(front, text, length);
    for (hst_name *name = *bucket; name; name = name->next) {
        if (name->length == length && memcmp(name->text, text, length) == 0)
            return name;
    }
    hst_name *name = hst_front_scratch(front, sizeof *name);
    name->text = hst_front_keep_text(front, text, length);
    name->length = length;
    name->next = *bucket;
    *bucket = name;
    front->name_count++;
    return name;
}

void hst_front_enter(hst_front *front, const hst_token *token)
{
    if (++front->depth > HST_MAX_NESTING)
        hst_refuse(front, token, "this nests more than %d levels deep; split it into parts",
                   HST_MAX_NESTING);
}

void hst_front_leave(hst_front *front)
{
    front->depth--;
}
