/* What the requests on a GPU share: staging, refusals, the tables of their orders, and their gaps.
 */
#ifndef HST_FRACDIFF_GPU_CALL_H
#define HST_FRACDIFF_GPU_CALL_H

#include "fracdiff/gpu/run.h"
#include "fracdiff/portable/layout.h"
#include "numeric/gpu/fft_kernel.h"

/* As diff_weights.cl numbers them. */
typedef enum hst_table_kind { HST_FOR_FILTER, HST_FOR_GRADIENT, HST_FOR_INVERSE } hst_table_kind;

/* Some series of a request, with their arrays on the device. */
typedef struct hst_gpu_part {
    hst_diff_request request;
    int64_t first; /* of the whole request's series */
    bool checks;   /* `refused` will be read */
    hst_buffer *refused;
    hst_stream *stream;
    void *context;
    hst_error *error;
} hst_gpu_part;

typedef struct hst_gpu_job {
    hst_status (*work)(const hst_gpu_part *part);
    void *context;
    bool needs_rows;      /* the values of each row of `in` and `out` lie one after another */
    bool may_refuse;      /* beside its orders */
    int64_t series_bytes; /* of scratch memory, or of 64 for each block that it launches */
} hst_gpu_job;

/* Leaves `d_gradient` to the caller. */
hst_status hst_gpu_job_run(const hst_gpu_job *job, const hst_diff_request *request,
                           bool *is_refused, hst_stream *stream, hst_error *error);

/* Memory for `count` items of `size` bytes, which the caller frees. */
hst_status hst_gpu_scratch(const hst_gpu_part *part, int64_t count, size_t size,
                           hst_buffer **buffer);

/* An array as a kernel's argument. For one that is not given, it is memory that is not read. */
hst_argument hst_gpu_memory(const hst_gpu_part *part, const hst_array *array);
hst_view hst_view_of(const hst_array *array);
hst_order_layout hst_order_layout_of(const hst_diff_request *request);

static inline bool hst_orders_vary(const hst_diff_request *request)
{
    return request->orders.shape[0] > 1 || request->windows.shape[0] > 1;
}

static inline bool hst_has_gaps(const hst_diff_request *request)
{
    return request->options.missing == HST_MISSING_SKIP ||
           request->options.missing == HST_MISSING_FFILL;
}

/* What piece.clh is compiled with, as static text. */
const char *hst_steps_defines(const hst_diff_request *request);

/* The tables of a part's orders: for each series or, unless the orders vary, for all. */
typedef struct hst_gpu_tables {
    hst_buffer *weights;
    /* Only for a transform: */
    hst_buffer *gains;
    hst_buffer *spectrum;
    hst_buffer *twiddles;
} hst_gpu_tables;

/* With `count` weights in each. `shape` is the transform's, or NULL; for the filter it then empties
 * the list `untrusted`. `tables` starts zeroed, and is freed after a failure too. */
hst_status hst_gpu_tables_make(const hst_gpu_part *part, hst_table_kind kind, int64_t count,
                               const hst_fft_shape *shape, hst_buffer *untrusted,
                               hst_gpu_tables *tables);
void hst_gpu_tables_cleanup(hst_gpu_tables *tables);
#define SCOPED_TABLES __attribute__((cleanup(hst_gpu_tables_cleanup))) hst_gpu_tables

/* The bytes of those for one series, if the orders vary. `bits` is 0 with no transform. */
int64_t hst_gpu_tables_bytes(const hst_diff_request *request, int64_t count, int bits);

/* Looks at every value for one to refuse and, if gaps are stepped over, makes their map, which the
 * caller frees. It writes `filler` in `out`, if that is given, where a value is no step. */
hst_status hst_gpu_find_gaps(const hst_gpu_part *part, double filler, hst_buffer **map);

/* Whole rows of the part's `in` and `out`, in pieces of `span` steps with no halo. */
hst_diff_layout hst_gpu_rows_layout(const hst_diff_request *request, int64_t span);

/* Runs a plan that cannot step over gaps or take logs itself, on a packed copy of the steps. */
hst_status hst_gpu_run_packed(const hst_gpu_part *part, const hst_diff *plan, hst_buffer *map);

#endif
