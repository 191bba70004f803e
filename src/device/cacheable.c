#include "device/cacheable.h"

#include "base/size.h"
#include "base/text.h"

#include <string.h>

#define BLANKS " \t\v\f\r"
#define LETTERS "abcdefghijklmnopqrstuvwxyz_"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Any other name in angle brackets may be found through $CPATH, or in /usr/local/include. */
static bool is_compilers_header(const char *operand)
{
    static const char *const headers[] = {
        "<assert.h>", "<complex.h>",   "<float.h>",   "<immintrin.h>", "<inttypes.h>", "<limits.h>",
        "<math.h>",   "<stdatomic.h>", "<stdbool.h>", "<stddef.h>",    "<stdint.h>",   "<stdio.h>",
        "<stdlib.h>", "<string.h>",    "<tgmath.h>",  "<arm_neon.h>"};
    for (size_t i = 0; i < HST_COUNT(headers); i++)
        if (starts_with(operand, headers[i]))
            return true;
    return false;
}

/* `text` follows a '#'. A comment or a line splice may hide the directive's name. */
static bool may_read_file(const char *text)
{
    const char *name = text + strspn(text, BLANKS);
    const char *end = name + strspn(name, LETTERS);
    if (starts_with(name, "/*") || *end == '\\')
        return true;
    if (starts_with(name, "include"))
        return !is_compilers_header(end + strspn(end, BLANKS));
    return starts_with(name, "import") || starts_with(name, "embed ");
}

static bool is_source_self_contained(const char *source)
{
    for (const char *next = source; (next = strpbrk(next, "#%")); next++) {
        if (starts_with(next, "##"))
            next++;
        else if (*next == '#' ? may_read_file(next + 1) : next[1] == ':' && may_read_file(next + 2))
            return false;
    }
    return !strstr(source, "__has_include") && !strstr(source, ".incbin");
}

/* What is no option is an input file, or @FILE, unless it is the value of the option before it. */
static bool may_name_file(const char *option, const char *previous)
{
    static const char *const prefixes[] = {"-I", "-i", "-L", "-l", "-B", "-Wp,", "-fprofile-use"};
    if (option[0] != '-')
        return strcmp(previous, "-D") != 0 && strcmp(previous, "-U") != 0;
    for (size_t i = 0; i < HST_COUNT(prefixes); i++)
        if (starts_with(option, prefixes[i]))
            return strcmp(option, "-lm") != 0 && strcmp(option, "-lineinfo") != 0;
    return !starts_with(option, "-D") && strstr(option, "include");
}

bool hst_is_self_contained(const char *source, const char *options)
{
    hst_argv split = {0};
    bool is_contained = !strstr(options, "=native") && is_source_self_contained(source) &&
                        hst_argv_split(&split, options, NULL) == HST_OK;
    for (size_t i = 0; is_contained && i < split.count; i++)
        is_contained = !may_name_file(split.items[i], i > 0 ? split.items[i - 1] : "");
    hst_argv_free(&split);
    return is_contained;
}
