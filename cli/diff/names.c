#include "diff/names.h"

#include "allocate.h"
#include "report.h"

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
    for (int64_t i = 0; i < own->count; i++)
        partners[i] = -1;
    pair_by(strcmp, own, others, partners, is_taken);
    pair_by(strcasecmp, own, others, partners, is_taken);
    free(is_taken);
    return HST_OK;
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
    int64_t *pairs = memory_new(job->count, sizeof *pairs, "the columns", error);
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
    int64_t *pairs = *partners = memory_new(own.count, sizeof *pairs, "the columns", error);
    if (!pairs)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < own.count; i++)
        pairs[i] = -1;
    int made_up = are_made_up(&own) + are_made_up(others);
    if (made_up != 1)
        TRY(pair_by_name(&own, others, pairs, error));
    bool are_paired = count_paired(pairs, own.count) == own.count;
    if (!are_paired)
        TRY(try_fitted_names(job, others, pairs, &are_paired, error));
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
