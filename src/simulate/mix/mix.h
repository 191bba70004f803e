/* A mix of models. Each member is a plan of its own, which makes its share of a batch in scratch
 * memory; the finish then moves those paths to their rows. portable/choose.h says which they are.
 */
#ifndef HST_SIMULATE_MIX_MIX_H
#define HST_SIMULATE_MIX_MIX_H

#include "simulate/mix/work.h"
#include "simulate/plan.h"

enum { HST_MIX_SIDES = 8, HST_MIX_NAME_SIZE = 8 };

typedef struct hst_mix {
    hst_model_info model;
    int count;
    hst_simulation *members[MIX_MAX_MEMBERS];
    uint64_t ends[MIX_MAX_MEMBERS]; /* of each member's interval in [0, 2^32) */
    char component_names[HST_MAX_OUTPUTS][HST_MIX_NAME_SIZE];
    int label_count;
    const char **label_names;

    hst_buffer *device_ends;
    hst_buffer *labels; /* (members, labels) of hst_mix_label */
    hst_buffer *numbers;
    hst_gpu_kernel place;
    hst_gpu_kernel label;
    /* On CUDA members may run side by side, since a share alone may not fill the card. */
    hst_stream *sides[HST_MIX_SIDES];
    int order[MIX_MAX_MEMBERS]; /* in which they start */
    int serial_count;
} hst_mix;

/* Makes `plan`, whose device is set, a mix. Free it after a failure too. */
hst_status hst_mix_plan(const hst_simulation_options *options, hst_simulation *plan,
                        hst_error *error);
void hst_mix_free(hst_mix *mix);

/* Gives the names of a mix's labels, and the tables from which they are drawn. */
hst_status hst_mix_plan_labels(hst_mix *mix, hst_error *error);

/* Refuses any parameter that is given to the mix itself. */
hst_status hst_mix_check_parameters(size_t count, hst_error *error);

/* Both take the seed and the position from `values`, and queue their work on a resolved stream.
 * The paths are (paths, components, length), in the device's reach, and marked as used. */
hst_status hst_mix_run(const hst_simulation *plan, const hst_values *values, uint64_t first_path,
                       const hst_array *paths, hst_stream *stream, hst_error *error);
hst_status hst_mix_run_labels(const hst_simulation *plan, const hst_values *values, hst_draws draws,
                              const hst_array *rows, hst_stream *stream, hst_error *error);

#endif
