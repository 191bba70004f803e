/* What one launch of the finish does. The host, the CPU's vector code and the kernel share it. */
#ifndef HST_SIMULATE_FINISH_PORTABLE_LAUNCH_H
#define HST_SIMULATE_FINISH_PORTABLE_LAUNCH_H

/* In elements. */
typedef struct hst_finish_layout {
    int64_t offset;
    int64_t path_stride;
    int64_t component_stride;
} hst_finish_layout;

typedef struct hst_finish_launch {
    hst_finish_layout from;
    hst_finish_layout to;
    int64_t first_place; /* in the table of places, or -1 if each path keeps its row */
    int components;
    int length;
    int piece; /* the values of a row that one block or item takes */
    int pieces;
} hst_finish_launch;

#define FINISH_ROW_AT(layout, path, component) \
    ((layout).offset + (path) * (layout).path_stride + (component) * (layout).component_stride)

#endif
