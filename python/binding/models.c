/* The table of models. */
#include "fields.h"

static PyObject *describe_parameter(const hst_parameter_info *parameter)
{
    static const field fields[] = {
        FIELD(hst_parameter_info, name),           FIELD(hst_parameter_info, summary),
        FIELD(hst_parameter_info, kind),           FIELD(hst_parameter_info, per_path),
        FIELD(hst_parameter_info, differentiable), FIELD(hst_parameter_info, lower),
        FIELD(hst_parameter_info, upper),          FIELD(hst_parameter_info, lower_open),
        FIELD(hst_parameter_info, upper_open),     {0},
    };
    size_t choices = 0;
    while (parameter->choices && parameter->choices[choices])
        choices++;
    PyObject *dict = fields_dict(fields, parameter);
    dict_add(&dict, "default",
             parameter->default_text ? text_object(parameter->default_text)
                                     : PyFloat_FromDouble(parameter->default_value));
    dict_add(&dict, "choices", texts_object(parameter->choices, choices));
    return dict;
}

static PyObject *model_describe(PyObject *module, PyObject *arguments)
{
    static const field fields[] = {
        FIELD(hst_model_info, name),
        FIELD(hst_model_info, family),
        FIELD(hst_model_info, summary),
        FIELD(hst_model_info, formula),
        FIELD(hst_model_info, scheme),
        FIELD(hst_model_info, bias),
        FIELD(hst_model_info, exact),
        FIELD(hst_model_info, is_noise),
        FIELD(hst_model_info, has_events),
        FIELD(hst_model_info, revision),
        {0},
    };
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
    PyObject *dict = fields_dict(fields, model);
    dict_add(&dict, "components", texts_object(model->components, model->component_count));
    dict_add(&dict, "noises", texts_object(model->noises, model->noise_count));
    dict_add(&dict, "extra_noises", texts_object(model->extra_noises, model->extra_noise_count));
    dict_add(&dict, "parameters", parameters);
    return dict;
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
