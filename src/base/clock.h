/* The monotonic clock. */
#ifndef HST_BASE_CLOCK_H
#define HST_BASE_CLOCK_H

/* Seconds since some fixed moment. */
double hst_clock_seconds(void);

#endif
