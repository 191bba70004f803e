/* A command's arguments. One table of flags drives both the parsing and --help. */
#ifndef HURSTLE_CLI_SUPPORT_ARGUMENTS_H
#define HURSTLE_CLI_SUPPORT_ARGUMENTS_H

#include <hurstle.h>

typedef struct word_list {
    const char **words; /* NULL, or ending in NULL */
    int64_t count;
    int64_t capacity;
} word_list;

/* One of the pointers from `text` to `list` says how the value is read and where it goes. A flag
 * with no placeholder takes no value, and only sets `given`. A later use replaces an earlier one.
 */
typedef struct flag {
    const char *name;
    const char *placeholder;
    const char *help;
    bool *given;
    const char **text;
    double *number;   /* finite */
    double *positive; /* finite and above zero */
    int64_t *count;   /* from 1 to `most`, if that is set */
    uint64_t *index;  /* from 0 to 2^64 - 1 */
    int *choice;      /* the position from 0 among the placeholder's "a|b|c" */
    word_list *list;  /* every use; once there is an operand, also the words that follow */
    int64_t most;
    bool takes_one; /* a list that takes one value a use */
    bool is_glued;  /* a list as a compiler's: one value a use, as -D NAME or -DNAME */
} flag;

typedef struct option_spec {
    const char *command;
    const char *usage;
    const char *description;
    const flag *flags;
    size_t flag_count;
    int64_t max_operands;
    bool has_parameters; /* as name=value, which are easily taken for flags */
} option_spec;

/* Reads the words after the command's name, which end in NULL. With --help among them it prints
 * the help and sets `helped`. The caller frees `operands` and the flags' lists, on failure too. */
hst_status arguments_parse(const option_spec *spec, char **argv, word_list *operands, bool *helped,
                           hst_error *error);

/* The flag that `name` spells without its dashes, as first_path does --first-path, or NULL. */
const flag *flag_spelt_bare(const option_spec *spec, const char *name);

void word_list_free(word_list *list);

/* Parses an integer from 0 to 2^64 - 1, as 1000000 or 1e6. */
bool integer_parse(const char *text, uint64_t *value);

#endif
