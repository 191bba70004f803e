/* Pairing the series of panels and fits by their names. */
#ifndef HST_FEATURES_NAMES_H
#define HST_FEATURES_NAMES_H

#include <hurstle/table.h>

typedef struct hst_names {
    int64_t count;
    const char *const *texts; /* or else the panel's, or else series_1, series_2 and so on */
    const hst_panel *panel;
} hst_names;

hst_names hst_names_of_panel(const hst_panel *panel);
/* As they would be if a panel with one key were split by it. `texts` is NULL if it has no keys. */
hst_names hst_names_by_key(const hst_panel *panel);
const char *hst_names_get(const hst_names *names, int64_t index, char buffer[HST_TEXT_SIZE]);

/* Whether they are like series_2 or column_3, as an array's and a headless file's are. */
bool hst_names_are_made_up(const hst_names *names);

/* If the names of one side are positions among the other's, from 0, pairs them so. */
bool hst_names_pair_by_number(const hst_names *ours, const hst_names *theirs, int64_t *partners);

/* Gives each of `ours` the index of its partner among `theirs`, or -1: one of the same name, or
 * failing that in any letter case. Names that repeat pair in their order. */
hst_status hst_names_pair(const hst_names *ours, const hst_names *theirs, int64_t *partners,
                          int64_t *paired, hst_error *error);

#endif
