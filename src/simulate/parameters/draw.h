/* The values that a range or an array gives to paths, made on the device. They are the same bit for
 * bit on every device, so labels made anywhere are those that the paths used. */
#ifndef HST_SIMULATE_PARAMETERS_DRAW_H
#define HST_SIMULATE_PARAMETERS_DRAW_H

#include "numeric/cpu/variant.h"
#include "numeric/gpu/kernel.h"
#include "simulate/parameters/value.h"

struct hst_values;

/* A parameter that varies. */
typedef struct hst_drawn {
    uint32_t name_hash;
    double low; /* a range's ends, or the least and the most that an array may hold */
    double high;
    hst_array array; /* on the device, with one axis; its `data` is NULL for a range */
    int law;         /* with LAW_CHOICE the array holds the choices */
    bool is_of_run;  /* the array starts at the run's first draw, not at draw 0 */
} hst_drawn;

/* Whether it has only so many draws. */
static inline bool hst_drawn_has_end(const hst_drawn *drawn)
{
    return drawn->array.data && drawn->law != LAW_CHOICE;
}

uint32_t hst_drawn_hash(const char *name);

/* Refuses a law that the type cannot draw from. */
hst_status hst_law_check(const char *name, const hst_value *value, hst_dtype dtype,
                         hst_error *error);

/* The third number of LAW_LOG_UNIFORM. */
double hst_law_octaves(int law, double low, double high);

/* Column i is for path `first_path + i * spacing`. */
typedef struct hst_draws {
    uint64_t seed;
    uint64_t first_path;
    uint64_t paths_per_draw;
    int64_t paths;
    uint64_t spacing;
    bool shows_invalid; /* as NaN; otherwise valid values stand in, which any step can take */
} hst_draws;

/* Compiles what a GPU needs for the calls below. */
hst_status hst_drawn_prepare(hst_device *device, hst_dtype dtype, hst_error *error);

/* Makes a matrix with a row for each of `count` labels from `first`, and a column for each path.
 * The caller frees the buffer, also after a failure. */
hst_status hst_drawn_make(const struct hst_values *values, int first, int count, hst_draws draws,
                          hst_stream *stream, hst_buffer **matrix, hst_error *error);

/* Turns to NaN each path of a block of (paths, components, length) whose values are not valid. */
hst_status hst_drawn_mark_invalid(const struct hst_values *values, hst_draws draws,
                                  const hst_array *block, hst_stream *stream, hst_error *error);

/* Makes a position from two offsets on a GPU, of which one may be NULL. The caller frees it, also
 * after a failure. */
hst_status hst_drawn_position(hst_device *device, hst_dtype dtype, const hst_array *seed,
                              const hst_array *path, hst_stream *stream, hst_buffer **position,
                              hst_error *error);

/* What the CPU's vector code needs for one row. */
typedef struct hst_draw_row {
    hst_variant variant;
    hst_draws draws;
    uint32_t name_hash;
    double low;
    double high;
    const void *array;
    uint64_t first_draw; /* of the array */
    void *out;
    int law;
    uint32_t choices;
} hst_draw_row;

typedef void hst_draw_function(const hst_draw_row *row, int64_t first, int64_t end);
HST_DECLARE_VARIANTS(hst_draw_function, hst_draw_values);

#endif
