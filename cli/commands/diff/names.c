#include "commands/diff/names.h"

#include "base/memory.h"
#include "base/size.h"
#include "support/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *name_in_job(const void *job, int64_t index, char text[SOURCE_TEXT_SIZE])
{
    return job_name(job, index, text);
}

static const char *name_in_fit(const void *names, int64_t index, char text[SOURCE_TEXT_SIZE])
{
    snprintf(text, SOURCE_TEXT_SIZE, "%s", ((char *const *)names)[index]);
    return text;
}

/* As an array's series and a headless file's columns are named. */
static bool are_made_up(const name_set *set)
{
    for (int64_t i = 0; i < set->count; i++) {
        char text[SOURCE_TEXT_SIZE];
        const char *name = set->name(set->context, i, text);
        if ((strncmp(name, "series_", 7) != 0 && strncmp(name, "column_", 7) != 0) ||
            name[7 + strspn(name + 7, "0123456789_")])
            return false;
    }
    return true;
}

/* A CSV that we wrote has an apostrophe before a name that looks like a formula. */
static const char *bare_name(const name_set *set, int64_t index, char text[SOURCE_TEXT_SIZE])
{
    const char *name = set->name(set->context, index, text);
    return name + (name[0] == '\'');
}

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

static hst_status list_from(const name_set *set, int64_t first, entries *list, hst_error *error)
{
    list->items = hst_zeroed(set->count - first, sizeof *list->items, "the columns", error);
    for (int64_t i = first; list->items && i < set->count; i++) {
        char text[SOURCE_TEXT_SIZE];
        char *name = strdup(bare_name(set, i, text));
        if (!name)
            return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
        list->items[list->count++] = (entry){name, i, false};
    }
    return list->items ? HST_OK : HST_OUT_OF_MEMORY;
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

/* Names that repeat are paired in their order. */
static void pair_by(name_order *compare, entries own, entries others, int64_t *partners)
{
    qsort_r(own.items, (size_t)own.count, sizeof *own.items, by_name, &compare);
    qsort_r(others.items, (size_t)others.count, sizeof *others.items, by_name, &compare);
    entry *a = own.items;
    entry *b = others.items;
    while (a < own.items + own.count && b < others.items + others.count) {
        int order = a->is_paired ? -1 : b->is_paired ? 1 : compare(a->name, b->name);
        if (order == 0) {
            partners[a->index] = b->index;
            a->is_paired = b->is_paired = true;
        }
        a += order <= 0;
        b += order >= 0;
    }
}

static hst_status pair_by_name(const name_set *own, const name_set *others, int64_t *partners,
                               hst_error *error)
{
    for (int64_t i = 0; i < own->count; i++)
        partners[i] = -1;
    /* Most sets are in one order, and need no copies. */
    int64_t alike = 0;
    for (char texts[2][SOURCE_TEXT_SIZE]; alike < hst_min(own->count, others->count); alike++) {
        if (strcmp(bare_name(own, alike, texts[0]), bare_name(others, alike, texts[1])) != 0)
            break;
        partners[alike] = alike;
    }
    entries lists[2] = {0};
    hst_status status = list_from(own, alike, &lists[0], error);
    if (status == HST_OK)
        status = list_from(others, alike, &lists[1], error);
    if (status == HST_OK) {
        pair_by(strcmp, lists[0], lists[1], partners);
        pair_by(strcasecmp, lists[0], lists[1], partners);
    }
    entries_free(&lists[0]);
    entries_free(&lists[1]);
    return status;
}

static int64_t count_paired(const int64_t *partners, int64_t count)
{
    int64_t paired = 0;
    for (int64_t i = 0; i < count; i++)
        paired += partners[i] >= 0;
    return paired;
}

/* Forecasts are often named by the model that made them, or not at all, while the fit has the names
 * of the prices. Those are used if they pair more series. */
static hst_status try_fitted_names(const diff_job *job, const name_set *others, int64_t *partners,
                                   bool *are_used, hst_error *error)
{
    const name_set fitted = {job->fit_path, job->count, name_in_fit, job->fitted_names};
    if (!job->fitted_names || are_made_up(&fitted))
        return HST_OK;
    int64_t *pairs = hst_zeroed(job->count, sizeof *pairs, "the columns", error);
    hst_status status = pairs ? pair_by_name(&fitted, others, pairs, error) : HST_OUT_OF_MEMORY;
    *are_used =
        status == HST_OK && count_paired(pairs, job->count) > count_paired(partners, job->count);
    if (*are_used)
        memcpy(partners, pairs, (size_t)job->count * sizeof *pairs);
    free(pairs);
    return status;
}

hst_status names_pair(const diff_job *job, const name_set *others, int64_t **partners,
                      hst_error *error)
{
    const name_set own = {job->from.in.name, job->count, name_in_job, job};
    int64_t *pairs = *partners = hst_zeroed(own.count, sizeof *pairs, "the columns", error);
    if (!pairs)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < own.count; i++)
        pairs[i] = -1;
    int made_up = are_made_up(&own) + are_made_up(others);
    if (made_up != 1)
        HST_TRY(pair_by_name(&own, others, pairs, error));
    bool are_paired = count_paired(pairs, own.count) == own.count;
    if (!are_paired)
        HST_TRY(try_fitted_names(job, others, pairs, &are_paired, error));
    if (are_paired || own.count != others->count || (made_up == 0 && own.count > 1))
        return HST_OK;
    for (int64_t i = 0; i < own.count; i++)
        pairs[i] = i;
    char texts[2][SOURCE_TEXT_SIZE];
    if (made_up == 0)
        notice("taking '%s' in %s for '%s' in %s", name_in_job(job, 0, texts[0]), own.owner,
               others->name(others->context, 0, texts[1]), others->owner);
    return HST_OK;
}
