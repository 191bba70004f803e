/* What the host tells the kernels of a call's orders and arrays, and what they tell it back. */
#ifndef HST_FRACDIFF_PORTABLE_CALL_H
#define HST_FRACDIFF_PORTABLE_CALL_H

/* The most whole differences that a GPU takes of an order that comes with a run. */
#define MAX_WHOLE 8

/* Offsets and strides count elements. */
typedef struct hst_view {
    int64_t offset;
    int64_t stride; /* from series to series */
    int64_t step;
    int64_t bits; /* of an element; 0 if there is no such array */
} hst_view;

typedef struct hst_order_layout {
    double d;
    int64_t window;
    hst_view orders;
    hst_view windows;
    int whole_first;
    int expanding;
    int64_t is_partial;
} hst_order_layout;

typedef struct hst_inverse_layout {
    hst_order_layout order;
    hst_view in;
    hst_view history;
    hst_view levels;
    hst_view cotangent;
    hst_view out;
    hst_view history_gradient;
    int64_t table_stride;
    int64_t first_survey;
    int start;
    int length;
    int history_length;
    int missing;
    int64_t takes_log;
    int reviews; /* the survey is wanted whole */
    int checks;  /* a value that is refused must be found */
} hst_inverse_layout;

/* One series of differences beside its history. Positions count from the first difference's place,
 * and one that the series lacks is its length, or -1 for `last_overlap`. */
typedef struct hst_inverse_survey {
    int64_t first_finite;
    int64_t first_present;
    int64_t levels;        /* as hst_inverse_levels_before counts them */
    double differences[2]; /* from `first_present`, or NaN past the end */
    double known[2];       /* the history there */
    /* The rest only if it is wanted whole: */
    int64_t first_overlap; /* where both have a value */
    int64_t last_overlap;
    int64_t first_alone; /* where only the differences have one */
    int64_t is_lost;     /* a difference has no finite level */
    double size;         /* the history's largest, up to `first_present` */
    double miss;         /* the level less the history, at `first_overlap` */
} hst_inverse_survey;

#endif
