/* Pipelines: a source, any number of stages, and a sink. docs/pipelines.md is the guide.
 *
 * An item is a list of contiguous arrays. Items pass through in order, and stay on the device from
 * the first stage to the last. A pipeline is for one thread at a time, but for hst_pipeline_cancel.
 * Every call is blocking, and one that is refused leaves the pipeline as it was. */
#ifndef HURSTLE_PIPELINE_H
#define HURSTLE_PIPELINE_H

#include <hurstle/diff.h>
#include <hurstle/program.h>
#include <hurstle/simulate.h>

HST_BEGIN_DECLS

typedef struct hst_pipeline hst_pipeline;
typedef struct hst_item hst_item;

enum { HST_MAX_PORTS = 16, HST_MAX_DEPTH = 64 };

typedef struct hst_pipeline_options {
    size_t size;   /* sizeof(hst_pipeline_options) */
    int64_t depth; /* the most items between source and sink at once; 0 means 5, and 1 is serial */
} hst_pipeline_options;

/* Creates an empty pipeline, whose stages will run on `device`.
 * options: may be NULL.
 * pipeline: gets it, for the caller to free. */
HST_API hst_status hst_pipeline_create(hst_device *device, const hst_pipeline_options *options,
                                       hst_pipeline **pipeline, hst_error *error);

/* Frees a pipeline, which may be NULL and must not be running. */
HST_API void hst_pipeline_free(hst_pipeline *pipeline);

/* What one array of every item is like. A length of 0 may differ from item to item. */
typedef struct hst_port {
    hst_dtype dtype;
    int32_t rank;
    int64_t shape[HST_MAX_RANK];
} hst_port;

/* Makes one item: it fills what hst_item_array gives for each port, or calls hst_item_end. All
 * the calls of a run are on one thread of the pipeline's.
 * index: counted from 0 in each run.
 * item: lasts until it returns.
 * error: not NULL.
 * Returns HST_OK, or a failure that stops the run. */
typedef hst_status hst_source_function(void *context, int64_t index, hst_item *item,
                                       hst_error *error);

/* Gives the memory for one of an item's arrays.
 * position: the port's index. Each is asked for once an item.
 * shape: a length of at least 1 for each axis; may be NULL if the port fixes every length.
 * data: gets contiguous host memory, which is not cleared and stays the pipeline's.
 * Returns HST_INVALID if the shape does not fit the port. */
HST_API hst_status hst_item_array(hst_item *item, size_t position, const int64_t *shape,
                                  void **data, hst_error *error);

/* Says that the stream has ended, and that this is no item. */
HST_API void hst_item_end(hst_item *item);

/* Whether the run has been cancelled, or has failed further on. A source that waits for input
 * should ask this now and then, and if so return HST_CANCELLED, since the run cannot end before it
 * does. NULL gives false. */
HST_API bool hst_item_is_cancelled(const hst_item *item);

/* Sets the source to a function. This call or hst_pipeline_add_simulation comes first.
 * context: passed to `source`; it must last until the pipeline's last run has returned.
 * ports, count: what each item's arrays are like, up to HST_MAX_PORTS. They are copied.
 * Returns HST_INVALID if the pipeline already has a source. */
HST_API hst_status hst_pipeline_add_source(hst_pipeline *pipeline, hst_source_function *source,
                                           void *context, const hst_port *ports, size_t count,
                                           hst_error *error);

typedef struct hst_path_options {
    size_t size; /* sizeof(hst_path_options) */
    uint64_t seed;
    uint64_t first_path;
    int64_t paths; /* in all; 0 means no end */
    int64_t batch; /* paths in an item, but perhaps the last; 0 means 1 */
    int64_t piece; /* unless 0, each batch is cut in time into items of this many values */
} hst_path_options;

/* Sets the source to a simulation on the device. Its items are arrays of shape (paths, values),
 * or (paths, components, values) if there are several.
 * simulation: as for hst_simulation_create, whose failures it returns.
 * paths: which paths it makes, and how they are cut into items. */
HST_API hst_status hst_pipeline_add_simulation(hst_pipeline *pipeline,
                                               const hst_simulation_options *simulation,
                                               const hst_path_options *paths, hst_error *error);

/* Adds a stage. The item's arrays go to its inputs that are not fixed, in order, and its outputs
 * that are not fixed are the next item.
 * stage: built for the pipeline's device. Its program may then be freed.
 * fixed, count: the parameters that are the same for every item. Text is as hst_call_set_text
 *   reads it. An input array is copied to the device at once. An output array must be contiguous
 *   on the device and outlive the pipeline; it keeps its contents from item to item.
 * Returns HST_INVALID if the item's arrays do not match in number, type, rank or a fixed length. */
HST_API hst_status hst_pipeline_add_stage(hst_pipeline *pipeline, const hst_stage *stage,
                                          const hst_parameter *fixed, size_t count,
                                          hst_error *error);

/* How much of a series each row of an item holds. */
typedef enum hst_row_span {
    HST_SPAN_PIECE = 0,  /* it goes on from the same row of the item before */
    HST_SPAN_SERIES = 1, /* all of it */
} hst_row_span;

/* Adds differencing along the last axis of an item of one array.
 * options: as for hst_diff_create. With `log`, or a `missing` other than the default, each item
 *   passes through the host.
 * span: a series of pieces starts afresh with each run, and with each batch of a simulation.
 * Returns HST_INVALID if the item is not one array of the options' type. */
HST_API hst_status hst_pipeline_add_diff(hst_pipeline *pipeline, const hst_diff_options *options,
                                         hst_row_span span, hst_error *error);

/* Makes the last stages a loop, which each item goes round on the device.
 * stages: how many.
 * rounds: at least 1. The result of the last goes on.
 * every: unless it is 0, so does the result of each round that is a multiple of it.
 * Returns HST_INVALID if the loop's results do not fit its inputs, or it would hold another loop
 * or differencing of pieces. */
HST_API hst_status hst_pipeline_feed_back(hst_pipeline *pipeline, size_t stages, int64_t rounds,
                                          int64_t every, hst_error *error);

/* Takes one result, on the thread that runs the pipeline.
 * index: counted from 0 in each run.
 * arrays, count: in host memory at `data`; they last until it returns.
 * error: not NULL.
 * Returns HST_OK, or a failure that stops the run. */
typedef hst_status hst_sink_function(void *context, int64_t index, const hst_array *arrays,
                                     size_t count, hst_error *error);

/* Runs until the source ends or something fails. When it returns nothing is left running, and
 * the pipeline can be run again.
 * context: passed to `sink`.
 * Returns the failure of the earliest item, whose message names the stage and the item. The
 * items before it still reach the sink. */
HST_API hst_status hst_pipeline_run(hst_pipeline *pipeline, hst_sink_function *sink, void *context,
                                    hst_error *error);

/* Makes the run in progress, or else the next, give HST_CANCELLED once the source, the sink and the
 * work already queued have returned. It does not block, and is safe from any thread and from a
 * signal handler. Accepts NULL. */
HST_API void hst_pipeline_cancel(hst_pipeline *pipeline);

/* The source, the upload, a stage, the download or the sink. Members may be added at its end. */
typedef struct hst_part_time {
    const char *name;
    int64_t calls;
    int64_t bytes;  /* of the arrays that it gave; for the sink, that it took */
    double seconds; /* at work. Parts overlap, so their sum may pass the run's time */
} hst_part_time;

/* Gives the time of one of the parts that did any work in the latest run, in order; NULL past
 * the end. The pipeline owns it until it is next run or changed. */
HST_API const hst_part_time *hst_pipeline_part_at(const hst_pipeline *pipeline, size_t index);

/* Gives the seconds that the latest run took. */
HST_API double hst_pipeline_seconds(const hst_pipeline *pipeline);

/* Gives the parts' times and the run's as a table, which the pipeline owns until it is next run
 * or changed. */
HST_API const char *hst_pipeline_report(const hst_pipeline *pipeline);

/* For HST_SCOPED. */
static inline void hst_pipeline_cleanup(hst_pipeline **pipeline)
{
    hst_pipeline_free(*pipeline);
}

HST_END_DECLS

#endif
