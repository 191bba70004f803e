/* --shard: the part of a job that this process makes, and the names of its files. */
#ifndef HURSTLE_CLI_COMMANDS_SIMULATE_SHARD_H
#define HURSTLE_CLI_COMMANDS_SIMULATE_SHARD_H

#include <hurstle.h>

enum { SHARD_MAX_FILES = 3 };

typedef struct shard {
    const char *text; /* the flag's value, or NULL for the whole job */
    uint64_t index;
    uint64_t count;
    char *names[SHARD_MAX_FILES];
} shard;

/* A flag that names an output. `*path` is NULL if it was not given. */
typedef struct shard_file {
    const char *flag;
    const char **path;
} shard_file;

/* Reads `part->text`, which is I/N or "auto", and puts the index in place of "{shard}" in each
 * file's path, which then lasts until shard_free. The first file is standard output by default. */
hst_status shard_resolve(shard *part, bool has_seed, const shard_file files[SHARD_MAX_FILES],
                         hst_error *error);

/* Narrows the whole job's range to this shard's. */
void shard_narrow(const shard *part, uint64_t *first_path, int64_t *paths);

/* Accepts a zeroed `part`. */
void shard_free(shard *part);

#endif
