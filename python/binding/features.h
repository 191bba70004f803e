/* What the bindings of tables, fits and measures share. */
#ifndef HURSTLE_BINDING_FEATURES_H
#define HURSTLE_BINDING_FEATURES_H

#include "fields.h"

/* Text in Arrow's memory, from a capsule of its stream interface. */
typedef struct arrow_text arrow_text;

/* Points `column` at the text. The caller frees the result, which is NULL on failure. */
arrow_text *arrow_text_open(PyObject *capsule, hst_column *column);
void arrow_text_free(arrow_text *text);

/* Converters for "O&". A list of bytes or None becomes an array for PyMem_Free, which points into
 * the list. */
int texts_from(PyObject *list, void *result);
int panel_from(PyObject *capsule, void *panel);
int fit_from(PyObject *capsule, void *fit);

/* One call's hst_panel_options, from a dict of them by name. Its `stop` is a bytearray whose first
 * byte, once set, cancels the call. */
typedef struct panel_call {
    hst_panel_options options;
    hst_error error;
} panel_call;

/* A converter; end with panel_call_finish. */
int panel_call_from(PyObject *dict, void *result);

/* Gives (result, diagnostics), with None for the result of a call that was refused, or raises for
 * any other failure. It takes `result` over, which counts only after success. */
PyObject *panel_call_finish(panel_call *call, hst_status status, PyObject *result);

/* A list of dicts, or NULL with an exception set if the call failed without a refusal. */
PyObject *diagnostics_object(const hst_report *report, hst_status status, const hst_error *error);

#endif
