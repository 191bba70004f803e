/* The varying parameters that one launch of draw_values.cl works on. Reals travel as bits. */
#ifndef HST_SIMULATE_PARAMETERS_PORTABLE_DRAW_GROUP_H
#define HST_SIMULATE_PARAMETERS_PORTABLE_DRAW_GROUP_H

#define GROUP_LABELS 8
#define GROUP_LIMITS 2

typedef struct hst_draw_label {
    uint64_t low; /* a range's ends, or the least and the most that an array may hold */
    uint64_t high;
    uint64_t octaves;
    uint64_t stand_in; /* for a path whose values are not valid */
    uint64_t weights[GROUP_LIMITS];
    int64_t offset; /* in elements, as is the stride */
    int64_t stride;
    uint64_t count;
    uint32_t name_hash;
    int element_bits; /* 0 for a range */
    int is_of_run;
    int law;
} hst_draw_label;

/* Column i is for path `first_path + i * spacing`. */
typedef struct hst_draw_group {
    uint64_t seed;
    uint64_t first_path;
    uint64_t paths_per_draw;
    uint64_t spacing;
    uint64_t run_path; /* the run's first, to whose draw its arrays' first elements belong */
    int64_t columns;
    uint64_t most[GROUP_LIMITS];
    int label_count;
    int is_positioned;
    hst_draw_label labels[GROUP_LABELS];
} hst_draw_group;

#endif
