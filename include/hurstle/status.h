/* Statuses, error messages and the library's version. */
#ifndef HURSTLE_STATUS_H
#define HURSTLE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define HST_API __attribute__((visibility("default")))
#else
#define HST_API
#endif

#ifdef __cplusplus
#define HST_BEGIN_DECLS extern "C" {
#define HST_END_DECLS }
#else
#define HST_BEGIN_DECLS
#define HST_END_DECLS
#endif

HST_BEGIN_DECLS

typedef enum hst_status {
    HST_OK = 0,
    HST_INVALID = 1,       /* an argument or the input is wrong */
    HST_UNSUPPORTED = 2,   /* valid, but this machine or device cannot do it */
    HST_OUT_OF_MEMORY = 3, /* on the host or on a device */
    HST_COMPILE_ERROR = 4, /* the message holds the compiler's log */
    HST_DEVICE_FAULT = 5,  /* a driver call or a kernel failed */
    HST_IO_ERROR = 6,
    HST_CANCELLED = 7,
} hst_status;

enum { HST_MESSAGE_SIZE = 4096 };

/* Owned by the caller and passed last to every call that can fail, or NULL if the message is not
 * wanted. It is written only on failure, and names the cause and the value. */
typedef struct hst_error {
    hst_status status;
    char message[HST_MESSAGE_SIZE];
} hst_error;

/* What became of one series in a call that measures many. */
typedef enum hst_series_status {
    HST_SERIES_OK = 0,
    HST_SERIES_TOO_SHORT = 1,
    HST_SERIES_NOT_FINITE = 2,       /* it holds an infinity, or a NaN that is not skipped */
    HST_SERIES_DEGENERATE = 3,       /* no noise to measure, as in a constant or a straight line */
    HST_SERIES_NEVER_STATIONARY = 4, /* no order up to 2 passes */
    HST_SERIES_NO_VALUES = 5,        /* it is empty or all NaN, whether or not NaN is skipped */
    HST_SERIES_AT_BOUND = 6,         /* the best fit is at an end of the method's range */
    HST_SERIES_CYCLE = 7,            /* it is made of cycles, too many or too exact to take out */
    HST_SERIES_AMBIGUOUS = 8,        /* it may be a rough path or a noise with memory */
} hst_series_status;

/* These return static text and are thread-safe. */
HST_API const char *hst_status_name(hst_status status);
HST_API const char *hst_series_status_name(hst_series_status status); /* such as "too short" */
HST_API const char *hst_version(void);

HST_END_DECLS

#endif
