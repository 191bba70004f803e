/* Columns, their roles, and panels. A column is a dict of hst_column's members; its text is
 * `texts`, a list that `codes` may index, or `arrow`. */
#include "features.h"

#include <string.h>

#define PANEL_CAPSULE "hurstle.panel"

typedef struct held_column {
    hst_column column;
    view data;
    view wall_clock;
    view codes;
    const char **texts;
    arrow_text *arrow;
} held_column;

/* A panel, and all that it points to. */
typedef struct held_table {
    hst_table table;
    view values;
    const char **names;
    held_column *columns; /* the parts of the time, and then the keys */
    PyObject *source;
    hst_panel *panel;
} held_table;

int texts_from(PyObject *list, void *result)
{
    Py_ssize_t count = PyList_Size(list);
    const char **texts = count < 0 ? NULL : PyMem_Calloc((size_t)count + 1, sizeof *texts);
    if (!(*(const char ***)result = texts))
        return count >= 0 && PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PyList_GetItem(list, i);
        if (item != Py_None && !(texts[i] = PyBytes_AsString(item)))
            return 0;
    }
    return 1;
}

/* `column` is the first member of a held_column. */
static int arrow_from(PyObject *capsule, void *column)
{
    return (((held_column *)column)->arrow = arrow_text_open(capsule, column)) != NULL;
}

/* A code under 0 is missing. */
static const char *coded_text(const void *context, int64_t row, size_t *length)
{
    const held_column *held = context;
    int32_t code = ((const int32_t *)held->codes.array.data)[row];
    const char *text = code < 0 ? NULL : held->texts[code];
    *length = text ? strlen(text) : 0;
    return text;
}

static int column_from(PyObject *dict, void *result)
{
    static const field fields[] = {
        FIELD(hst_column, name),
        FIELD(hst_column, type),
        FIELD(hst_column, is_index),
        FIELD(hst_column, ticks_per_day),
        FIELD_WITH("data", held_column, data, input_from),
        FIELD_WITH("wall_clock", held_column, wall_clock, input_from),
        FIELD_WITH("codes", held_column, codes, input_from),
        FIELD_WITH("texts", held_column, texts, texts_from),
        FIELD_WITH("arrow", held_column, column, arrow_from),
        {0},
    };
    held_column *held = result;
    hst_column *column = &held->column;
    if (!fields_read(dict, fields, held))
        return 0;
    column->data = held->data.array.data;
    column->dtype = held->data.array.dtype;
    column->wall_clock = held->wall_clock.array.data;
    column->texts = held->codes.is_held ? NULL : held->texts;
    if (held->codes.is_held) {
        column->text = coded_text;
        column->context = held;
    }
    return 1;
}

static void columns_free(held_column *columns, Py_ssize_t count)
{
    for (Py_ssize_t i = 0; columns && i < count; i++) {
        view_release(&columns[i].data);
        view_release(&columns[i].wall_clock);
        view_release(&columns[i].codes);
        PyMem_Free(columns[i].texts);
        arrow_text_free(columns[i].arrow);
    }
    PyMem_Free(columns);
}

/* A list of `count` columns or None. The caller frees `*columns`, on failure too. */
static bool read_columns(PyObject *list, Py_ssize_t count, held_column **columns)
{
    if (!(*columns = PyMem_Calloc((size_t)count + 1, sizeof **columns)))
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PyList_GetItem(list, i);
        if (!item || (item != Py_None && !column_from(item, &(*columns)[i])))
            return false;
    }
    return true;
}

static PyObject *roles_object(const hst_roles *roles)
{
    static const field fields[] = {
        FIELD(hst_roles, is_index), FIELD(hst_roles, key_rule), FIELD(hst_roles, key), {0}};
    PyObject *dict = fields_dict(fields, roles);
    if (dict)
        dict_add(&dict, "times", sizes_object(roles->times, HST_TIME_PARTS));
    return dict;
}

static PyObject *roles_find(PyObject *module, PyObject *arguments)
{
    static const field fields[] = {
        FIELD(hst_roles, has_no_time), FIELD(hst_roles, has_no_key), {0}};
    PyObject *list, *declined;
    int64_t rows;
    view each;
    if (!PyArg_ParseTuple(arguments, "O!LOO&", &PyList_Type, &list, &rows, &declined, output_from,
                          &each))
        return NULL;
    Py_ssize_t count = PyList_Size(list);
    hst_roles roles = {.size = sizeof roles};
    held_column *held = NULL;
    hst_column *columns = PyMem_Calloc((size_t)count + 1, sizeof *columns);
    PyObject *result = columns ? NULL : PyErr_NoMemory();
    if (columns && fields_read(declined, fields, &roles) && read_columns(list, count, &held)) {
        for (Py_ssize_t i = 0; i < count; i++)
            columns[i] = held[i].column;
        hst_error error;
        hst_status status = hst_roles_find(columns, count, rows, each.array.data, &roles, &error);
        result = status == HST_OK ? roles_object(&roles) : raise_error(&error);
    }
    columns_free(held, count);
    PyMem_Free(columns);
    view_release(&each);
    return result;
}

static void table_free(held_table *held)
{
    hst_panel_free(held->panel);
    columns_free(held->columns, HST_TIME_PARTS + 1);
    view_release(&held->values);
    PyMem_Free(held->names);
    Py_XDECREF(held->source);
    PyMem_Free(held);
}

static void free_panel(PyObject *capsule)
{
    table_free(PyCapsule_GetPointer(capsule, PANEL_CAPSULE));
}

static int time_and_key_from(PyObject *list, void *columns)
{
    return read_columns(list, HST_TIME_PARTS + 1, columns);
}

static bool read_table(PyObject *dict, held_table *held)
{
    static const field fields[] = {
        FIELD(hst_table, key_rule),
        FIELD(hst_table, is_index),
        FIELD(hst_table, is_array),
        FIELD_WITH("values", held_table, values, input_from),
        FIELD_WITH("names", held_table, names, texts_from),
        FIELD_WITH("columns", held_table, columns, time_and_key_from),
        {0},
    };
    hst_table *table = &held->table;
    table->size = sizeof *table;
    held->source = Py_NewRef(dict);
    if (!fields_read(dict, fields, held))
        return false;
    table->values = held->values.array;
    table->names = held->names;
    for (int part = 0; held->columns && part < HST_TIME_PARTS; part++)
        table->times[part] = held->columns[part].column;
    if (held->columns)
        table->keys = held->columns[HST_TIME_PARTS].column;
    return true;
}

/* Takes a dict of hst_table's members, with `columns` for its times and keys. */
static PyObject *panel_create(PyObject *module, PyObject *dict)
{
    held_table *held = PyMem_Calloc(1, sizeof *held);
    if (!held)
        return PyErr_NoMemory();
    PyObject *capsule =
        read_table(dict, held) ? PyCapsule_New(held, PANEL_CAPSULE, free_panel) : NULL;
    panel_call call = {0};
    if (!capsule) {
        table_free(held);
        return NULL;
    }
    hst_status status = hst_report_create(&call.options.report, &call.error);
    if (status == HST_OK)
        WITHOUT_GIL(status,
                    hst_panel_create(&held->table, &held->panel, call.options.report, &call.error));
    return panel_call_finish(&call, status, capsule);
}

int panel_from(PyObject *capsule, void *panel)
{
    const held_table *held = PyCapsule_GetPointer(capsule, PANEL_CAPSULE);
    *(const hst_panel **)panel = held ? held->panel : NULL;
    return held != NULL;
}

/* With the name of each key's first series, and that key's first row, if it is split. */
static PyObject *panel_describe(PyObject *module, PyObject *capsule)
{
    static const field fields[] = {FIELD(hst_panel_info, series),
                                   FIELD(hst_panel_info, steps),
                                   FIELD(hst_panel_info, is_split),
                                   {0}};
    const hst_panel *panel;
    if (!panel_from(capsule, &panel))
        return NULL;
    const hst_panel_info *info = hst_panel_describe(panel);
    PyObject *keys = PyList_New(0);
    for (int64_t key = 0; keys && info->is_split && key < info->keys; key++) {
        char name[HST_TEXT_SIZE];
        list_add(&keys, Py_BuildValue("yL", hst_panel_name(panel, key, name),
                                      hst_panel_row(panel, key, -1)));
    }
    PyObject *dict = keys ? fields_dict(fields, info) : NULL;
    if (dict)
        dict_add(&dict, "keys", Py_NewRef(keys));
    Py_XDECREF(keys);
    return dict;
}

PyMethodDef table_functions[] = {
    {"roles_find", roles_find, METH_VARARGS, NULL},
    {"panel_create", panel_create, METH_O, NULL},
    {"panel_describe", panel_describe, METH_O, NULL},
    {0},
};
