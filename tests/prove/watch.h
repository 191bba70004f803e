/* What a kernel's test driver uses of watch.c. None of it shares code with the prover. */
#ifndef HST_TESTS_WATCH_H
#define HST_TESTS_WATCH_H

#include <hurstle/stage.h>

typedef enum watch_type { WATCH_SIGNED, WATCH_UNSIGNED, WATCH_FLOAT, WATCH_BOOL } watch_type;

/* A kernel and the code that calls it once. `watched` picks the build that looks for races. */
typedef struct watch_kernel {
    int id;
    int scalar_count;
    void (*launch)(bool watched);
} watch_kernel;

/* Ends in one with no `launch`. */
extern const watch_kernel watch_kernels[];

/* For this run. A scalar that is in no extent may be huge. */
long double watch_scalar(int position, watch_type type, size_t size, bool is_in_extent);
long long watch_extent(long double extent);
void *watch_array(long long count, watch_type type, size_t size, bool is_output);

long long watch_index(long double index, long double extent, int line);

/* Each ends the run. */
_Noreturn void watch_refuse(void);
_Noreturn void watch_assertion(int line);

/* A parallel loop starts, or tests its condition; any other loop does. */
void watch_nest(void);
bool watch_iteration(void);
bool watch_round(void);
void watch_adding(bool is_adding);

#undef HST_REQUIRE
#undef HST_ASSERT
#define HST_REQUIRE(condition) ((condition) ? (void)0 : watch_refuse())
#define HST_ASSERT(condition) ((condition) ? (void)0 : watch_assertion(__LINE__))
/* gcc works out (uint8_t)(a + b) in the narrow type, where UBSan sees no overflow. */
#define WATCH_WHOLE(value)            \
    ({                                \
        __auto_type whole = +(value); \
        whole;                        \
    })
#define WATCH_INDEX(index, extent) watch_index(index, extent, __LINE__)
#define WATCH_ADD(element, value)                 \
    do {                                          \
        __typeof__(element) added = (value);      \
        __typeof__(element) *target = &(element); \
        watch_adding(true);                       \
        HST_ADD(*target, added);                  \
        watch_adding(false);                      \
    } while (0)

#endif
