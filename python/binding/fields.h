/* C structs to and from Python, by their members' names. A table of fields ends in {0}. */
#ifndef HURSTLE_BINDING_FIELDS_H
#define HURSTLE_BINDING_FIELDS_H

#include "binding.h"

#include <stddef.h>

typedef struct field {
    const char *name;
    size_t offset;
    size_t size;
    char kind; /* as Python's struct module spells it; 's' is text, and 'O' takes `convert` */
    int (*convert)(PyObject *value, void *member); /* as for PyArg_ParseTuple's "O&" */
} field;

// clang-format off
/* Enumerations and 32-bit integers are 'i'. An array of doubles is only for fields_dtype. */
#define FIELD_NAMED(name, type, member)                                                     \
    {name, offsetof(type, member), sizeof(((type *)0)->member),                             \
     _Generic(((type *)0)->member, double: 'd', double *: 'd', bool: '?', int64_t: 'q',     \
              uint64_t: 'Q', const char *: 's', default: 'i'), NULL}
#define FIELD(type, member) FIELD_NAMED(#member, type, member)
#define FIELD_WITH(name, type, member, convert) {name, offsetof(type, member), 0, 'O', convert}
// clang-format on

/* Sets the members that a dict names. None leaves a member as it is, and an unknown name is a
 * TypeError. Text, from str or bytes, stays the dict's. After a failure the caller still releases
 * what converters have filled in. */
bool fields_read(PyObject *dict, const field *fields, void *into);

/* A new dict of the members. */
PyObject *fields_dict(const field *fields, const void *from);

/* Takes `value` over, which may be NULL. On failure it clears `dict`. */
void dict_add(PyObject **dict, const char *name, PyObject *value);

/* What numpy.dtype takes to view an array of such structs, each of `size` bytes. */
PyObject *fields_dtype(const field *fields, size_t size);

#endif
