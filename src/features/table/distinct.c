/* A long table is sorted by its keys or by its times, so each column either stays as it is or goes
 * round a cycle. Both are caught by guessing from the cell before, and the hash table is asked only
 * when that is wrong. A cell above all before it is new, so rising times need no table at all. */
#include "features/table/distinct.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/cpu/pool.h"
#include "features/table/column.h"

#include <stdlib.h>

enum { MIN_STRETCH_ROWS = 1 << 17, EXACT_BYTES = 16 };

/* A cell's length, and its first and last bytes, which are all of them up to EXACT_BYTES. */
typedef struct fingerprint {
    uint64_t head;
    uint64_t tail;
    size_t length;
} fingerprint;

typedef struct entry {
    fingerprint print;
    const char *bytes;
    int32_t first_row;
    int32_t size;
    int32_t next; /* the code that followed it last */
} entry;

typedef struct dictionary {
    entry *entries;
    int64_t count;
    int64_t capacity;
    int32_t *slots; /* 1 more than a code, or 0 */
    int64_t slot_count;
    int64_t hashed;    /* the entries that have slots */
    uint64_t greatest; /* of the entries' heads */
    bool has_failed;
} dictionary;

typedef struct coding {
    const hst_column *column;
    hst_distinct *found;
    dictionary *dictionaries;
} coding;

static inline fingerprint fingerprint_of(const char *bytes, size_t length)
{
    fingerprint print = {.length = length};
    uint32_t halves[2] = {0};
    if (length >= sizeof print.head) {
        memcpy(&print.head, bytes, sizeof print.head);
        memcpy(&print.tail, bytes + length - sizeof print.tail, sizeof print.tail);
    } else if (length >= sizeof *halves) {
        memcpy(&halves[0], bytes, sizeof *halves);
        memcpy(&halves[1], bytes + length - sizeof *halves, sizeof *halves);
        print = (fingerprint){halves[0], halves[1], length};
    } else if (length > 0) {
        const unsigned char *few = (const unsigned char *)bytes;
        print = (fingerprint){few[0], (uint64_t)few[length / 2] << 8 | few[length - 1], length};
    }
    return print;
}

static inline bool matches(const entry *known, fingerprint print, const char *bytes)
{
    return known->print.head == print.head && known->print.tail == print.tail &&
           known->print.length == print.length &&
           (print.length <= EXACT_BYTES || memcmp(known->bytes, bytes, print.length) == 0);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static int32_t *slot_of(const dictionary *known, fingerprint print, const char *bytes)
{
    uint64_t hash = mix(mix(print.length, print.head), print.tail);
    for (size_t i = sizeof print.head; i + sizeof print.tail < print.length; i++)
        hash = mix(hash, (unsigned char)bytes[i]);
    for (hash = mix(hash, 0);; hash++) {
        int32_t *slot = &known->slots[hash & (uint64_t)(known->slot_count - 1)];
        if (*slot == 0 || matches(&known->entries[*slot - 1], print, bytes))
            return slot;
    }
}

static bool hash_entries(dictionary *known)
{
    if (2 * known->count >= known->slot_count) {
        free(known->slots);
        while (2 * known->count >= known->slot_count)
            known->slot_count = hst_max(64, 2 * known->slot_count);
        known->slots = calloc((size_t)known->slot_count, sizeof *known->slots);
        known->hashed = 0;
    }
    for (; known->slots && known->hashed < known->count; known->hashed++) {
        const entry *next = &known->entries[known->hashed];
        *slot_of(known, next->print, next->bytes) = (int32_t)known->hashed + 1;
    }
    return known->slots;
}

/* The cell's code, which is new if need be; -1 without memory. */
static int32_t look_up(dictionary *known, fingerprint print, const char *bytes, int64_t row)
{
    bool is_new = known->count == 0 || print.head > known->greatest;
    known->has_failed = known->has_failed || !(is_new || hash_entries(known));
    if (known->has_failed)
        return -1;
    int32_t slot = is_new ? 0 : *slot_of(known, print, bytes);
    if (slot > 0)
        return slot - 1;
    entry *entries =
        hst_grow(known->entries, &known->capacity, known->count + 1, sizeof *entries, "", NULL);
    known->has_failed = !entries;
    if (!entries)
        return -1;
    known->entries = entries;
    known->greatest = is_new ? print.head : known->greatest;
    entries[known->count] = (entry){print, bytes, (int32_t)row, 0, (int32_t)known->count};
    return (int32_t)known->count++;
}

/* The code of a cell that follows one of the code `last`. Each guess is a branch of its own, so
 * that the processor goes on to the next rows without waiting for this one. */
static inline __attribute__((always_inline)) int32_t
code_after(dictionary *known, int32_t last, const char *bytes, size_t length, int64_t row)
{
    fingerprint print = fingerprint_of(bytes, length);
    if (last >= 0) {
        if (matches(&known->entries[last], print, bytes))
            return last;
        if (last + 1 < known->count && matches(&known->entries[last + 1], print, bytes))
            return last + 1;
        if (matches(&known->entries[known->entries[last].next], print, bytes))
            return known->entries[last].next;
    }
    int32_t code = look_up(known, print, bytes, row);
    if (last >= 0 && code >= 0)
        known->entries[last].next = code;
    return code;
}

static inline __attribute__((always_inline)) void code_rows(hst_column column, hst_stretch stretch,
                                                            int32_t *codes, dictionary *known)
{
    int32_t code = -1;
    for (int64_t row = stretch.begin; row < stretch.end; row++) {
        size_t length = 0;
        const char *bytes = hst_column_bytes(&column, row, &length);
        if ((code = code_after(known, code, bytes, length, row)) < 0)
            return;
        known->entries[code].size++;
        codes[row] = code;
    }
}

static void code_stretch(void *context, int64_t index, int worker)
{
    (void)worker;
    const coding *all = context;
    const hst_column *column = all->column;
    const hst_stretch stretch = all->found->stretches[index];
    int32_t *codes = all->found->codes;
    dictionary known = {0};
    /* Knowing the type, the compiler makes each of the first two a loop of its own. */
    if (column->data && column->dtype == HST_I32)
        code_rows((hst_column){.data = column->data, .dtype = HST_I32}, stretch, codes, &known);
    else if (column->data && column->dtype == HST_I64)
        code_rows((hst_column){.data = column->data, .dtype = HST_I64}, stretch, codes, &known);
    else
        code_rows(*column, stretch, codes, &known);
    all->dictionaries[index] = known;
}

/* The first stretch's dictionary takes in the others'. */
static bool merge(dictionary *dictionaries, hst_distinct *found)
{
    for (int i = 0; i < found->stretch_count; i++) {
        hst_stretch *stretch = &found->stretches[i];
        stretch->count = dictionaries[i].count;
        stretch->numbers = hst_allocate(stretch->count, 2 * sizeof(int32_t));
        if (dictionaries[i].has_failed || !stretch->numbers)
            return false;
        stretch->sizes = stretch->numbers + stretch->count;
        for (int32_t code = 0; code < stretch->count; code++) {
            entry own = dictionaries[i].entries[code];
            stretch->sizes[code] = own.size;
            stretch->numbers[code] =
                i == 0 ? code : look_up(dictionaries, own.print, own.bytes, own.first_row);
        }
    }
    found->count = dictionaries->count;
    found->first_rows = hst_allocate(found->count, sizeof *found->first_rows);
    for (int64_t number = 0; found->first_rows && number < found->count; number++)
        found->first_rows[number] = dictionaries->entries[number].first_row;
    return found->first_rows && !dictionaries->has_failed;
}

int hst_distinct_stretches(int64_t rows)
{
    return (int)hst_max(1, hst_min(hst_pool_threads(), rows / MIN_STRETCH_ROWS));
}

hst_status hst_distinct_find(const hst_column *column, int64_t rows, int stretches,
                             hst_distinct *found, hst_error *error)
{
    *found = (hst_distinct){.codes = hst_allocate(rows, sizeof *found->codes),
                            .stretches = calloc((size_t)stretches, sizeof *found->stretches)};
    coding all = {column, found, calloc((size_t)stretches, sizeof *all.dictionaries)};
    bool has_memory = found->codes && found->stretches && all.dictionaries;
    if (has_memory) {
        found->stretch_count = stretches;
        for (int i = 0; i < stretches; i++)
            found->stretches[i] =
                (hst_stretch){rows * i / stretches, .end = rows * (i + 1) / stretches};
        hst_parallel_for(stretches, stretches, code_stretch, &all);
        has_memory = merge(all.dictionaries, found);
    }
    for (int i = 0; all.dictionaries && i < stretches; i++) {
        free(all.dictionaries[i].entries);
        free(all.dictionaries[i].slots);
    }
    free(all.dictionaries);
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "a table's keys and times");
}

void hst_distinct_free(hst_distinct *found)
{
    for (int i = 0; i < found->stretch_count; i++)
        free(found->stretches[i].numbers);
    free(found->stretches);
    free(found->codes);
    free(found->first_rows);
    *found = (hst_distinct){0};
}
