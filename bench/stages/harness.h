/* Timing, and the bars that the tables are judged by. */
#ifndef BENCH_STAGES_HARNESS_H
#define BENCH_STAGES_HARNESS_H

#include "version.h"

#include <hurstle.h>

double seconds_now(void);

/* The median seconds of one repetition, after a warm-up. `run` does so many, and waits. */
double time_of(void (*run)(int times));

/* Bytes read and written a second by a large copy on the device. */
double copy_bandwidth(hst_device *device, int64_t bytes);

void fill_randomly(uint8_t *bytes, size_t count);

/* Notes a figure that must be at least `limit`, or with `is_ceiling` under it. A NaN was not
 * measured. */
void bar_add(const char *work, hst_device *device, const char *measure, double value, double limit,
             bool is_ceiling);
void bars_print(void);

/* The devices that are measured, by hst_device_kind; NULL for one that is missing. */
extern hst_device *devices[3];

/* Each adds its bars, and the first two print tables. `side` is that of the pictures. */
void compare_applications(int side);
void compare_pipelines(int side);
void time_cached_loads(void);

#endif
