/* Turns the lists in a back end's declarations.h into C. */
#ifndef HST_DEVICE_DECLARE_H
#define HST_DEVICE_DECLARE_H

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types */
#define HST_DECLARE_TYPE(name, type) typedef __typeof__(type) name;
#define HST_DECLARE_CONSTANT(name, value) name = (value),
#define HST_DECLARE_MEMBER(name, type) type name;
#define HST_DECLARE_FUNCTION(result, name, parameters) result(*name) parameters;
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
