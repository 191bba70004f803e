#include "base/error.h"
#include "base/size.h"
#include "commands/commands.h"
#include "support/arguments.h"

#include <inttypes.h>
#include <stdio.h>

hst_status command_cache(char **argv, hst_error *error)
{
    bool clear = false;
    const flag flags[] = {{"--clear", NULL, "remove every entry first", .given = &clear}};
    const option_spec spec = {
        .command = "cache",
        .usage = "[--clear]",
        .description = "Shows the cache of compiled GPU kernels. HURSTLE_CACHE moves it.",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
    };
    word_list operands = {0};
    bool helped = false;
    HST_TRY(arguments_parse(&spec, argv, &operands, &helped, error));
    if (helped)
        return HST_OK;

    if (clear)
        HST_TRY(hst_cache_clear(error));
    hst_cache_info cache = {.size = sizeof cache};
    HST_TRY(hst_cache_describe(&cache, error));
    printf("folder   %s\nentries  %" PRId64 "\nbytes    %" PRId64 "\ncap      %" PRId64 "\n",
           cache.path, cache.entries, cache.bytes, cache.cap_bytes);
    return HST_OK;
}
