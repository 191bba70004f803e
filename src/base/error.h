/* Filling in the caller's error. */
#ifndef HST_BASE_ERROR_H
#define HST_BASE_ERROR_H

#include <hurstle/status.h>

/* Writes the status and message into `error`, which may be NULL. A message that does not fit ends
 * in "...". */
void hst_error_set(hst_error *error, hst_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* hst_error_set as an expression whose value is the status. It is a macro so that static analysis
 * sees that the failure is returned. */
#define HST_FAIL(error, status, ...) (hst_error_set(error, status, __VA_ARGS__), (status))

/* The two commonest failures. `what` is a noun phrase such as "the device". */
#define HST_FAIL_NULL(error, what) HST_FAIL(error, HST_INVALID, "%s is NULL", what)
#define HST_FAIL_MEMORY(error, what) \
    HST_FAIL(error, HST_OUT_OF_MEMORY, "no host memory for %s", what)

/* Returns from the calling function unless `call` gives HST_OK. */
#define HST_TRY(call)               \
    do {                            \
        hst_status tried_ = (call); \
        if (tried_ != HST_OK)       \
            return tried_;          \
    } while (0)

/* Copies a caller's option struct, which begins with its size, into `copy`. Members that an older
 * caller does not have are zero; members of a newer caller that we do not know must be. */
hst_status hst_options_read(const void *options, void *copy, size_t size, const char *type_name,
                            hst_error *error);

/* Copies `full` into a caller's struct that begins with its size, as far as that size goes. */
hst_status hst_info_write(void *info, const void *full, size_t size, const char *type_name,
                          hst_error *error);

#endif
