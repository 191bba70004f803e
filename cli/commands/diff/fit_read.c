#include "commands/diff/fit.h"

#include "base/json_read.h"
#include "base/memory.h"
#include "commands/diff/faults.h"
#include "commands/diff/names.h"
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
    hst_bytes text;
    hst_json_document document;
    fit_column *columns;
    int64_t count;
    int64_t *partners;
} fit;

static bool is(const hst_json_value *value, hst_json_kind kind)
{
    return value && value->kind == kind;
}

static hst_status check_version(const fit *f, hst_error *error)
{
    const hst_json_value *format = hst_json_member(f->document.values, "format");
    const hst_json_value *version = hst_json_member(f->document.values, "version");
    if (!is(format, HST_JSON_TEXT) || strcmp(format->text, FIT_FORMAT) != 0 ||
        !is(version, HST_JSON_NUMBER))
        return HST_FAIL(error, HST_INVALID,
                        "%s is not a fit: it lacks \"format\": \"" FIT_FORMAT
                        "\" or a \"version\"; --save-fit writes one",
                        f->in.name);
    if (version->number != FIT_VERSION)
        return HST_FAIL(error, HST_INVALID,
                        "%s is a fit of version %g, and this release reads %d; upgrade hurstle",
                        f->in.name, version->number, FIT_VERSION);
    return HST_OK;
}

static hst_status read_settings(const fit *f, diff_job *job, hst_error *error)
{
    const hst_json_value *log = hst_json_member(f->document.values, "log");
    const hst_json_value *missing = hst_json_member(f->document.values, "missing");
    if (log && !is(log, HST_JSON_BOOL))
        return HST_FAIL(error, HST_INVALID, "%s: \"log\" must be true or false", f->in.name);
    bool has_log = log && log->number != 0;
    if (job->options.log && !has_log)
        return HST_FAIL(error, HST_INVALID, "%s was fitted without --log; leave that out",
                        f->in.name);
    job->options.log = has_log;
    for (int rule = 0; is(missing, HST_JSON_TEXT) && rule <= HST_MISSING_ERROR; rule++) {
        char text[SOURCE_TEXT_SIZE];
        if (strcmp(missing->text, choice_text(MISSING_CHOICES, rule, text)) != 0)
            continue;
        if (job->missing == UNSET)
            job->options.missing = (hst_missing)rule;
        return HST_OK;
    }
    if (missing && !is(missing, HST_JSON_NULL))
        return HST_FAIL(error, HST_INVALID, "%s: \"missing\" must be one of " MISSING_CHOICES,
                        f->in.name);
    return HST_OK;
}

/* Leaves the column and the file out of its messages. */
static hst_status read_column(const hst_json_value *object, fit_column *column, hst_error *error)
{
    const hst_json_value *name = hst_json_member(object, "name");
    const hst_json_value *d = hst_json_member(object, "d");
    const hst_json_value *window = hst_json_member(object, "window");
    const hst_json_value *whole_first = hst_json_member(object, "whole_first");
    if (!is(name, HST_JSON_TEXT))
        return HST_FAIL(error, HST_INVALID, "\"name\" must be text");
    if (!is(d, HST_JSON_NUMBER) && !is(d, HST_JSON_NULL))
        return HST_FAIL(error, HST_INVALID, "\"d\" must be a number or null");
    column->name = name->text;
    hst_diff_options *options = &column->options;
    options->d = is(d, HST_JSON_NULL) ? NAN : d->number;
    if (is(d, HST_JSON_NULL))
        return HST_OK;
    options->expanding = is(window, HST_JSON_NULL);
    if (!options->expanding &&
        !(is(window, HST_JSON_NUMBER) && window->number >= 1 &&
          window->number <= (double)HST_MAX_WINDOW && window->number == floor(window->number)))
        return HST_FAIL(error, HST_INVALID,
                        "\"window\" must be null or a whole number from 1 to %" PRId64,
                        HST_MAX_WINDOW);
    if (whole_first && !is(whole_first, HST_JSON_BOOL))
        return HST_FAIL(error, HST_INVALID, "\"whole_first\" must be true or false");
    options->window = options->expanding ? 0 : (int64_t)window->number;
    options->whole_first = whole_first && whole_first->number != 0;
    int64_t length = 0;
    return hst_diff_window(options, &length, error);
}

static hst_status read_columns(fit *f, const diff_job *job, hst_error *error)
{
    const hst_json_value *columns = hst_json_member(f->document.values, "columns");
    if (!is(columns, HST_JSON_ARRAY) || columns->count == 0)
        return HST_FAIL(error, HST_INVALID, "%s: \"columns\" must be an array of one or more",
                        f->in.name);
    f->columns = hst_zeroed(columns->count, sizeof *f->columns, "the fit", error);
    if (!f->columns)
        return HST_OUT_OF_MEMORY;
    const hst_json_value *object = hst_json_first(columns);
    for (; f->count < columns->count; f->count++, object = hst_json_next(object)) {
        f->columns[f->count].options = job->options;
        if (read_column(object, &f->columns[f->count], error) != HST_OK)
            return HST_FAIL(error, HST_INVALID, "%s, column %" PRId64 ": %s", f->in.name,
                            f->count + 1, error->message);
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
    hst_name_list unfitted = {0};
    hst_name_list unordered = {0};
    hst_name_list absent = {0};
    for (int64_t series = 0; series < job->count; series++) {
        char name[SOURCE_TEXT_SIZE];
        int64_t partner = f->partners[series];
        if (partner < 0 || isnan(f->columns[partner].options.d))
            hst_name_list_add(partner < 0 ? &unfitted : &unordered, job_name(job, series, name));
        if (partner >= 0)
            f->columns[partner].is_used = true;
    }
    for (int64_t i = 0; i < f->count; i++)
        if (!f->columns[i].is_used)
            hst_name_list_add(&absent, f->columns[i].name);
    const char *file = job->from.in.name;
    bool were_chosen = job->how.columns.count > 0 && !job->columns_are_of_history;
    bool must_all_pair = were_chosen || job->from.layout.rank > 2;
    if (unfitted.count == job->count || (unfitted.count > 0 && must_all_pair))
        return HST_FAIL(error, HST_INVALID, "%s has no column for %s of %s%s%s", f->in.name,
                        unfitted.text, file, absent.count > 0 ? "; it has " : "", absent.text);
    if (unfitted.count + unordered.count == job->count)
        return HST_FAIL(error, HST_INVALID, "%s has no order for %s", f->in.name, unordered.text);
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
    job->fitted_names = hst_zeroed(job->count + 1, sizeof *job->fitted_names, "the columns", error);
    for (int64_t series = 0; job->fitted_names && series < job->count; series++) {
        job->fitted_names[series] = strdup(f->columns[f->partners[series]].name);
        if (!job->fitted_names[series])
            return HST_FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
    }
    return job->fitted_names ? HST_OK : HST_OUT_OF_MEMORY;
}

static hst_status apply(fit *f, diff_job *job, hst_error *error)
{
    HST_TRY(input_open(&f->in, job->fit_path, error));
    HST_TRY(input_read_text(&f->in, HST_JSON_MAX_BYTES, &f->text, error));
    HST_TRY(hst_json_parse(f->in.name, f->text.data, f->text.size, &f->document, error));
    HST_TRY(check_version(f, error));
    HST_TRY(read_settings(f, job, error));
    HST_TRY(read_columns(f, job, error));
    HST_TRY(
        names_pair(job, &(name_set){f->in.name, f->count, column_name, f}, &f->partners, error));
    HST_TRY(report_unpaired(f, job, error));
    HST_TRY(job_keep_paired(job, f->partners, error));
    HST_TRY(job_split_options(job, error));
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
    hst_json_document_free(&f.document);
    hst_bytes_free(&f.text);
    input_close(&f.in);
    return status;
}
