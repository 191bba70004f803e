#include "base/machine.h"

#include "base/file.h"
#include "base/size.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_SIZE = 256, USUAL_CACHE_BYTES = 1 << 20 };

/* Copies what follows `key` on the first line that starts with it, without a colon or spaces. */
static bool read_field(const char *path, const char *key, char value[LINE_SIZE])
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[LINE_SIZE];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (!found)
        return false;
    const char *rest = line + strlen(key);
    rest += strspn(rest, " \t:");
    return hst_format(value, LINE_SIZE, "%.*s", (int)strcspn(rest, "\n"), rest);
}

static bool read_setting(const char *folder, const char *name, char value[LINE_SIZE])
{
    char path[HST_PATH_SIZE];
    return hst_format(path, sizeof path, "%s/%s", folder, name) && read_field(path, "", value);
}

/* Version 2 has "quota period" in one file, and version 1 a file for each. No limit is "max" or -1,
 * and gives 0. */
static int64_t folder_quota(const char *folder)
{
    char first[LINE_SIZE];
    char second[LINE_SIZE];
    const char *period_text = NULL;
    if (read_setting(folder, "cpu.max", first))
        period_text = strchr(first, ' ');
    else if (read_setting(folder, "cpu.cfs_quota_us", first) &&
             read_setting(folder, "cpu.cfs_period_us", second))
        period_text = second;
    if (!period_text)
        return 0;
    int64_t quota = strtoll(first, NULL, 10);
    int64_t period = strtoll(period_text, NULL, 10);
    return quota > 0 && period > 0 ? hst_divide_up(quota, period) : 0;
}

static int64_t tighter(int64_t a, int64_t b)
{
    return a && b ? hst_min(a, b) : a + b;
}

/* A line is "number:controllers:path". Version 2 names no controller. */
static int64_t line_quota(const char *root, char *line)
{
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    char listed[LINE_SIZE];
    char folder[HST_PATH_SIZE];
    if (!line || !hst_format(listed, sizeof listed, ",%s,", controllers) ||
        (*controllers && !strstr(listed, ",cpu,")) ||
        !hst_format(folder, sizeof folder, "%s%s%s", root, *controllers ? "/cpu" : "", line))
        return 0;
    int64_t quota = folder_quota(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = '\0';
        quota = tighter(quota, folder_quota(folder));
    }
    return quota;
}

int hst_machine_quota(const char *root, const char *membership)
{
    char *copy = strdup(membership);
    int64_t quota = 0;
    for (char *rest = copy; rest;)
        quota = tighter(quota, line_quota(root, strsep(&rest, "\n")));
    free(copy);
    return (int)hst_min(quota, INT_MAX);
}

int hst_machine_cores(void)
{
    cpu_set_t allowed;
    int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
    cores = hst_max(cores, 1);
    hst_bytes membership;
    if (hst_file_read("/proc/self/cgroup", &membership, NULL) == HST_OK)
        cores = tighter(cores, hst_machine_quota("/sys/fs/cgroup", membership.data));
    hst_bytes_free(&membership);
    return (int)cores;
}

int64_t hst_machine_total_bytes(void)
{
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

int64_t hst_machine_free_bytes(void)
{
    char value[LINE_SIZE];
    return read_field("/proc/meminfo", "MemAvailable", value) ? 1024 * strtoll(value, NULL, 10)
                                                              : -1;
}

int64_t hst_machine_cache_bytes(void)
{
#ifdef _SC_LEVEL2_CACHE_SIZE
    long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (bytes > 0)
        return bytes;
#endif
    return USUAL_CACHE_BYTES;
}

void hst_machine_model(char *text, size_t size)
{
    char value[LINE_SIZE];
    hst_format(text, size, "%s", read_field("/proc/cpuinfo", "model name", value) ? value : "CPU");
}
