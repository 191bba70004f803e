/* Checks for the lists in a back end's declarations.h, expanded where the real header is included.
 */
#ifndef HST_TESTS_DECLARATIONS_H
#define HST_TESTS_DECLARATIONS_H

#include "support/check.h"

static inline void check_declaration(bool agrees, const char *name)
{
    if (!agrees)
        fail_msg("%s is not declared as in the real header", name);
}

#define SPELL(name) #name

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types */
#define CHECK_TYPE(name, type) check_declaration(__builtin_types_compatible_p(name, type), #name);
#define CHECK_CONSTANT(name, value) check_declaration((long long)(name) == (value), #name);
#define CHECK_FUNCTION(result, name, parameters) \
    check_declaration(__builtin_types_compatible_p(__typeof__(&name), result(*) parameters), #name);
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
