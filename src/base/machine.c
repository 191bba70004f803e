#include "base/machine.h"

#include "base/file.h"
#include "base/size.h"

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

/* No limit is "max", which gives 0, or in version 1 a huge number. */
static int64_t folder_memory_limit(const char *folder)
{
    char value[LINE_SIZE];
    bool found = read_setting(folder, "memory.max", value) ||
                 read_setting(folder, "memory.limit_in_bytes", value);
    return found ? hst_max(strtoll(value, NULL, 10), 0) : 0;
}

static const struct {
    const char *name;
    int64_t (*folder_limit)(const char *folder);
} controllers[] = {
    [HST_CGROUP_CPU] = {"cpu", folder_quota},
    [HST_CGROUP_MEMORY] = {"memory", folder_memory_limit},
};

/* A line is "number:controllers:path". Version 2 names no controller. */
static int64_t line_limit(hst_cgroup_controller controller, const char *root, char *line)
{
    const char *name = controllers[controller].name;
    strsep(&line, ":");
    char *listed = strsep(&line, ":");
    if (!line)
        return 0;
    bool is_version_1 = *listed;
    bool applies = !is_version_1;
    while (listed && !applies)
        applies = strcmp(strsep(&listed, ","), name) == 0;
    char folder[HST_PATH_SIZE];
    if (!applies || !hst_format(folder, sizeof folder, "%s%s%s%s", root, is_version_1 ? "/" : "",
                                is_version_1 ? name : "", line))
        return 0;
    int64_t limit = controllers[controller].folder_limit(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = '\0';
        limit = tighter(limit, controllers[controller].folder_limit(folder));
    }
    return limit;
}

int64_t hst_cgroup_limit(hst_cgroup_controller controller, const char *root, const char *membership)
{
    char *copy = strdup(membership);
    int64_t limit = 0;
    for (char *rest = copy; rest;)
        limit = tighter(limit, line_limit(controller, root, strsep(&rest, "\n")));
    free(copy);
    return limit;
}

/* `amount`, or this process's limit if that is less. */
static int64_t within_cgroup(hst_cgroup_controller controller, int64_t amount)
{
    hst_bytes membership;
    if (hst_file_read("/proc/self/cgroup", &membership, NULL) == HST_OK)
        amount = tighter(amount, hst_cgroup_limit(controller, "/sys/fs/cgroup", membership.data));
    hst_bytes_free(&membership);
    return amount;
}

int hst_machine_online_cores(void)
{
    return (int)hst_max(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

int hst_machine_cores(void)
{
    cpu_set_t allowed;
    int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : hst_machine_online_cores();
    return (int)within_cgroup(HST_CGROUP_CPU, hst_max(cores, 1));
}

int64_t hst_machine_total_bytes(void)
{
    return within_cgroup(HST_CGROUP_MEMORY,
                         (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

int64_t hst_machine_free_bytes(void)
{
    char value[LINE_SIZE];
    if (!read_field("/proc/meminfo", "MemAvailable", value))
        return -1;
    return hst_min(1024 * strtoll(value, NULL, 10), hst_machine_total_bytes());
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
