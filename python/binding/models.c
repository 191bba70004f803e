/* The table of models. */
#include "binding.h"

static PyObject *describe_parameter(const hst_parameter_info *parameter)
{
    size_t choices = 0;
    while (parameter->choices && parameter->choices[choices])
        choices++;
    PyObject *fallback = parameter->default_text ? text_object(parameter->default_text)
                                                 : PyFloat_FromDouble(parameter->default_value);
    return Py_BuildValue("ssiNNddNNN", parameter->name, parameter->summary, parameter->kind,
                         PyBool_FromLong(parameter->per_path), fallback, parameter->lower,
                         parameter->upper, PyBool_FromLong(parameter->lower_open),
                         PyBool_FromLong(parameter->upper_open),
                         texts_object(parameter->choices, choices));
}

static PyObject *model_describe(PyObject *module, PyObject *arguments)
{
    const char *name;
    if (!PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    const hst_model_info *model;
    hst_error error;
    if (hst_model_find(name, &model, &error) != HST_OK)
        return raise_error(&error);
    PyObject *parameters = PyList_New(0);
    for (size_t i = 0; parameters && i < model->parameter_count; i++)
        list_add(&parameters, describe_parameter(model->parameters[i]));
    return Py_BuildValue("ssssszNNNNNN", model->name, model->family, model->summary, model->formula,
                         model->scheme, model->bias, PyBool_FromLong(model->exact),
                         PyBool_FromLong(model->is_noise), PyBool_FromLong(model->has_events),
                         texts_object(model->components, model->component_count),
                         texts_object(model->noises, model->noise_count), parameters);
}

static PyObject *model_names(PyObject *module, PyObject *unused)
{
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && i < hst_model_count(); i++)
        list_add(&names, text_object(hst_model_at(i)->name));
    return names;
}

PyMethodDef model_functions[] = {
    {"model_describe", model_describe, METH_VARARGS, NULL},
    {"model_names", model_names, METH_NOARGS, NULL},
    {0},
};
