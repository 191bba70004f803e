#include "base/text.h"

#include "base/error.h"
#include "base/size.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char white_space[] = " \t\r\n";

bool hst_bytes_create(hst_bytes *bytes, size_t size)
{
    bytes->data = size < SIZE_MAX ? calloc(size + 1, 1) : NULL;
    bytes->size = bytes->data ? size : 0;
    return bytes->data != NULL;
}

bool hst_bytes_append(hst_bytes *bytes, const void *data, size_t size)
{
    char *grown =
        size < SIZE_MAX - bytes->size ? realloc(bytes->data, bytes->size + size + 1) : NULL;
    if (!grown)
        return false;
    memcpy(grown + bytes->size, data, size);
    bytes->data = grown;
    bytes->size += size;
    grown[bytes->size] = '\0';
    return true;
}

bool hst_bytes_print(hst_bytes *bytes, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;
    bool was_added = hst_bytes_append(bytes, text, (size_t)length);
    free(text);
    return was_added;
}

void hst_bytes_free(hst_bytes *bytes)
{
    free(bytes->data);
    *bytes = (hst_bytes){0};
}

bool hst_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size;
}

bool hst_parse_count(const char *text, int64_t *count)
{
    int64_t value = 0;
    for (const char *digit = text; *digit; digit++)
        if (*digit < '0' || *digit > '9' || !hst_checked_multiply(value, 10, &value) ||
            !hst_checked_add(value, *digit - '0', &value))
            return false;
    *count = value;
    return *text != '\0';
}

const char *hst_environment(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

hst_status hst_argv_add(hst_argv *argv, const char *argument, hst_error *error)
{
    char **items = realloc(argv->items, (argv->count + 2) * sizeof *items);
    if (!items)
        return HST_FAIL_MEMORY(error, "a list of options");
    argv->items = items;
    items[argv->count] = strdup(argument);
    if (!items[argv->count])
        return HST_FAIL_MEMORY(error, "a list of options");
    items[++argv->count] = NULL;
    return HST_OK;
}

hst_status hst_argv_split(hst_argv *argv, const char *text, hst_error *error)
{
    if (!text)
        return HST_OK;
    char *argument = malloc(strlen(text) + 1);
    if (!argument)
        return HST_FAIL_MEMORY(error, "a list of options");
    hst_status status = HST_OK;
    const char *next = text + strspn(text, white_space);
    while (*next && status == HST_OK) {
        size_t length = 0;
        bool quoted = false;
        for (; *next && (quoted || !strchr(white_space, *next)); next++) {
            if (*next == '"')
                quoted = !quoted;
            else
                argument[length++] = *next;
        }
        argument[length] = '\0';
        status = quoted ? HST_FAIL(error, HST_INVALID, "a quote is not closed in: %s", text)
                        : hst_argv_add(argv, argument, error);
        next += strspn(next, white_space);
    }
    free(argument);
    return status;
}

void hst_argv_free(hst_argv *argv)
{
    for (size_t i = 0; i < argv->count; i++)
        free(argv->items[i]);
    free(argv->items);
    *argv = (hst_argv){0};
}
