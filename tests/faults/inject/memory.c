/* Allocations that can fail, and a ledger of those that have not been freed. What the C library
 * allocates for itself is not in it, and is left to the sanitizer. */
#include "fault.h"
#include "lang/arena.h"
#include "prove/region.h"
#include "wrap.h"

#include <errno.h>
#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_HELD = 1 << 18 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *held[MAX_HELD];
static long held_count;

long held_allocations(void)
{
    pthread_mutex_lock(&lock);
    long count = held_count;
    pthread_mutex_unlock(&lock);
    return count;
}

static void *enter(void *memory)
{
    pthread_mutex_lock(&lock);
    if (held_count == MAX_HELD)
        abort();
    if (memory)
        held[held_count++] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

static void strike_out(const void *memory)
{
    pthread_mutex_lock(&lock);
    long index = memory ? held_count - 1 : -1;
    while (index >= 0 && held[index] != memory)
        index--;
    if (index >= 0)
        held[index] = held[--held_count];
    pthread_mutex_unlock(&lock);
}

static bool is_refused(const char *call)
{
    bool strikes = fault_strikes(FAULT_MEMORY, call);
    if (strikes)
        errno = ENOMEM;
    return strikes;
}

WRAP(void, free, void *memory)
{
    strike_out(memory);
    __real_free(memory);
}

WRAP(void *, malloc, size_t size)
{
    return is_refused("malloc") ? NULL : enter(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return is_refused("calloc") ? NULL : enter(__real_calloc(count, size));
}

WRAP(void *, realloc, void *memory, size_t size)
{
    if (is_refused("realloc"))
        return NULL;
    strike_out(memory);
    void *moved = __real_realloc(memory, size);
    enter(moved ? moved : memory);
    return moved;
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t size)
{
    int code =
        is_refused("posix_memalign") ? ENOMEM : __real_posix_memalign(memory, alignment, size);
    if (code == 0)
        enter(*memory);
    return code;
}

WRAP(char *, strdup, const char *text)
{
    return is_refused("strdup") ? NULL : enter(__real_strdup(text));
}

WRAP(char *, strndup, const char *text, size_t length)
{
    return is_refused("strndup") ? NULL : enter(__real_strndup(text, length));
}

/* After a failure the pointer is undefined, so it is made one that cannot be used or freed. */
WRAP(int, vasprintf, char **text, const char *format, va_list arguments)
{
    static char not_allocated[1];
    *text = not_allocated;
    int length = is_refused("vasprintf") ? -1 : __real_vasprintf(text, format, arguments);
    if (length >= 0)
        enter(*text);
    return length;
}

WRAP(int, asprintf, char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = __wrap_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

WRAP(FILE *, open_memstream, char **bytes, size_t *size)
{
    return is_refused("open_memstream") ? NULL : __real_open_memstream(bytes, size);
}

WRAP(locale_t, newlocale, int categories, const char *name, locale_t base)
{
    return is_refused("newlocale") ? (locale_t)0 : __real_newlocale(categories, name, base);
}

WRAP(iconv_t, iconv_open, const char *to, const char *from)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is how iconv_open fails */
    return is_refused("iconv_open") ? (iconv_t)-1 : __real_iconv_open(to, from);
}

/* An arena allocates so seldom that FAULT_MEMORY alone would reach few of its callers. */
WRAP(void *, hst_arena_allocate, hst_arena *arena, size_t size)
{
    return fault_strikes(FAULT_PIECE, "hst_arena_allocate")
               ? NULL
               : __real_hst_arena_allocate(arena, size);
}

WRAP(void *, hst_region_allocate, hst_region *region, size_t count, size_t size)
{
    if (fault_strikes(FAULT_PIECE, "hst_region_allocate"))
        longjmp(*region->escape, HST_REGION_NO_MEMORY);
    return __real_hst_region_allocate(region, count, size);
}
