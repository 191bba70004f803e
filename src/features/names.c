#include "features/names.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/size.h"
#include "base/text.h"
#include "features/table/panel.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

typedef int name_order(const char *, const char *);

typedef struct entry {
    char *name; /* owned */
    int64_t index;
    bool is_paired;
} entry;

typedef struct entries {
    entry *items;
    int64_t count;
} entries;

hst_names hst_names_by_key(const hst_panel *panel)
{
    return (hst_names){panel->info.series, (const char *const *)panel->names, panel};
}

hst_names hst_names_of_panel(const hst_panel *panel)
{
    return panel->info.is_split ? hst_names_by_key(panel)
                                : (hst_names){panel->info.series, panel->table.names, panel};
}

const char *hst_names_get(const hst_names *names, int64_t index, char buffer[HST_TEXT_SIZE])
{
    if (names->texts || names->panel)
        return names->texts ? names->texts[index] : hst_panel_name(names->panel, index, buffer);
    hst_format(buffer, HST_TEXT_SIZE, "series_%" PRId64, index + 1);
    return buffer;
}

bool hst_names_are_made_up(const hst_names *names)
{
    for (int64_t i = 0; names->texts && i < names->count; i++) {
        const char *name = names->texts[i];
        if ((strncmp(name, "series_", 7) != 0 && strncmp(name, "column_", 7) != 0) ||
            name[7 + strspn(name + 7, "0123456789_")])
            return false;
    }
    return true;
}

/* One spelling for a name that has several. The command writes an apostrophe before what looks like
 * a formula, a key may be saved as 14593.0, and Python spells Close_AAPL as ('Close', 'AAPL'). */
static const char *bare_name(const hst_names *names, int64_t index, char buffer[HST_TEXT_SIZE])
{
    const char *name = hst_names_get(names, index, buffer);
    size_t length = strlen(name);
    bool is_tuple = length > 2 && name[0] == '(' && name[length - 1] == ')';
    bool is_real = length > 2 && strcmp(name + length - 2, ".0") == 0 &&
                   isdigit((unsigned char)name[length - 3]);
    if (length >= HST_TEXT_SIZE || !(is_tuple || is_real))
        return name + (name[0] == '\'');
    char *end = buffer;
    for (size_t i = is_tuple; i < length - (is_tuple ? 1 : 2); i++) {
        bool parts = is_tuple && name[i] == ',' && name[i + 1] == ' ';
        if (!is_tuple || name[i] != '\'')
            *end++ = (char)(parts ? '_' : name[i]);
        i += parts;
    }
    *end = '\0';
    return buffer;
}

bool hst_names_pair_by_number(const hst_names *ours, const hst_names *theirs, int64_t *partners)
{
    const hst_names *named = ours->texts ? ours : theirs;
    int64_t limit = (named == ours ? theirs : ours)->count;
    int64_t number = 0;
    for (int64_t i = 0; named->texts && i < named->count; i++)
        if (!hst_parse_count(named->texts[i], &number) || number >= limit)
            return false;
    for (int64_t i = 0; named->texts && i < named->count; i++) {
        hst_parse_count(named->texts[i], &number);
        partners[named == ours ? i : number] = named == ours ? number : i;
    }
    return named->texts;
}

static bool list_from(const hst_names *names, int64_t first, entries *list)
{
    list->items = hst_allocate(names->count - first, sizeof *list->items);
    for (int64_t i = first; list->items && i < names->count; i++) {
        char buffer[HST_TEXT_SIZE];
        list->items[list->count] = (entry){strdup(bare_name(names, i, buffer)), i, false};
        if (!list->items[list->count++].name)
            return false;
    }
    return list->items;
}

static void entries_free(entries *list)
{
    for (int64_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
}

static int by_name(const void *first, const void *second, void *compare)
{
    const entry *a = first;
    const entry *b = second;
    int order = (*(name_order **)compare)(a->name, b->name);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static int64_t pair_by(name_order *compare, entries ours, entries theirs, int64_t *partners)
{
    qsort_r(ours.items, (size_t)ours.count, sizeof *ours.items, by_name, &compare);
    qsort_r(theirs.items, (size_t)theirs.count, sizeof *theirs.items, by_name, &compare);
    int64_t paired = 0;
    for (entry *a = ours.items, *b = theirs.items;
         a < ours.items + ours.count && b < theirs.items + theirs.count;) {
        int order = a->is_paired ? -1 : b->is_paired ? 1 : compare(a->name, b->name);
        if (order == 0) {
            partners[a->index] = b->index;
            a->is_paired = b->is_paired = true;
            paired++;
        }
        a += order <= 0;
        b += order >= 0;
    }
    return paired;
}

hst_status hst_names_pair(const hst_names *ours, const hst_names *theirs, int64_t *partners,
                          int64_t *paired, hst_error *error)
{
    /* Most names are in one order, and need no copies. */
    int64_t alike = 0;
    for (char texts[2][HST_TEXT_SIZE]; alike < hst_min(ours->count, theirs->count); alike++)
        if (strcmp(bare_name(ours, alike, texts[0]), bare_name(theirs, alike, texts[1])) != 0)
            break;
    for (int64_t i = 0; i < ours->count; i++)
        partners[i] = i < alike ? i : -1;
    *paired = alike;
    if (alike == ours->count || alike == theirs->count)
        return HST_OK;
    entries lists[2] = {0};
    bool has_memory = list_from(ours, alike, &lists[0]) && list_from(theirs, alike, &lists[1]);
    if (has_memory) {
        *paired += pair_by(strcmp, lists[0], lists[1], partners);
        *paired += pair_by(strcasecmp, lists[0], lists[1], partners);
    }
    entries_free(&lists[0]);
    entries_free(&lists[1]);
    return has_memory ? HST_OK : HST_FAIL_MEMORY(error, "the series' names");
}
