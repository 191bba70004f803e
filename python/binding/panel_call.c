/* The options and the diagnostics of a call on a panel. */
#include "features.h"

#include <stdatomic.h>

static bool is_wanted(void *stop, double done)
{
    return !atomic_load_explicit((_Atomic char *)stop, memory_order_relaxed);
}

static int stop_from(PyObject *flag, void *result)
{
    hst_panel_options *options = result;
    options->progress = is_wanted;
    return (options->context = PyByteArray_AsString(flag)) != NULL;
}

static int missing_from(PyObject *rule, void *result)
{
    hst_panel_options *options = result;
    options->has_missing = true;
    return PyArg_Parse(rule, "i", &options->missing);
}

static int start_from(PyObject *step, void *result)
{
    hst_panel_options *options = result;
    options->has_start = true;
    return PyArg_Parse(step, "L", &options->start);
}

int panel_call_from(PyObject *dict, void *result)
{
    /* Those at `size` set several members, and so take the struct itself. */
    static const field fields[] = {
        FIELD_WITH("device", hst_panel_options, device, device_from),
        FIELD(hst_panel_options, log),
        FIELD_WITH("missing", hst_panel_options, size, missing_from),
        FIELD(hst_panel_options, warmup),
        FIELD(hst_panel_options, drops_warmup),
        FIELD(hst_panel_options, method),
        FIELD(hst_panel_options, allows_empty),
        FIELD(hst_panel_options, allows_short),
        FIELD(hst_panel_options, omits_notes),
        FIELD(hst_panel_options, needs_all),
        FIELD_WITH("history", hst_panel_options, history, panel_from),
        FIELD_WITH("start", hst_panel_options, size, start_from),
        FIELD(hst_panel_options, must_follow),
        FIELD_WITH("stop", hst_panel_options, size, stop_from),
        {0},
    };
    panel_call *call = result;
    if (!dict) {
        hst_report_free(call->options.report);
        call->options.report = NULL;
        return 0;
    }
    call->options = (hst_panel_options){.size = sizeof call->options};
    if (!fields_read(dict, fields, &call->options))
        return 0;
    if (hst_report_create(&call->options.report, &call->error) != HST_OK)
        return raise_error(&call->error) != NULL;
    return Py_CLEANUP_SUPPORTED;
}

PyObject *diagnostics_object(const hst_report *report, hst_status status, const hst_error *error)
{
    static const field fields[] = {
        FIELD(hst_diagnostic, severity), FIELD(hst_diagnostic, is_of_history),
        FIELD(hst_diagnostic, series),   FIELD(hst_diagnostic, row),
        FIELD(hst_diagnostic, value),    FIELD(hst_diagnostic, name),
        FIELD(hst_diagnostic, cause),    {0},
    };
    PyObject *list = PyList_New(0);
    bool is_refused = false;
    const hst_diagnostic *item = NULL;
    for (int64_t i = 0; list && (item = hst_report_get(report, i)); i++) {
        PyObject *dict = fields_dict(fields, item);
        if (dict)
            dict_add(&dict, "code", text_object(hst_code_name(item->code)));
        list_add(&list, dict);
        is_refused = item->severity == HST_REFUSAL;
    }
    if (!list || status == HST_OK || (status == HST_INVALID && is_refused))
        return list;
    Py_DECREF(list);
    return raise_error(error);
}

PyObject *panel_call_finish(panel_call *call, hst_status status, PyObject *result)
{
    PyObject *diagnostics = result || status != HST_OK
                                ? diagnostics_object(call->options.report, status, &call->error)
                                : NULL;
    PyObject *pair =
        diagnostics ? PyTuple_Pack(2, status == HST_OK ? result : Py_None, diagnostics) : NULL;
    hst_report_free(call->options.report);
    Py_XDECREF(diagnostics);
    Py_XDECREF(result);
    return pair;
}
