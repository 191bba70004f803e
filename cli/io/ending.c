#include "io/ending.h"

#include "base/size.h"

#include <string.h>
#include <strings.h>

bool path_has_ending(const char *path, const char *ending)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot, ending) == 0;
}

const char *path_other_ending(const char *path, const char *own)
{
    static const char *const endings[] = {
        ".7z",  ".arrow", ".bz2",  ".csv",  ".dta",         ".eps",  ".feather", ".gif",
        ".gz",  ".h5",    ".hdf5", ".jpeg", ".jpg",         ".json", ".jsonl",   ".mat",
        ".nc",  ".npy",   ".npz",  ".ods",  ".parquet",     ".pdf",  ".pickle",  ".pkl",
        ".png", ".pq",    ".pt",   ".rds",  ".safetensors", ".svg",  ".svgz",    ".tsv",
        ".xls", ".xlsx",  ".xz",   ".zip",  ".zst"};
    for (size_t i = 0; i < HST_COUNT(endings); i++)
        if (path_has_ending(path, endings[i]) && strcmp(endings[i], own) != 0)
            return endings[i];
    return NULL;
}
