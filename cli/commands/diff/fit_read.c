#include "commands/diff/fit.h"

#include "commands/diff/faults.h"
#include "commands/diff/names.h"
#include "support/allocate.h"
#include "support/json_read.h"
#include "support/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct fit_column {
    const char *name;
    hst_diff_options options;
    bool is_used;
} fit_column;

typedef struct fit {
    input in;
    json_document document;
    fit_column *columns;
    int64_t count;
    int64_t *partners;
} fit;

static bool is(const json_value *value, json_kind kind)
{
    return value && value->kind == kind;
}

static hst_status check_version(const fit *f, hst_error *error)
{
    const json_value *format = json_member(f->document.values, "format");
    const json_value *version = json_member(f->document.values, "version");
    if (!is(format, JSON_TEXT) || strcmp(format->text, FIT_FORMAT) != 0 ||
        !is(version, JSON_NUMBER))
        return FAIL(error, HST_INVALID,
                    "%s is not a fit: it lacks \"format\": \"" FIT_FORMAT
                    "\" or a \"version\"; --save-fit writes one",
                    f->in.name);
    if (version->number != FIT_VERSION)
        return FAIL(error, HST_INVALID,
                    "%s is a fit of version %g, and this release reads %d; upgrade hurstle",
                    f->in.name, version->number, FIT_VERSION);
    return HST_OK;
}

static hst_status read_settings(const fit *f, diff_job *job, hst_error *error)
{
    const json_value *log = json_member(f->document.values, "log");
    const json_value *missing = json_member(f->document.values, "missing");
    if (log && !is(log, JSON_BOOL))
        return FAIL(error, HST_INVALID, "%s: \"log\" must be true or false", f->in.name);
    bool has_log = log && log->number != 0;
    if (job->options.log && !has_log)
        return FAIL(error, HST_INVALID, "%s was fitted without --log; leave that out", f->in.name);
    job->options.log = has_log;
    for (int rule = 0; is(missing, JSON_TEXT) && rule <= HST_MISSING_ERROR; rule++) {
        char text[SOURCE_TEXT_SIZE];
        if (strcmp(missing->text, choice_text(MISSING_CHOICES, rule, text)) != 0)
            continue;
        if (job->missing == UNSET)
            job->options.missing = (hst_missing)rule;
        return HST_OK;
    }
    if (missing && !is(missing, JSON_NULL))
        return FAIL(error, HST_INVALID, "%s: \"missing\" must be one of " MISSING_CHOICES,
                    f->in.name);
    return HST_OK;
}

/* Leaves the column and the file out of its messages. */
static hst_status read_column(const json_value *object, fit_column *column, hst_error *error)
{
    const json_value *name = json_member(object, "name");
    const json_value *d = json_member(object, "d");
    const json_value *window = json_member(object, "window");
    const json_value *whole_first = json_member(object, "whole_first");
    if (!is(name, JSON_TEXT))
        return FAIL(error, HST_INVALID, "\"name\" must be text");
    if (!is(d, JSON_NUMBER) && !is(d, JSON_NULL))
        return FAIL(error, HST_INVALID, "\"d\" must be a number or null");
    column->name = name->text;
    hst_diff_options *options = &column->options;
    options->d = is(d, JSON_NULL) ? NAN : d->number;
    if (is(d, JSON_NULL))
        return HST_OK;
    options->expanding = is(window, JSON_NULL);
    if (!options->expanding &&
        !(is(window, JSON_NUMBER) && window->number >= 1 &&
          window->number <= (double)HST_MAX_WINDOW && window->number == floor(window->number)))
        return FAIL(error, HST_INVALID,
                    "\"window\" must be null or a whole number from 1 to %" PRId64, HST_MAX_WINDOW);
    if (whole_first && !is(whole_first, JSON_BOOL))
        return FAIL(error, HST_INVALID, "\"whole_first\" must be true or false");
    options->window = options->expanding ? 0 : (int64_t)window->number;
    options->whole_first = whole_first && whole_first->number != 0;
    int64_t length = 0;
    return hst_diff_window(options, &length, error);
}

static hst_status read_columns(fit *f, const diff_job *job, hst_error *error)
{
    const json_value *columns = json_member(f->document.values, "columns");
    if (!is(columns, JSON_ARRAY) || columns->count == 0)
        return FAIL(error, HST_INVALID, "%s: \"columns\" must be an array of one or more",
                    f->in.name);
    f->columns = memory_new(columns->count, sizeof *f->columns, "the fit", error);
    if (!f->columns)
        return HST_OUT_OF_MEMORY;
    const json_value *object = json_first(columns);
    for (; f->count < columns->count; f->count++, object = json_next(object)) {
        f->columns[f->count].options = job->options;
        if (read_column(object, &f->columns[f->count], error) != HST_OK)
            return FAIL(error, HST_INVALID, "%s, column %" PRId64 ": %s", f->in.name, f->count + 1,
                        error->message);
    }
    return HST_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): name_set gives the type */
static const char *column_name(const void *context, int64_t index, char text[SOURCE_TEXT_SIZE])
{
    (void)text;
    return ((const fit *)context)->columns[index].name;
}

/* A file may have more columns than the fit, or fewer, but not without a word. */
static hst_status report_unpaired(fit *f, const diff_job *job, hst_error *error)
{
    name_list unfitted = {0};
    name_list unordered = {0};
    name_list absent = {0};
    for (int64_t series = 0; series < job->count; series++) {
        char name[SOURCE_TEXT_SIZE];
        int64_t partner = f->partners[series];
        if (partner < 0 || isnan(f->columns[partner].options.d))
            name_list_add(partner < 0 ? &unfitted : &unordered, job_name(job, series, name));
        if (partner >= 0)
            f->columns[partner].is_used = true;
    }
    for (int64_t i = 0; i < f->count; i++)
        if (!f->columns[i].is_used)
            name_list_add(&absent, f->columns[i].name);
    const char *file = job->from.in.name;
    bool were_chosen = job->how.columns.count > 0 && !job->columns_are_of_history;
    bool must_all_pair = were_chosen || job->from.layout.rank > 2;
    if (unfitted.count == job->count || (unfitted.count > 0 && must_all_pair))
        return FAIL(error, HST_INVALID, "%s has no column for %s of %s%s%s", f->in.name,
                    unfitted.text, file, absent.count > 0 ? "; it has " : "", absent.text);
    if (unfitted.count + unordered.count == job->count)
        return FAIL(error, HST_INVALID, "%s has no order for %s", f->in.name, unordered.text);
    if (unfitted.count > 0)
        notice("%s: left out, as the fit does not have them: %s", file, unfitted.text);
    if (unordered.count > 0)
        notice("%s: left empty, as the fit has no order for them: %s", file, unordered.text);
    if (absent.count > 0 && job->how.columns.count == 0)
        notice("%s lacks some of the fit's columns: %s", file, absent.text);
    return HST_OK;
}

static hst_status keep_names(const fit *f, diff_job *job, hst_error *error)
{
    job->fitted_names = memory_new(job->count + 1, sizeof *job->fitted_names, "the columns", error);
    for (int64_t series = 0; job->fitted_names && series < job->count; series++) {
        job->fitted_names[series] = strdup(f->columns[f->partners[series]].name);
        if (!job->fitted_names[series])
            return FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
    }
    return job->fitted_names ? HST_OK : HST_OUT_OF_MEMORY;
}

static hst_status apply(fit *f, diff_job *job, hst_error *error)
{
    TRY(input_open(&f->in, job->fit_path, error));
    TRY(json_read(&f->in, &f->document, error));
    TRY(check_version(f, error));
    TRY(read_settings(f, job, error));
    TRY(read_columns(f, job, error));
    TRY(names_pair(job, &(name_set){f->in.name, f->count, column_name, f}, &f->partners, error));
    TRY(report_unpaired(f, job, error));
    TRY(job_keep_paired(job, f->partners, error));
    TRY(job_split_options(job, error));
    for (int64_t series = 0; series < job->count; series++)
        job->each[series] = f->columns[f->partners[series]].options;
    return keep_names(f, job, error);
}

hst_status fit_apply(diff_job *job, hst_error *error)
{
    fit f = {0};
    hst_status status = apply(&f, job, error);
    free(f.partners);
    free(f.columns);
    json_document_free(&f.document);
    input_close(&f.in);
    return status;
}
