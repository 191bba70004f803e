#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPTIONS_SIZE = 16384 };

const char *hst_status_name(hst_status status)
{
    switch (status) {
    case HST_OK:
        return "ok";
    case HST_INVALID:
        return "invalid input";
    case HST_UNSUPPORTED:
        return "unsupported here";
    case HST_OUT_OF_MEMORY:
        return "out of memory";
    case HST_COMPILE_ERROR:
        return "compile error";
    case HST_DEVICE_FAULT:
        return "device fault";
    case HST_IO_ERROR:
        return "I/O error";
    case HST_CANCELLED:
        return "cancelled";
    }
    return "unknown status";
}

const char *hst_series_status_name(hst_series_status status)
{
    switch (status) {
    case HST_SERIES_OK:
        return "ok";
    case HST_SERIES_TOO_SHORT:
        return "too short";
    case HST_SERIES_NOT_FINITE:
        return "missing or infinite values";
    case HST_SERIES_DEGENERATE:
        return "degenerate";
    case HST_SERIES_NEVER_STATIONARY:
        return "never stationary";
    case HST_SERIES_NO_VALUES:
        return "no values";
    case HST_SERIES_AT_BOUND:
        return "at a bound";
    case HST_SERIES_AMBIGUOUS:
        return "ambiguous";
    case HST_SERIES_CYCLE:
        return "cyclic";
    }
    return "unknown status";
}

const char *hst_version(void)
{
    return HURSTLE_VERSION;
}

void hst_error_set(hst_error *error, hst_status status, const char *format, ...)
{
    if (!error)
        return;
    /* An argument may be the error's own earlier message. */
    char message[HST_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (length >= HST_MESSAGE_SIZE)
        memcpy(message + sizeof message - sizeof "...", "...", sizeof "...");
    error->status = status;
    memcpy(error->message, message, strlen(message) + 1);
}

static hst_status read_size(const void *sized, size_t *given, const char *type_name,
                            hst_error *error)
{
    if (!sized)
        return HST_FAIL(error, HST_INVALID, "the %s is NULL", type_name);
    memcpy(given, sized, sizeof *given);
    if (*given < sizeof *given || *given > MAX_OPTIONS_SIZE)
        return HST_FAIL(error, HST_INVALID, "%s.size is %zu; set it to sizeof(%s)", type_name,
                        *given, type_name);
    return HST_OK;
}

hst_status hst_options_read(const void *options, void *copy, size_t size, const char *type_name,
                            hst_error *error)
{
    size_t given = 0;
    HST_TRY(read_size(options, &given, type_name, error));
    const unsigned char *bytes = options;
    for (size_t i = size; i < given; i++)
        if (bytes[i])
            return HST_FAIL(error, HST_UNSUPPORTED, "the %s sets an option that hurstle %s lacks",
                            type_name, hst_version());
    memset(copy, 0, size);
    memcpy(copy, options, given < size ? given : size);
    return HST_OK;
}

hst_status hst_info_write(void *info, const void *full, size_t size, const char *type_name,
                          hst_error *error)
{
    size_t given = 0;
    HST_TRY(read_size(info, &given, type_name, error));
    memset(info, 0, given);
    memcpy(info, full, given < size ? given : size);
    memcpy(info, &given, sizeof given);
    return HST_OK;
}
