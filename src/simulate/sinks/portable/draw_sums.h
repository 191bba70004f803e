/* Adding a batch's contractions, which are (tangents, paths), to their results. The host and the
 * kernel share this, so every member is 64 bits wide. */
#ifndef HST_SIMULATE_SINKS_PORTABLE_DRAW_SUMS_H
#define HST_SIMULATE_SINKS_PORTABLE_DRAW_SUMS_H

#define DRAW_SUMS_TANGENTS 8

typedef struct hst_draw_result {
    char *address;
    int64_t pitch; /* in bytes */
    int64_t is_f64;
    int64_t first, end; /* the elements to visit */
    int64_t is_total;   /* else there is one for each draw */
} hst_draw_result;

typedef struct hst_draw_sums {
    uint64_t first_path; /* of the run */
    uint64_t paths_per_draw;
    int64_t done; /* rows before this batch. The first batch sets every element, and the rest add */
    int64_t paths;
    hst_draw_result results[DRAW_SUMS_TANGENTS];
} hst_draw_sums;

/* The batch's first row whose draw is not before this element's. */
INLINE int64_t draw_sums_row(const hst_draw_sums *sums, const hst_draw_result *result,
                             int64_t element)
{
    uint64_t end = (uint64_t)(sums->done + sums->paths);
    uint64_t head = sums->paths_per_draw - sums->first_path % sums->paths_per_draw;
    if (element == 0)
        return 0;
    if (result->is_total || head >= end ||
        (uint64_t)element - 1 > (end - head) / sums->paths_per_draw)
        return sums->paths;
    int64_t row = (int64_t)(head + ((uint64_t)element - 1) * sums->paths_per_draw) - sums->done;
    return row > 0 ? row : 0;
}

INLINE void draw_sums_store(const hst_draw_sums *sums, const hst_draw_result *result,
                            int64_t element, double sum)
{
    void *place = result->address + element * result->pitch;
    if (sums->done > 0)
        sum += result->is_f64 ? *(double *)place : *(float *)place;
    if (result->is_f64)
        *(double *)place = sum;
    else
        *(float *)place = (float)sum;
}

#endif
