/* A pipeline as it is built: the tables that each kind of source and of step fills in. */
#ifndef HST_PIPELINE_PIPELINE_H
#define HST_PIPELINE_PIPELINE_H

#include "pipeline/queue.h"

#include <stdatomic.h>

enum {
    /* Launches in flight. It is also how many rounds of a loop may follow a cancel. */
    HST_LANES = 32,
    HST_PART_NAME_SIZE = 96,
};

/* The parts of a run are these two, the steps, the download and the sink. */
enum { HST_PART_SOURCE, HST_PART_UPLOAD, HST_PART_STEPS, HST_PARTS_BESIDE_STEPS = 4 };

typedef struct hst_source {
    /* Puts item `slot->at.item` into the slot's batch, on the device, or sets `ended`. It puts the
     * slot's events round any work that it queues, and moves `slot->at.part` as it goes. */
    hst_status (*produce)(struct hst_source *source, hst_pipeline *pipeline, hst_slot *slot,
                          bool *ended, hst_error *error);
    void (*free)(struct hst_source *source);
    char name[HST_PART_NAME_SIZE];
    hst_ports gives;
} hst_source;

typedef struct hst_step {
    /* Queues the work, and adds the arrays that it will fill to `out`. */
    hst_status (*launch)(struct hst_step *step, int lane, const hst_batch *in, hst_batch *out,
                         hst_stream *stream, hst_error *error);
    /* Gives the failure of the lane's launch, such as a failed check, once it is done. May be NULL.
     */
    hst_status (*verdict)(struct hst_step *step, int lane, hst_error *error);
    void (*free)(struct hst_step *step);
    char name[HST_PART_NAME_SIZE];
    hst_ports gives;
    bool has_history;

    bool is_in_loop;
    /* On the first step of a loop. */
    size_t loop_steps;
    int64_t rounds;
    int64_t every;
} hst_step;

struct hst_pipeline {
    hst_device *device;
    bool on_host;
    int depth;
    hst_stream *upload;
    hst_stream *compute;
    hst_stream *download;

    hst_source *source;
    hst_step **steps;
    size_t step_count;

    atomic_bool is_running;
    atomic_bool is_cancelled;
    atomic_bool has_failed; /* in this run */

    /* Of the latest run. Each part is written by one thread. */
    hst_part_time *parts;
    size_t part_count;
    double seconds;
    char *report;
};

/* Refuses a pipeline that is NULL or running, or whose having a source is not `needs_source`. */
hst_status hst_pipeline_check(const hst_pipeline *pipeline, bool needs_source, hst_error *error);

/* What comes out of the first `steps` steps, and the name of the part that gives it. */
const hst_ports *hst_pipeline_ports(const hst_pipeline *pipeline, size_t steps);
const char *hst_pipeline_producer(const hst_pipeline *pipeline, size_t steps);

/* Takes over the step, and frees it if `status` or the appending is a failure. */
hst_status hst_pipeline_append(hst_pipeline *pipeline, hst_step *step, hst_status status,
                               hst_error *error);

/* Clears the times, and names the parts. */
hst_status hst_report_start(hst_pipeline *pipeline, hst_error *error);
void hst_report_add(hst_pipeline *pipeline, size_t part, int64_t bytes, double seconds);
void hst_report_finish(hst_pipeline *pipeline, double seconds);

#endif
