/* What one launch of the stepped driver does. The host, the CPU's vector code and the kernel share
 * it, so every member is 64 bits wide or pairs with another. */
#ifndef HST_SIMULATE_STEPPED_PORTABLE_LAUNCH_H
#define HST_SIMULATE_STEPPED_PORTABLE_LAUNCH_H

/* A run's reals: these three, then the model's table. */
#define REALS_DT 0
#define REALS_ROOT_DT 1
#define REALS_HORIZON 2
#define REALS_TABLE 3

#define LAUNCH_PARAMETERS 24

/* The steps that a team of the scanner takes at once, and the fewest of one thread. */
#define SCAN_TILE_STEPS 128
#define SCAN_SHORTEST_RUN 4

#ifndef GLOBAL
#define GLOBAL
#endif

/* The plan's two tables of integers, which lie in one buffer in this order. */
typedef struct hst_step_indices {
    GLOBAL const int *places; /* each output's component in the result, or -1 if it is dropped */
    GLOBAL const int *marks;  /* the steps that are kept, if they are listed */
} hst_step_indices;

#define STEP_INDICES(buffer, outputs)  \
    {                                  \
        (buffer), (buffer) + (outputs) \
    }

/* Offsets and strides count elements. Embedded noises are (noises, rows, noise_stride), with a row
 * for each path or antithetic pair. Drawn values are (labels, paths). */
typedef struct hst_step_launch {
    uint64_t seed;
    uint64_t first_path;
    int64_t paths;
    int64_t out_offset;
    int64_t path_stride;
    int64_t component_stride;
    int64_t noise_rows;
    int64_t noise_stride;
    int64_t table_size; /* without the slopes that follow it */
    int steps;          /* of the grid */
    int last;           /* steps to take, with the burn-in */
    int burn_in;
    int every;
    int mark_count;
    int is_noise;
    int antithetic;
    int noise_lead; /* 1 if a row has a value for the start */
    int noise_is_summed;
    int lists_events;
    int first_row;  /* of a GPU's launch */
    int interleave; /* the distance between the rows of one block */
    int spread;     /* the stepper has 2^spread threads a path */
    int segment;    /* the steps in one of the scanner's segments, a power of two */
    int segments;   /* that each path is split into: 1, or enough to fill its blocks */
    int level;      /* whose maps a split launch leaves; past the last, it writes the paths */
    /* Each parameter's row of drawn values, or else -1 and the bits of its one value. */
    int labels[LAUNCH_PARAMETERS];
    uint64_t values[LAUNCH_PARAMETERS];
} hst_step_launch;

#endif
