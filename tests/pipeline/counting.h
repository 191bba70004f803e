/* A source of f64 rows whose every value says where it belongs, and a sink that checks them. The
 * source has a thread of its own, so both report by their status and neither asserts. */
#ifndef HST_TESTS_PIPELINE_COUNTING_H
#define HST_TESTS_PIPELINE_COUNTING_H

#include "support/check.h"

#include <stdatomic.h>

typedef struct counting {
    int64_t items;   /* 0 for no end */
    int64_t longest; /* the items' lengths vary from 1 to this */
    double added;    /* what the stages add to each value */
    atomic_llong made;
    atomic_llong taken;
    atomic_llong max_in_flight;
} counting;

extern hst_device *device;
extern const hst_port any_row;

int64_t counting_length(const counting *stream, int64_t index);
hst_source_function counting_source;
hst_sink_function counting_sink;

/* A pipeline of that depth, with a source of `any_row`. */
hst_pipeline *pipeline_from(hst_source_function *source, void *context, int depth);

/* The report's part of that name, which must be there. */
const hst_part_time *part_named(const hst_pipeline *pipeline, const char *name);

hst_memory_info memory_now(hst_memory_kind kind);

/* False if the counter has not reached `value` within a minute. */
bool wait_until(atomic_llong *counter, int64_t value);

hst_status fail_with(hst_error *error, hst_status status, const char *message);

#endif
