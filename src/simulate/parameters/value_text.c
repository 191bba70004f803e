/* A parameter's text: a number, [log:]LOW..HIGH, choice:A,B,..., A,B,..., TIME:VALUE,... or a
 * choice's name, in any locale. */
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "simulate/parameters/value.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 127 };

static bool read_number(const char *text, size_t length, locale_t plain, double *number)
{
    char copy[LONGEST_NUMBER + 1];
    if (length > LONGEST_NUMBER)
        return false;
    memcpy(copy, text, length);
    copy[length] = 0;
    char *end = NULL;
    *number = strtod_l(copy, &end, plain);
    return end != copy && end[strspn(end, " ")] == 0;
}

static hst_status read_choice(const hst_parameter_info *info, const char *text, hst_value *value,
                              hst_error *error)
{
    char known[256] = "";
    for (int i = 0; info->choices[i]; i++) {
        *value = (hst_value){.low = i, .high = i};
        if (strcmp(info->choices[i], text) == 0)
            return HST_OK;
        size_t used = strlen(known);
        hst_format(known + used, sizeof known - used, "%s%s", i ? ", " : "", info->choices[i]);
    }
    return HST_FAIL(error, HST_INVALID, "%s is '%.64s'; it must be one of %s", info->name, text,
                    known);
}

/* Numbers between commas; for a curve, between colons and commas in turn. */
static bool read_numbers(const char *text, locale_t plain, hst_value *value)
{
    for (int64_t i = 0; i < value->count; i++) {
        size_t length = strcspn(text, ",:");
        bool ends_time = value->form == HST_VALUE_CURVE && i % 2 == 0;
        if ((text[length] == ':') != ends_time ||
            !read_number(text, length, plain, &value->numbers[i]))
            return false;
        text += length + 1;
    }
    return true;
}

static hst_status refuse_text(const hst_parameter_info *info, const char *text, hst_error *error)
{
    const char *table = info->kind == HST_PARAMETER_LIST    ? ", or a list such as 0.5,-0.2"
                        : info->kind == HST_PARAMETER_CURVE ? ", or a curve such as 0:0.04,1:0.05"
                                                            : "";
    return HST_FAIL(error, HST_INVALID, "%s must be a number%s%s, not '%.64s'", info->name,
                    info->per_path ? ", or a range LOW..HIGH" : "", table, text);
}

static bool take_prefix(const char **text, const char *prefix)
{
    bool has_prefix = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

static hst_status read_text(const hst_parameter_info *info, const char *whole, locale_t plain,
                            hst_value *value, hst_error *error)
{
    const char *text = whole;
    bool is_choice = take_prefix(&text, "choice:");
    const char *dots = strstr(text, "..");
    bool is_list = info->kind == HST_PARAMETER_LIST && (strchr(text, ',') || !text[0]);
    bool is_read = false;
    if (dots && !is_choice) {
        value->form = HST_VALUE_RANGE;
        value->law = take_prefix(&text, "log:") ? LAW_LOG_UNIFORM : LAW_UNIFORM;
        /* A third dot could belong to either number. */
        is_read = dots[2] != '.' && read_number(text, (size_t)(dots - text), plain, &value->low) &&
                  read_number(dots + 2, strlen(dots + 2), plain, &value->high);
    } else if (is_choice || is_list || (info->kind == HST_PARAMETER_CURVE && strchr(text, ':'))) {
        value->form = is_choice ? HST_VALUE_RANGE : is_list ? HST_VALUE_LIST : HST_VALUE_CURVE;
        value->law = is_choice ? LAW_CHOICE : LAW_UNIFORM;
        value->count = is_choice || text[0] != 0;
        for (const char *at = text; *at; at++)
            value->count += *at == ',' || *at == ':';
        value->numbers = hst_allocate(value->count, sizeof(double));
        if (!value->numbers)
            return HST_FAIL_MEMORY(error, "a parameter");
        is_read = !dots && read_numbers(text, plain, value);
    } else {
        is_read = read_number(text, strlen(text), plain, &value->low);
        value->high = value->low;
    }
    return is_read ? HST_OK : refuse_text(info, whole, error);
}

hst_status hst_value_from_text(const hst_parameter_info *info, const char *text, hst_value *value,
                               hst_error *error)
{
    if (info->kind == HST_PARAMETER_CHOICE)
        return read_choice(info, text, value, error);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return HST_FAIL_MEMORY(error, "a locale");
    hst_status status = read_text(info, text, plain, value, error);
    freelocale(plain);
    return status;
}
