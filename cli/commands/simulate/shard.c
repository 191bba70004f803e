#include "commands/simulate/shard.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "support/arguments.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char MARK[] = "{shard}";
enum { MARK_LENGTH = sizeof MARK - 1, MAX_DIGITS = 20 };

/* MPI comes first, since mpirun inside a Slurm job passes on Slurm's numbers for the node. A batch
 * script has SLURM_PROCID and SLURM_NTASKS too, though it is one process; only srun sets the
 * step's count. */
static const struct launcher {
    const char *rank;
    const char *ranks;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

static bool read_numbers(shard *part, const char *index, const char *count)
{
    return integer_parse(index, &part->index) && integer_parse(count, &part->count) &&
           part->index < part->count;
}

static hst_status read_launcher(shard *part, hst_error *error)
{
    for (size_t i = 0; i < HST_COUNT(LAUNCHERS); i++) {
        const char *rank = getenv(LAUNCHERS[i].rank);
        const char *ranks = getenv(LAUNCHERS[i].ranks);
        if (!rank || !ranks)
            continue;
        if (!read_numbers(part, rank, ranks))
            return HST_FAIL(error, HST_INVALID,
                            "--shard auto finds %s='%s' and %s='%s', which is not a rank from 0 to "
                            "N - 1; give --shard I/N",
                            LAUNCHERS[i].rank, rank, LAUNCHERS[i].ranks, ranks);
        return HST_OK;
    }
    return HST_FAIL(error, HST_INVALID,
                    "--shard auto finds no rank; start the command with mpirun or srun, or give "
                    "--shard %s/N",
                    getenv("SLURM_ARRAY_TASK_ID") ? "$SLURM_ARRAY_TASK_ID" : "I");
}

static hst_status read_fraction(shard *part, hst_error *error)
{
    char index[32];
    size_t slash = strcspn(part->text, "/");
    snprintf(index, sizeof index, "%.*s", (int)slash, part->text);
    if (!part->text[slash] || slash >= sizeof index ||
        !read_numbers(part, index, part->text + slash + 1))
        return HST_FAIL(error, HST_INVALID,
                        "--shard must be auto or I/N, with I from 0 to N - 1, not '%s'",
                        part->text);
    return HST_OK;
}

/* All ranks run the same command line, so it must give --seed, and {shard} in each file's name. A
 * single rank is held to that too, so that a trial on one fails as a run on many would. */
static hst_status check_shared_arguments(bool has_seed, const shard_file *files, hst_error *error)
{
    if (!has_seed)
        return HST_FAIL(error, HST_INVALID,
                        "--shard auto needs --seed, or each rank would draw its own");
    for (int i = 0; i < SHARD_MAX_FILES; i++) {
        const char *path = *files[i].path;
        if (path ? !strstr(path, MARK) : i == 0)
            return HST_FAIL(
                error, HST_INVALID,
                "with --shard auto each rank needs a file of its own: give %s a name with "
                "%s in it",
                files[i].flag, MARK);
    }
    return HST_OK;
}

/* The index has as many digits as the last one, so that the names sort in the shards' order. */
static hst_status fill_name(const shard *part, const char *pattern, char **name, hst_error *error)
{
    int digits = snprintf(NULL, 0, "%" PRIu64, part->count - 1);
    size_t length = strlen(pattern);
    size_t size = length + length / MARK_LENGTH * MAX_DIGITS + 1;
    char *filled = *name = hst_zeroed((int64_t)size, 1, "a file's name", error);
    if (!filled)
        return HST_OUT_OF_MEMORY;
    size_t used = 0;
    for (const char *mark = strstr(pattern, MARK); mark; mark = strstr(pattern, MARK)) {
        used += (size_t)snprintf(filled + used, size - used, "%.*s%0*" PRIu64,
                                 (int)(mark - pattern), pattern, digits, part->index);
        pattern = mark + MARK_LENGTH;
    }
    snprintf(filled + used, size - used, "%s", pattern);
    return HST_OK;
}

hst_status shard_resolve(shard *part, bool has_seed, const shard_file files[SHARD_MAX_FILES],
                         hst_error *error)
{
    part->index = 0;
    part->count = 1;
    if (part->text && strcmp(part->text, "auto") == 0) {
        HST_TRY(read_launcher(part, error));
        HST_TRY(check_shared_arguments(has_seed, files, error));
    } else if (part->text) {
        HST_TRY(read_fraction(part, error));
    }
    for (int i = 0; i < SHARD_MAX_FILES; i++) {
        const char *path = *files[i].path;
        if (!path || !strstr(path, MARK))
            continue;
        if (!part->text)
            return HST_FAIL(error, HST_INVALID, "%s %s has %s in it, but there is no --shard",
                            files[i].flag, path, MARK);
        HST_TRY(fill_name(part, path, &part->names[i], error));
        *files[i].path = part->names[i];
    }
    return HST_OK;
}

/* Shard I of N has the paths from floor(I paths / N) up to floor((I + 1) paths / N). */
void shard_narrow(const shard *part, uint64_t *first_path, int64_t *paths)
{
    uint64_t begin = (uint64_t)((unsigned __int128)*paths * part->index / part->count);
    uint64_t end = (uint64_t)((unsigned __int128)*paths * (part->index + 1) / part->count);
    *first_path += begin;
    *paths = (int64_t)(end - begin);
}

void shard_free(shard *part)
{
    for (int i = 0; i < SHARD_MAX_FILES; i++)
        free(part->names[i]);
}
