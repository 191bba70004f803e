#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_ROUNDS = 9, FEWEST_ROUNDS = 3, MAX_BARS = 64, LINE_SIZE = 256 };

static const double round_seconds = 0.015;
static const double budget_seconds = 0.4;

hst_error bench_error;
hst_device *devices[3];

void must(int status, const char *call)
{
    if (status == 0)
        return;
    fprintf(stderr, "bench_stages: %s gave %d. %s\n", call, status, bench_error.message);
    exit(EXIT_FAILURE);
}

void *allocate(size_t bytes)
{
    void *memory = NULL;
    MUST(posix_memalign(&memory, 64, bytes));
    return memory;
}

const char *project_path(const char *name)
{
    static char path[sizeof PROJECT_FOLDER + LINE_SIZE];
    snprintf(path, sizeof path, "%s/%s", PROJECT_FOLDER, name);
    return path;
}

char *project_text(const char *name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(project_path(name), "r");
    must(!file || getdelim(&text, &size, '\0', file) < 0 || fclose(file), name);
    return text;
}

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double time_once(void (*run)(int times), int times)
{
    double started = seconds_now();
    run(times);
    return (seconds_now() - started) / times;
}

static int by_value(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

double time_of(void (*run)(int times))
{
    double once = time_once(run, 1);
    if (once < round_seconds)
        once = time_once(run, (int)ceil(round_seconds / once));
    int times = (int)ceil(round_seconds / once);
    double seconds[MAX_ROUNDS];
    int rounds = 0;
    for (double deadline = seconds_now() + budget_seconds;
         rounds < FEWEST_ROUNDS || (rounds < MAX_ROUNDS && seconds_now() < deadline); rounds++)
        seconds[rounds] = time_once(run, times);
    qsort(seconds, (size_t)rounds, sizeof *seconds, by_value);
    return seconds[rounds / 2];
}

static hst_buffer *ends[2];
static hst_stream *copying;

static void copy(int times)
{
    for (int i = 0; i < times; i++)
        MUST(hst_buffer_copy(ends[1], 0, ends[0], 0, hst_buffer_size(ends[0]), copying,
                             &bench_error));
    MUST(hst_stream_wait(copying, &bench_error));
}

double copy_bandwidth(hst_device *device, int64_t bytes)
{
    const uint32_t pattern = 0x9e3779b9;
    MUST(hst_stream_create(device, &copying, &bench_error));
    for (int i = 0; i < 2; i++) {
        MUST(hst_buffer_create(device, bytes, NULL, &ends[i], &bench_error));
        MUST(hst_buffer_fill(ends[i], 0, bytes, &pattern, sizeof pattern, NULL, &bench_error));
    }
    double seconds = time_of(copy);
    hst_buffer_free(ends[0]);
    hst_buffer_free(ends[1]);
    hst_stream_free(copying);
    return 2 * (double)bytes / seconds;
}

/* The bytes are below 128, so that some gradients reach the cap and most do not. */
void fill_randomly(uint8_t *bytes, size_t count)
{
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        bytes[i] = (uint8_t)(state >> 57);
    }
}

static char bars[MAX_BARS][LINE_SIZE];
static int bar_count;

void bar_add(const char *work, hst_device *device, const char *measure, double value, double limit,
             bool is_ceiling)
{
    if (!device || bar_count == MAX_BARS)
        return;
    bool is_met = is_ceiling ? value < limit : value >= limit;
    const char *verdict = isnan(value) ? "not measured" : is_met ? "met" : "**missed**";
    snprintf(bars[bar_count++], LINE_SIZE, "| %s | %s | %s %g%s | %.3g | %s |", work,
             hst_device_name(device), is_ceiling ? "under" : "at least", limit, measure, value,
             verdict);
}

void bars_print(void)
{
    puts("\n| Work | Device | Bar | Measured | Verdict |\n| --- | --- | --- | --- | --- |");
    for (int i = 0; i < bar_count; i++)
        puts(bars[i]);
}
