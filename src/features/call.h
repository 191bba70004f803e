/* What every call on a panel shares: its options, its arrays on the host, the sharing of its series
 * among threads, and the verdict on series that got no result. */
#ifndef HST_FEATURES_CALL_H
#define HST_FEATURES_CALL_H

#include <hurstle/fit.h>

#include "features/table/panel.h"

/* Room for the cause for which a series has no result, with its preface. */
enum { HST_CAUSE_SIZE = 4 * HST_TEXT_SIZE };

/* The series that were tried, and the failure that best explains it if all of them fail. */
typedef struct hst_verdict {
    int64_t tried;
    int64_t failed;
    hst_diagnostic best;
    char cause[HST_CAUSE_SIZE];
} hst_verdict;

typedef struct hst_call {
    hst_panel_options
        options;            /* with the device, the log and the rule for missing values resolved */
    const hst_panel *panel; /* NULL for a live filter */
    hst_stream *stream;
    hst_reporter to;
    hst_array values; /* these three are in host memory after hst_call_fetch */
    hst_array history;
    hst_array out;
    const hst_array *given_out;
    void *copies[3];
    bool needs_names; /* a lone series does not pair with one of another name */
    hst_verdict verdict;
    const char *preface; /* to the cause for which a series has no result; may be NULL */
} hst_call;

/* `fit`, `out` and, for a live filter, `panel` may be NULL. Unless it fails, end with
 * hst_call_close. */
hst_status hst_call_open(hst_call *call, const hst_fit *fit, const hst_panel *panel,
                         const hst_panel_options *options, const hst_array *out, hst_stream *stream,
                         hst_error *error);

/* Waits for the stream, and brings the arrays that are on a GPU to the host. */
hst_status hst_call_fetch(hst_call *call);

/* Passes `status` on. On success, an output that was fetched goes back. */
hst_status hst_call_close(hst_call *call, hst_status status);

static inline hst_reporter hst_history_reporter(const hst_call *call)
{
    return (hst_reporter){call->to.report, call->options.history, true, call->to.error,
                          call->to.omits_notes};
}

/* Tells the options' `progress` the share that is done, and gives HST_CANCELLED if it says so. */
hst_status hst_call_progress(const hst_call *call, double done, hst_error *error);

/* Works on `count` series from `first`. `scratch` is the thread's own. */
typedef hst_status hst_block_work(void *context, int64_t first, int64_t count, void *scratch,
                                  hst_error *error);

typedef struct hst_blocks {
    int64_t width;  /* the steps of a series */
    int matrices;   /* of that width and the values' type, that a block needs as scratch */
    bool is_serial; /* the work has threads of its own, and wants large blocks */
    hst_block_work *work;
    void *context;
} hst_blocks;

/* Covers the panel's series, and tells the options' `progress`. */
hst_status hst_call_run_blocks(const hst_call *call, const hst_blocks *blocks);

/* Matrix `index` of a block's scratch, filled with NaN. */
hst_array hst_block_matrix(const hst_call *call, void *scratch, int index, int64_t count,
                           int64_t width);

/* Refuses a value that has no log under the options' `log`, or is missing if that is an error. */
hst_status hst_check_value(const hst_panel_options *options, const hst_reporter *to, int64_t series,
                           int64_t row, double value);

/* The same for a series' first `steps`, of fetched values. */
hst_status hst_call_check_series(const hst_call *call, int64_t series, int64_t steps,
                                 bool of_history);

/* Warns that a series has no result. Of those with values, the one with the largest `about.value`
 * explains best. */
hst_status hst_call_fail_series(hst_call *call, hst_diagnostic about, const char *cause);

/* Refuses if every series that was tried has failed. */
hst_status hst_call_conclude(const hst_call *call);

#endif
