/* The host's search for the least order, a group of series at a time. */
#ifndef HST_ESTIMATE_ORDER_SCAN_H
#define HST_ESTIMATE_ORDER_SCAN_H

#include <hurstle/diff.h>

#include "estimate/order/portable/search.h"

/* The series of a group go through the orders together, and so share each order's plan. */
enum { HST_SCAN_MAX_SERIES = 32 };

/* One thread's memory. */
typedef struct hst_scan {
    hst_scanner scanner; /* first, so that its hook can find the rest */
    hst_order_options options;
    int64_t max_series;
    int64_t length;
    double *series; /* a group's values */
    double *room;   /* the scanner's */
    hst_diff *plan;
    hst_diff_options planned;
    hst_status status; /* of the latest filter */
    hst_error *error;
} hst_scan;

/* Makes room in a scan, which starts as zeros, for a group of this shape. False if memory runs out.
 * Either way it may be freed. */
bool hst_scan_reserve(const hst_order_options *options, int64_t series, int64_t length,
                      hst_scan *scan);
void hst_scan_free(hst_scan *scan);

/* Scans the rows of a matrix in host memory. `curves` may be NULL. */
hst_status hst_scan_group(hst_scan *scan, const hst_array *rows, hst_order_result *results,
                          hst_order_curve *curves, hst_error *error);

#endif
