/* Runs kernels for every small value of their scalars, each on several kinds of data, and prints a
 * line for each way in which one fails: "KERNEL KIND LINE", or for ASan "KERNEL address PLACE".
 *
 * Each kernel is built twice. One build has ASan and UBSan, whose reports come here so that they
 * end only the run. The other has ThreadSanitizer's hooks, which here tell iterations apart. */
#include "watch.h"

#include <float.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SCALARS = 6,
    MAX_ARRAYS = 8,
    MAX_ELEMENTS = 1 << 17,
    MAX_ROUNDS = 20000,
    MAX_REPORTS = 64,
    UNIFORM_KINDS = 5,
    DATA_KINDS = 12,
    READS = 1,
    WRITES = 2,
    ADDS = 4,
};

/* Which iteration last touched an element, and in what ways it and earlier ones did. */
typedef struct history {
    int iteration;
    int latest;
    int earlier;
} history;

typedef struct array {
    char *data;
    size_t bytes;
    size_t size;
    history *histories;
} array;

static struct {
    jmp_buf end;
    int kernel;
    int choices[MAX_SCALARS];
    int kind;
    uint64_t seed;
    array arrays[MAX_ARRAYS];
    int array_count;
    int iteration;
    int rounds;
    bool is_adding;
    char reports[MAX_REPORTS][48];
    int report_count;
} run;

static _Noreturn void report(const char *kind, unsigned long place)
{
    char line[sizeof run.reports[0]];
    snprintf(line, sizeof line, "%d %s %lu", run.kernel, kind, place);
    int at = 0;
    while (at < run.report_count && strcmp(run.reports[at], line) != 0)
        at++;
    if (at == run.report_count && at < MAX_REPORTS)
        puts(memcpy(run.reports[run.report_count++], line, sizeof line));
    longjmp(run.end, 1);
}

_Noreturn void watch_refuse(void)
{
    longjmp(run.end, 1);
}

_Noreturn void watch_assertion(int line)
{
    report("assertion", (unsigned long)line);
}

long long watch_index(long double index, long double extent, int line)
{
    if (index < 0 || index >= extent)
        report("index", (unsigned long)line);
    return (long long)index;
}

static unsigned draw(unsigned count)
{
    run.seed = run.seed * 2862933555777941757u + 3037000493u;
    return (unsigned)(run.seed >> 35) % count;
}

/* The first few are what whole arrays are filled with. */
static long double awkward(unsigned which, watch_type type, size_t size)
{
    if (type == WATCH_BOOL)
        return which % 2;
    if (type == WATCH_FLOAT) {
        const long double below_one = size == 4 ? 1 - 0x1p-24 : 1 - 0x1p-53;
        const long double reals[] = {0, 1,    -1,  NAN, INFINITY, -INFINITY, FLT_MAX, below_one,
                                     2, 0.5L, 255, 256, -0.5L,    0x1p31L,   1e-40L,  3};
        return reals[which];
    }
    long double span = ldexpl(1, 8 * (int)size);
    long double least = type == WATCH_SIGNED ? -span / 2 : 0;
    long double greatest = least + span - 1;
    const long double wholes[] = {0,
                                  1,
                                  least < 0 ? -1 : span / 2,
                                  greatest,
                                  least,
                                  greatest - 1,
                                  2,
                                  3,
                                  4,
                                  5,
                                  7,
                                  8,
                                  31,
                                  32,
                                  least + 1,
                                  least < 0 ? -2 : 127};
    return wholes[which];
}

long double watch_scalar(int position, watch_type type, size_t size, bool is_in_extent)
{
    static const int small[] = {1, 2, 3, 4, 0, 5, -1, 9};
    int choice = run.choices[position];
    if (type == WATCH_FLOAT || type == WATCH_BOOL || (!is_in_extent && run.kind % 3 == 2))
        return awkward((unsigned)choice, type, size);
    return type == WATCH_UNSIGNED && small[choice] < 0 ? 6 : small[choice];
}

long long watch_extent(long double extent)
{
    if (extent < 1 || extent > MAX_ELEMENTS)
        watch_refuse();
    return (long long)extent;
}

static void put(char *place, watch_type type, size_t size, long double value)
{
    float single = (float)value;
    double twice = (double)value;
    uint64_t whole = 0;
    if (type != WATCH_FLOAT)
        whole = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    /* The low bytes come first on every machine that the project runs on. */
    memcpy(place,
           type != WATCH_FLOAT ? (void *)&whole
           : size == 4         ? (void *)&single
                               : &twice,
           size);
}

void *watch_array(long long count, watch_type type, size_t size, bool is_output)
{
    size_t length = (size_t)watch_extent((long double)count);
    array *made = &run.arrays[run.array_count++];
    *made = (array){malloc(length * size), length * size, size,
                    is_output ? calloc(length, sizeof(history)) : NULL};
    /* From size to size, the arrays' fillings meet in different pairs. */
    int filling = (run.kind + (run.array_count - 1) * run.choices[0]) % UNIFORM_KINDS;
    for (size_t i = 0; i < length; i++) {
        unsigned which = run.kind < UNIFORM_KINDS ? (unsigned)filling : draw(16);
        put(made->data + i * size, type, size,
            run.kind == DATA_KINDS - 1 && type != WATCH_BOOL ? draw(4)
                                                             : awkward(which, type, size));
    }
    return made->data;
}

void watch_nest(void)
{
    for (int i = 0; i < run.array_count; i++)
        if (run.arrays[i].histories)
            memset(run.arrays[i].histories, 0,
                   run.arrays[i].bytes / run.arrays[i].size * sizeof(history));
}

bool watch_round(void)
{
    if (++run.rounds > MAX_ROUNDS)
        watch_refuse();
    return true;
}

bool watch_iteration(void)
{
    run.iteration++;
    return watch_round();
}

void watch_adding(bool is_adding)
{
    run.is_adding = is_adding;
}

static void touch(const char *address, int way)
{
    for (const array *a = run.arrays; a < run.arrays + run.array_count; a++) {
        size_t offset = (uintptr_t)address - (uintptr_t)a->data;
        if (!a->histories || offset >= a->bytes)
            continue;
        history *element = &a->histories[offset / a->size];
        if (element->iteration != run.iteration)
            *element = (history){run.iteration, 0, element->earlier | element->latest};
        way = run.is_adding ? ADDS : way;
        element->latest |= way;
        if (element->earlier & (way == WRITES ? ~0 : ~way))
            report("race", 0);
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these define the functions that gcc's code calls. */
#define HOOK(name, parameter, ...) \
    void name(parameter);          \
    void name(parameter)           \
    {                              \
        __VA_ARGS__;               \
    }
#define ACCESS_HOOKS(size)                                                 \
    HOOK(__tsan_read##size, const char *address, touch(address, READS))    \
    HOOK(__tsan_write##size, const char *address, touch(address, WRITES))  \
    HOOK(__wrap___asan_report_load##size, void, report("address", CALLER)) \
    HOOK(__wrap___asan_report_store##size, void, report("address", CALLER))
#define UBSAN_HOOK(name, kind) \
    HOOK(__ubsan_handle_##name##_abort, const position *at, report(kind, at->line))
/* NOLINTEND(bugprone-macro-parentheses) */
#define CALLER ((unsigned long)__builtin_return_address(0) - 1)

typedef struct position {
    const char *file;
    uint32_t line;
} position;

/* clang-format off */
ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
HOOK(__tsan_init, void, (void)0)
HOOK(__tsan_read16, void, (void)0)
HOOK(__tsan_write16, void, (void)0)
HOOK(__tsan_read_range, void, (void)0)
HOOK(__tsan_write_range, void, (void)0)
UBSAN_HOOK(add_overflow, "overflow")
UBSAN_HOOK(sub_overflow, "overflow")
UBSAN_HOOK(mul_overflow, "overflow")
UBSAN_HOOK(negate_overflow, "overflow")
UBSAN_HOOK(divrem_overflow, "division")
UBSAN_HOOK(shift_out_of_bounds, "shift")
UBSAN_HOOK(out_of_bounds, "index")
UBSAN_HOOK(float_cast_overflow, "conversion")

/* Whether the run came to its end. */
static bool run_once(const watch_kernel *kernel, bool watched, uint64_t seed)
/* clang-format on */
{
    volatile bool has_ended = false;
    run.seed = seed;
    run.array_count = run.iteration = run.rounds = 0;
    run.is_adding = false;
    if (setjmp(run.end) == 0) {
        kernel->launch(watched);
        has_ended = true;
    }
    for (int i = 0; i < run.array_count; i++) {
        free(run.arrays[i].data);
        free(run.arrays[i].histories);
    }
    return has_ended;
}

/* An index so far out that not even ASan's map has it. The line is not known. */
static void on_wild_access(int signal_number)
{
    (void)signal_number;
    report("index", 0);
}

static bool next_choices(int scalar_count)
{
    for (int i = 0; i < scalar_count; i++) {
        if (++run.choices[i] < (scalar_count <= 2 ? 8 : scalar_count == 3 ? 7 : 4))
            return true;
        run.choices[i] = 0;
    }
    return false;
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct sigaction wild = {.sa_handler = on_wild_access, .sa_flags = SA_NODEFER};
    sigaction(SIGSEGV, &wild, NULL);
    sigaction(SIGBUS, &wild, NULL);
    for (const watch_kernel *kernel = watch_kernels; kernel->launch; kernel++) {
        uint64_t seed = 0;
        unsigned long clean = 0;
        run.kernel = kernel->id;
        run.report_count = 0;
        do {
            for (run.kind = 0; run.kind < DATA_KINDS; run.kind++, seed++)
                clean += run_once(kernel, false, seed) && run_once(kernel, true, seed);
        } while (next_choices(kernel->scalar_count));
        printf("%d clean %lu\n", kernel->id, clean);
    }
    return 0;
}
