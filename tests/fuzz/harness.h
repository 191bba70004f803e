/* What the fuzz targets share: properties, files in memory, and flags at the top of an input. */
#ifndef HURSTLE_TESTS_FUZZ_HARNESS_H
#define HURSTLE_TESTS_FUZZ_HARNESS_H

#include <hurstle.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends the run, and libFuzzer then saves the input. */
_Noreturn void property_fails(const char *file, int line, const char *text, const char *detail);
#define REQUIRE(condition) \
    ((condition) ? (void)0 : property_fails(__FILE__, __LINE__, #condition, ""))
#define REQUIRE_OK(call, error) \
    ((call) == HST_OK ? (void)0 : property_fails(__FILE__, __LINE__, #call, (error)->message))

void check_refusal(hst_status status, hst_status refusal, const hst_error *error);

/* True for HST_OK. Anything else must be the status `refusal`, with a message. No input is large
 * enough to excuse running out of memory. */
static inline bool is_accepted(hst_status status, hst_status refusal, const hst_error *error)
{
    if (status != HST_OK)
        check_refusal(status, refusal, error);
    return status == HST_OK;
}

/* All NaNs are alike, and the two zeros are not. */
bool is_same_number(double a, double b);

/* The bytes and a NUL, which the caller frees. */
char *text_of(const uint8_t *data, size_t size);

typedef struct memory_file {
    int descriptor;
    char path[32];
} memory_file;

memory_file file_of(const void *bytes, size_t size);
/* For an input that fits in a pipe's buffer. */
memory_file pipe_of(const void *bytes, size_t size);
enum { PIPE_MAX_BYTES = 4096 };
void file_close(memory_file *file);

/* Takes a line off the front of an input. The caller frees it. */
char *take_line(const uint8_t **data, size_t *size);

enum { MAX_WORDS = 32 };

typedef struct words {
    char *text;                 /* the caller frees it */
    char *items[MAX_WORDS + 1]; /* ending in NULL */
} words;

/* The same, split at spaces. */
words take_words(const uint8_t **data, size_t *size);

#endif
