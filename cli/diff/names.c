#include "diff/names.h"

#include "allocate.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *name_in_job(const void *job, int64_t index, char text[SOURCE_TEXT_SIZE])
{
    return job_name(job, index, text);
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

/* The search starts after the last partner, so that sets in one order pair in linear time. */
static void pair_by(int (*compare)(const char *, const char *), const name_set *own,
                    const name_set *others, int64_t *partners, bool *is_taken)
{
    int64_t next = 0;
    for (int64_t i = 0; i < own->count; i++) {
        char texts[2][SOURCE_TEXT_SIZE];
        const char *name = bare_name(own, i, texts[0]);
        for (int64_t tried = 0; partners[i] < 0 && tried < others->count; tried++) {
            int64_t other = (next + tried) % others->count;
            if (is_taken[other] || compare(name, bare_name(others, other, texts[1])) != 0)
                continue;
            is_taken[other] = true;
            partners[i] = other;
            next = other + 1;
        }
    }
}

static hst_status pair_by_name(const name_set *own, const name_set *others, int64_t *partners,
                               hst_error *error)
{
    bool *is_taken = memory_new(others->count, sizeof *is_taken, "the columns", error);
    if (!is_taken)
        return HST_OUT_OF_MEMORY;
    pair_by(strcmp, own, others, partners, is_taken);
    pair_by(strcasecmp, own, others, partners, is_taken);
    free(is_taken);
    return HST_OK;
}

hst_status names_pair(const diff_job *job, const name_set *others, int64_t **partners,
                      hst_error *error)
{
    const name_set own = {job->from.in.name, job->count, name_in_job, job};
    int64_t *pairs = *partners = memory_new(own.count, sizeof *pairs, "the columns", error);
    if (!pairs)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < own.count; i++)
        pairs[i] = -1;
    int made_up = are_made_up(&own) + are_made_up(others);
    if (made_up != 1)
        TRY(pair_by_name(&own, others, pairs, error));
    bool are_paired = true;
    for (int64_t i = 0; i < own.count; i++)
        are_paired &= pairs[i] >= 0;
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
