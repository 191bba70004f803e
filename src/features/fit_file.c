/* A fit as JSON, in the format that docs/features.md gives. */
#include "base/error.h"
#include "base/file.h"
#include "base/json_read.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/size.h"
#include "features/fit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT "hurstle-fit"
/* Only a fit that walks forward needs the later one, which an older reader must refuse. */
enum { PLAIN_VERSION = 1, REFIT_VERSION = 2 };

static const char *const missing_names[] = {"propagate", "skip", "ffill", "error"};
static const char *const criterion_names[] = {"adf", "kpss", "memory", "adf-memory"};
static const struct {
    const char *key;
    size_t offset;
} real_findings[] = {
    {"correlation", offsetof(hst_order_result, correlation)},
    {"adf", offsetof(hst_order_result, adf.statistic)},
    {"adf_p_value", offsetof(hst_order_result, adf.p_value)},
    {"kpss", offsetof(hst_order_result, kpss.statistic)},
    {"kpss_p_value", offsetof(hst_order_result, kpss.p_value)},
    {"memory", offsetof(hst_order_result, memory)},
    {"memory_se", offsetof(hst_order_result, memory_se)},
};

static void put_order(hst_json *out, const hst_fit_contents *fit, int64_t index)
{
    const hst_fit_order *order = &fit->orders[index];
    hst_json_number(out, "d", order->d);
    hst_json_number(out, "window", order->window > 0 ? (double)order->window : NAN);
    hst_json_bool(out, "whole_first", order->whole_first);
    if (!fit->findings)
        return;
    const hst_order_result *found = &fit->findings[index];
    hst_json_text(out, "status", hst_series_status_name(found->status));
    hst_json_number(out, "rows", (double)found->rows);
    for (size_t i = 0; i < HST_COUNT(real_findings); i++)
        hst_json_number(out, real_findings[i].key,
                        *(const double *)((const char *)found + real_findings[i].offset));
    hst_json_bool(out, "memory_warning", found->memory_warning);
}

static void put_column(hst_json *out, const hst_fit_contents *fit, int64_t series)
{
    char name[32];
    hst_format(name, sizeof name, "series_%" PRId64, series + 1);
    hst_json_open(out, NULL, '{');
    hst_json_text(out, "name", fit->names ? fit->names[series] : name);
    if (fit->refit_every) {
        hst_json_open(out, "refits", '[');
        for (int64_t search = 0; search < fit->searches; search++) {
            hst_json_open(out, NULL, '{');
            put_order(out, fit, series * fit->searches + search);
            hst_json_close(out, '}');
        }
        hst_json_close(out, ']');
    } else {
        put_order(out, fit, series);
    }
    hst_json_close(out, '}');
}

static void put_search(hst_json *out, const hst_fit_contents *fit, int64_t search)
{
    hst_json_text(out, "fitted_until", fit->fitted_until ? fit->fitted_until[search] : NULL);
    hst_json_number(out, "fitted_rows", fit->fitted_rows ? (double)fit->fitted_rows[search] : NAN);
}

static void put_fit(hst_json *out, const hst_fit_contents *fit)
{
    hst_json_open(out, NULL, '{');
    hst_json_text(out, "format", FORMAT);
    hst_json_number(out, "version", fit->refit_every ? REFIT_VERSION : PLAIN_VERSION);
    hst_json_bool(out, "log", fit->log);
    hst_json_text(out, "missing", fit->has_missing ? missing_names[fit->missing] : NULL);
    if (fit->searches > 0 && (size_t)fit->criterion < HST_COUNT(criterion_names))
        hst_json_text(out, "criterion", criterion_names[fit->criterion]);
    if (fit->refit_every) {
        hst_json_number(out, "refit_every", (double)fit->refit_every);
        hst_json_open(out, "refits", '[');
        for (int64_t search = 0; search < fit->searches; search++) {
            hst_json_open(out, NULL, '{');
            put_search(out, fit, search);
            hst_json_close(out, '}');
        }
        hst_json_close(out, ']');
    } else if (fit->searches > 0) {
        put_search(out, fit, 0);
    }
    hst_json_open(out, "columns", '[');
    for (int64_t series = 0; series < fit->series; series++)
        put_column(out, fit, series);
    hst_json_close(out, ']');
    hst_json_close(out, '}');
}

hst_status hst_fit_format(const hst_fit *fit, char **text, hst_error *error)
{
    if (!fit || !text)
        return HST_FAIL_NULL(error, "the fit or the place for its text");
    *text = NULL;
    if (fit->contents.series == 0)
        return HST_FAIL(error, HST_INVALID, "the fit names no series; select a panel's first");
    size_t size = 0;
    FILE *file = open_memstream(text, &size);
    if (!file)
        return HST_FAIL_MEMORY(error, "the fit's text");
    put_fit(&(hst_json){.file = file, .inner_lines = 1}, &fit->contents);
    bool is_complete = !ferror(file);
    is_complete &= fclose(file) == 0 && *text;
    if (is_complete && size <= HST_JSON_MAX_BYTES)
        return HST_OK;
    free(*text);
    *text = NULL;
    return !is_complete ? HST_FAIL_MEMORY(error, "the fit's text")
                        : HST_FAIL(error, HST_INVALID,
                                   "the fit would be larger than the %d GiB that can be read back; "
                                   "fit fewer series at a time",
                                   HST_JSON_MAX_BYTES >> 30);
}

hst_status hst_fit_save(const hst_fit *fit, const char *path, hst_error *error)
{
    char *text = NULL;
    if (!path)
        return HST_FAIL_NULL(error, "the path");
    HST_TRY(hst_fit_format(fit, &text, error));
    hst_status status = hst_file_save(path, text, strlen(text), error);
    free(text);
    return status;
}

/* What hst_fit_contents points to while it is read. */
typedef struct fit_reader {
    hst_fit_contents contents;
    const char **names;
    hst_fit_order *orders;
    hst_order_result *findings;
    const char **fitted_until;
    int64_t *fitted_rows;
    hst_error *error;
} fit_reader;

static bool is(const hst_json_value *value, hst_json_kind kind)
{
    return value && value->kind == kind;
}

static double number_at(const hst_json_value *object, const char *key)
{
    const hst_json_value *value = hst_json_member(object, key);
    return is(value, HST_JSON_NUMBER) ? value->number : NAN;
}

/* 0 unless it is an integer from 1 to `max`. */
static int64_t count_at(const hst_json_value *object, const char *key, int64_t max)
{
    double number = number_at(object, key);
    return number >= 1 && number <= (double)max && number == floor(number) ? (int64_t)number : 0;
}

static const char *text_at(const hst_json_value *object, const char *key)
{
    const hst_json_value *value = hst_json_member(object, key);
    return is(value, HST_JSON_TEXT) ? value->text : NULL;
}

static int position_among(const char *text, const char *const *names, size_t count)
{
    while (count > 0 && (!text || strcmp(text, names[count - 1]) != 0))
        count--;
    return (int)count - 1;
}

static hst_status read_flag(const hst_json_value *object, const char *key, bool *flag,
                            hst_error *error)
{
    const hst_json_value *value = hst_json_member(object, key);
    *flag = value && value->number != 0;
    return !value || value->kind == HST_JSON_BOOL
               ? HST_OK
               : HST_FAIL(error, HST_INVALID, "\"%s\" must be true or false", key);
}

/* A search's record never decides a result, so what is amiss in it is passed over. */
static hst_order_result read_findings(const hst_json_value *object, const hst_fit_order *order)
{
    hst_order_result found = {.status = isnan(order->d) ? HST_SERIES_NO_VALUES : HST_SERIES_OK,
                              .d = order->d,
                              .window = order->window,
                              .whole_first = order->whole_first,
                              .rows = count_at(object, "rows", INT64_MAX / 2)};
    const char *status = text_at(object, "status");
    for (hst_series_status each = 0; status && each <= HST_SERIES_NO_VALUES; each++)
        found.status = strcmp(status, hst_series_status_name(each)) == 0 ? each : found.status;
    for (size_t i = 0; i < HST_COUNT(real_findings); i++)
        *(double *)((char *)&found + real_findings[i].offset) =
            number_at(object, real_findings[i].key);
    read_flag(object, "memory_warning", &found.memory_warning, NULL);
    return found;
}

static hst_status read_order(const fit_reader *r, const hst_json_value *object, int64_t index)
{
    hst_fit_order *order = &r->orders[index];
    *order = (hst_fit_order){number_at(object, "d"),
                             .window = count_at(object, "window", HST_MAX_WINDOW)};
    if (isnan(order->d) && !is(hst_json_member(object, "d"), HST_JSON_NULL))
        return HST_FAIL(r->error, HST_INVALID, "\"d\" must be a number or null");
    if (!isnan(order->d)) {
        order->expanding = is(hst_json_member(object, "window"), HST_JSON_NULL);
        if (!order->expanding && order->window == 0)
            return HST_FAIL(r->error, HST_INVALID,
                            "\"window\" must be null or a whole number from 1 to %" PRId64,
                            HST_MAX_WINDOW);
        HST_TRY(read_flag(object, "whole_first", &order->whole_first, r->error));
    }
    if (r->findings)
        r->findings[index] = read_findings(object, order);
    return HST_OK;
}

static hst_status read_column(const fit_reader *r, const hst_json_value *object, int64_t series)
{
    int64_t searches = r->contents.searches;
    if (!(r->names[series] = text_at(object, "name")))
        return HST_FAIL(r->error, HST_INVALID, "\"name\" must be text");
    if (!r->contents.refit_every)
        return read_order(r, object, series);
    const hst_json_value *refits = hst_json_member(object, "refits");
    if (!is(refits, HST_JSON_ARRAY) || refits->count != searches)
        return HST_FAIL(r->error, HST_INVALID, "\"refits\" must be as many as the fit's");
    const hst_json_value *refit = hst_json_first(refits);
    for (int64_t search = 0; search < searches; search++, refit = hst_json_next(refit))
        HST_TRY(read_order(r, refit, series * searches + search));
    return HST_OK;
}

static hst_status read_searches(fit_reader *r, const hst_json_value *root)
{
    hst_fit_contents *fit = &r->contents;
    const hst_json_value *search = root;
    int criterion =
        position_among(text_at(root, "criterion"), criterion_names, HST_COUNT(criterion_names));
    fit->searches = criterion >= 0;
    fit->criterion = (hst_criterion)hst_max(0, criterion);
    if (number_at(root, "version") == REFIT_VERSION) {
        const hst_json_value *refits = hst_json_member(root, "refits");
        fit->refit_every = count_at(root, "refit_every", INT64_MAX / 2);
        if (!fit->refit_every || !is(refits, HST_JSON_ARRAY) || refits->count == 0)
            return HST_FAIL(r->error, HST_INVALID,
                            "version 2 needs \"refit_every\" and \"refits\"");
        fit->searches = refits->count;
        search = hst_json_first(refits);
    }
    fit->fitted_until = r->fitted_until =
        hst_zeroed(fit->searches, sizeof(char *), "a fit", r->error);
    fit->fitted_rows = r->fitted_rows =
        hst_zeroed(fit->searches, sizeof(int64_t), "a fit", r->error);
    if (!r->fitted_until || !r->fitted_rows)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < fit->searches; i++, search = hst_json_next(search)) {
        r->fitted_until[i] = text_at(search, "fitted_until");
        r->fitted_rows[i] = count_at(search, "fitted_rows", INT64_MAX / 2);
    }
    return HST_OK;
}

static hst_status read_fit(fit_reader *r, const hst_json_value *root, hst_fit **result)
{
    hst_fit_contents *fit = &r->contents;
    hst_error *error = r->error;
    const hst_json_value *missing = hst_json_member(root, "missing");
    const hst_json_value *columns = hst_json_member(root, "columns");
    int rule = position_among(text_at(root, "missing"), missing_names, HST_COUNT(missing_names));
    HST_TRY(read_flag(root, "log", &fit->log, error));
    if (rule < 0 && missing && missing->kind != HST_JSON_NULL)
        return HST_FAIL(error, HST_INVALID, "\"missing\" must be propagate, skip, ffill or error");
    fit->has_missing = rule >= 0;
    fit->missing = (hst_missing)hst_max(0, rule);
    HST_TRY(read_searches(r, root));
    /* Each order is a value in the text, which bounds the memory. */
    int64_t count = is(columns, HST_JSON_ARRAY) ? columns->count * hst_max(1, fit->searches) : 0;
    if (count == 0 || count > columns->span)
        return HST_FAIL(error, HST_INVALID, "\"columns\" must be an array of one or more orders");
    fit->series = columns->count;
    fit->names = r->names = hst_zeroed(fit->series, sizeof *r->names, "a fit", error);
    fit->orders = r->orders = hst_zeroed(count, sizeof *r->orders, "a fit", error);
    bool has_findings = fit->refit_every || text_at(hst_json_first(columns), "status");
    if (has_findings)
        fit->findings = r->findings = hst_zeroed(count, sizeof *r->findings, "a fit", error);
    if (!r->names || !r->orders || (has_findings && !r->findings))
        return HST_OUT_OF_MEMORY;
    const hst_json_value *column = hst_json_first(columns);
    for (int64_t series = 0; series < fit->series; series++, column = hst_json_next(column))
        if (read_column(r, column, series) != HST_OK)
            return HST_FAIL(error, HST_INVALID, "column %" PRId64 ": %s", series + 1,
                            error->message);
    return hst_fit_create(fit, result, error);
}

static hst_status read_document(const hst_json_value *root, const char *name, hst_fit **fit,
                                hst_error *error)
{
    const char *format = text_at(root, "format");
    double version = number_at(root, "version");
    if (!format || strcmp(format, FORMAT) != 0 || isnan(version))
        return HST_FAIL(error, HST_INVALID,
                        "%s is not a fit: it lacks \"format\": \"" FORMAT "\" or a \"version\"",
                        name);
    if (version != PLAIN_VERSION && version != REFIT_VERSION)
        return HST_FAIL(
            error, HST_INVALID,
            "%s is a fit of version %g, and this release reads up to %d; upgrade hurstle", name,
            version, REFIT_VERSION);
    hst_error cause;
    fit_reader r = {.contents.size = sizeof r.contents, .error = &cause};
    hst_status status = read_fit(&r, root, fit);
    free(r.fitted_rows);
    free(r.fitted_until);
    free(r.findings);
    free(r.orders);
    free(r.names);
    return status == HST_OK ? HST_OK : HST_FAIL(error, status, "%s: %s", name, cause.message);
}

hst_status hst_fit_parse(const char *text, size_t size, const char *name, hst_fit **fit,
                         hst_error *error)
{
    if (!text || !name || !fit)
        return HST_FAIL_NULL(error, "the text, its name or the place for the fit");
    *fit = NULL;
    if (size > HST_JSON_MAX_BYTES)
        return HST_FAIL(error, HST_INVALID, "%s is larger than %d GiB", name,
                        HST_JSON_MAX_BYTES >> 30);
    hst_json_document document;
    hst_status status = hst_json_parse(name, text, size, &document, error);
    if (status == HST_OK)
        status = read_document(document.values, name, fit, error);
    hst_json_document_free(&document);
    return status;
}

hst_status hst_fit_load(const char *path, hst_fit **fit, hst_error *error)
{
    hst_bytes text;
    if (!path || !fit)
        return HST_FAIL_NULL(error, "the path or the place for the fit");
    *fit = NULL;
    HST_TRY(hst_file_read(path, &text, error));
    hst_status status = hst_fit_parse(text.data, text.size, path, fit, error);
    hst_bytes_free(&text);
    return status;
}
