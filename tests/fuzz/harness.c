#include "harness.h"

#include <math.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void property_fails(const char *file, int line, const char *text, const char *detail)
{
    /* Standard error is closed against the parsers' notices, and this goes where reports do. */
    char summary[2 * HST_MESSAGE_SIZE];
    snprintf(summary, sizeof summary, "%s:%d: property fails: %s %s", file, line, text, detail);
    __sanitizer_report_error_summary(summary);
    abort();
}

void check_refusal(hst_status status, hst_status refusal, const hst_error *error)
{
    if (status != refusal || error->status != status)
        property_fails(__FILE__, __LINE__, "a refusal has its proper status:", error->message);
    size_t length = strnlen(error->message, sizeof error->message);
    REQUIRE(length > 0 && length < sizeof error->message);
}

bool is_same_number(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

char *text_of(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    return memcpy(text, data, size);
}

static memory_file fill(int reading, int writing, const void *bytes, size_t size)
{
    REQUIRE(write(writing, bytes, size) == (ssize_t)size);
    memory_file file = {.descriptor = reading};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", reading);
    return file;
}

memory_file file_of(const void *bytes, size_t size)
{
    int descriptor = memfd_create("input", 0);
    return fill(descriptor, descriptor, bytes, size);
}

memory_file pipe_of(const void *bytes, size_t size)
{
    int ends[2];
    REQUIRE(size <= PIPE_MAX_BYTES && pipe(ends) == 0);
    memory_file file = fill(ends[0], ends[1], bytes, size);
    close(ends[1]);
    return file;
}

void file_close(memory_file *file)
{
    REQUIRE(close(file->descriptor) == 0);
}

char *take_line(const uint8_t **data, size_t *size)
{
    const uint8_t *end = memchr(*data, '\n', *size);
    size_t length = end ? (size_t)(end - *data) : *size;
    char *line = text_of(*data, length);
    *data += length + (end != NULL);
    *size -= length + (end != NULL);
    return line;
}

words take_words(const uint8_t **data, size_t *size)
{
    words line = {.text = take_line(data, size)};
    char *rest = NULL;
    for (int i = 0; i < MAX_WORDS; i++)
        line.items[i] = strtok_r(i == 0 ? line.text : NULL, " ", &rest);
    return line;
}
