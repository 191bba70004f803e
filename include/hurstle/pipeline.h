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

/* `options` may be NULL. The caller frees the pipeline. */
HST_API hst_status hst_pipeline_create(hst_device *device, const hst_pipeline_options *options,
                                       hst_pipeline **pipeline, hst_error *error);

/* Accepts NULL. It must not be running. */
HST_API void hst_pipeline_free(hst_pipeline *pipeline);

/* What one array of every item is like. A length of 0 may differ from item to item. */
typedef struct hst_port {
    hst_dtype dtype;
    int32_t rank;
    int64_t shape[HST_MAX_RANK];
} hst_port;

/* Makes item `index`, counted from 0 in each run: it fills what hst_item_array gives for each port,
 * or calls hst_item_end. It runs on a thread of the pipeline's, one call at a time. `error` is not
 * NULL, and `item` lasts until it returns. */
typedef hst_status hst_source_function(void *context, int64_t index, hst_item *item,
                                       hst_error *error);

/* Gives host memory, not cleared and owned by the pipeline, for the array of port `position`.
 * `shape` has the port's rank, and may be NULL if the port fixes every length. */
HST_API hst_status hst_item_array(hst_item *item, size_t position, const int64_t *shape,
                                  void **data, hst_error *error);

/* Says that the stream has ended, and that this is no item. */
HST_API void hst_item_end(hst_item *item);

/* Whether the run has been cancelled, or has failed further on. A source that waits for input
 * should ask this now and then, and if so return HST_CANCELLED, since the run cannot end before it
 * does. NULL gives false. */
HST_API bool hst_item_is_cancelled(const hst_item *item);

/* The source is added first, by this call or the next. The ports are copied, and `context`
 * must last until the pipeline's last run has returned. */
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

/* A source whose items are arrays of shape (paths, values), or (paths, components, values) if
 * there are several, made on the device. */
HST_API hst_status hst_pipeline_add_simulation(hst_pipeline *pipeline,
                                               const hst_simulation_options *simulation,
                                               const hst_path_options *paths, hst_error *error);

/* Adds a stage that was built for the pipeline's device; its program may then be freed.
 *
 * The `count` parameters in `fixed` are the same for every item. Text is as hst_call_set_text reads
 * it. An input array is copied to the device at once. An output array must be contiguous on the
 * device and outlive the pipeline; it keeps its contents from item to item.
 *
 * The item's arrays go to the other inputs in order, and the other outputs are the next item. The
 * stage is refused if their number, types, ranks or fixed lengths do not match. */
HST_API hst_status hst_pipeline_add_stage(hst_pipeline *pipeline, const hst_stage *stage,
                                          const hst_parameter *fixed, size_t count,
                                          hst_error *error);

/* How much of a series each row of an item holds. */
typedef enum hst_row_span {
    HST_SPAN_PIECE = 0,  /* it goes on from the same row of the item before */
    HST_SPAN_SERIES = 1, /* all of it */
} hst_row_span;

/* Adds differencing along the last axis of an item of one array. A series of pieces starts afresh
 * with each run, and with each batch of a simulation. With `log`, or a `missing` other than the
 * default, each item passes through the host. */
HST_API hst_status hst_pipeline_add_diff(hst_pipeline *pipeline, const hst_diff_options *options,
                                         hst_row_span span, hst_error *error);

/* Makes the last `stages` stages a loop, which each item goes round `rounds` times on the device.
 * The result of the last round goes on, and unless `every` is 0 so does that of each round that is
 * a multiple of it. A loop cannot hold another, nor differencing of pieces. */
HST_API hst_status hst_pipeline_feed_back(hst_pipeline *pipeline, size_t stages, int64_t rounds,
                                          int64_t every, hst_error *error);

/* Takes result `index`, counted from 0, on the thread that runs the pipeline. The arrays are in
 * host memory at `data`, and last until it returns. `error` is not NULL. */
typedef hst_status hst_sink_function(void *context, int64_t index, const hst_array *arrays,
                                     size_t count, hst_error *error);

/* Runs until the source ends or something fails. The items before a failure still reach the sink,
 * and the message names the stage and the item. When it returns nothing is left running, and the
 * pipeline can be run again. */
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

/* Where the time of the latest run went: the parts that did any work, in order and NULL past the
 * end; the run's own seconds; and both as a table. The pipeline owns the parts and the text, until
 * it is next run or changed. */
HST_API const hst_part_time *hst_pipeline_part_at(const hst_pipeline *pipeline, size_t index);
HST_API double hst_pipeline_seconds(const hst_pipeline *pipeline);
HST_API const char *hst_pipeline_report(const hst_pipeline *pipeline);

/* For HST_SCOPED. */
static inline void hst_pipeline_cleanup(hst_pipeline **pipeline)
{
    hst_pipeline_free(*pipeline);
}

HST_END_DECLS

#endif
