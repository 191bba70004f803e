/* Planning and running simulations. */
#include "fields.h"

#define SIMULATION_CAPSULE "hurstle.simulation"

void simulation_request_release(simulation_request *request)
{
    named_values_release(&request->values);
    view_release(&request->times);
    PyMem_Free((void *)request->build.files);
    view_release(&request->weights);
    for (size_t i = 0; i < request->options.mix_count; i++)
        simulation_request_release(&request->members[i]);
    PyMem_Free(request->members);
    PyMem_Free((void *)request->options.mix);
    *request = (simulation_request){0};
}

static bool read_doubles(const view *given, const double **numbers, size_t *count)
{
    const hst_array *array = &given->array;
    if (!given->is_held && !array->device)
        return true;
    if (array->dtype != HST_F64 || !given->is_held || !PyBuffer_IsContiguous(&given->host, 'C'))
        return PyErr_Format(PyExc_TypeError, "the times and weights must be contiguous f64");
    *numbers = array->data;
    *count = (size_t)given->host.len / sizeof(double);
    return true;
}

/* A tuple of requests. */
static int members_from(PyObject *tuple, void *into)
{
    simulation_request *request = into;
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0)
        return 0;
    const hst_simulation_options **options = PyMem_Calloc((size_t)count, sizeof(void *));
    request->options.mix = options;
    request->members = PyMem_Calloc((size_t)count, sizeof *request->members);
    if (!options || !request->members)
        return PyErr_NoMemory() != NULL;
    for (Py_ssize_t i = 0; i < count; i++, request->options.mix_count++) {
        if (!simulation_request_from(PyTuple_GetItem(tuple, i), &request->members[i]))
            return 0;
        options[i] = &request->members[i].options;
    }
    return 1;
}

#define OPTION(member) FIELD_NAMED(#member, simulation_request, options.member)

static bool read_request(PyObject *dict, simulation_request *request)
{
    static const field fields[] = {
        OPTION(model),
        OPTION(model_source),
        FIELD_NAMED("model_name", simulation_request, build.name),
        FIELD_WITH("model_includes", simulation_request, build.files, strings_from),
        FIELD_WITH("parameters", simulation_request, values, named_values_from),
        OPTION(steps),
        OPTION(horizon),
        OPTION(dtype),
        OPTION(paths_per_draw),
        OPTION(antithetic),
        OPTION(every),
        FIELD_WITH("times", simulation_request, times, input_from),
        OPTION(events),
        OPTION(components),
        OPTION(noise),
        OPTION(standardize),
        {"mix", 0, 0, 'O', members_from},
        FIELD_WITH("mix_weights", simulation_request, weights, input_from),
        {0},
    };
    *request = (simulation_request){.options.size = sizeof request->options,
                                    .build.size = sizeof request->build};
    if (!fields_read(dict, fields, request))
        return false;
    hst_simulation_options *options = &request->options;
    options->model_options = options->model_source ? &request->build : NULL;
    options->parameter_count = request->values.count;
    options->parameters = request->values.parameters;
    size_t weights = 0;
    if (!read_doubles(&request->times, &options->times, &options->time_count) ||
        !read_doubles(&request->weights, &options->mix_weights, &weights))
        return false;
    return weights == options->mix_count ||
           PyErr_Format(PyExc_ValueError, "a mix needs a weight for each model");
}

int simulation_request_from(PyObject *dict, void *request)
{
    if (dict && read_request(dict, request))
        return Py_CLEANUP_SUPPORTED;
    simulation_request_release(request);
    return 0;
}

static void free_simulation(PyObject *capsule)
{
    hst_simulation_free(PyCapsule_GetPointer(capsule, SIMULATION_CAPSULE));
}

static PyObject *simulation_create(PyObject *module, PyObject *arguments)
{
    hst_device *device;
    simulation_request request;
    if (!PyArg_ParseTuple(arguments, "O&O&", device_from, &device, simulation_request_from,
                          &request))
        return NULL;
    hst_simulation *simulation = NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_simulation_create(device, &request.options, &simulation, &error));
    simulation_request_release(&request);
    if (status != HST_OK)
        return raise_error(&error);
    PyObject *capsule = PyCapsule_New(simulation, SIMULATION_CAPSULE, free_simulation);
    if (!capsule)
        hst_simulation_free(simulation);
    return capsule;
}

static int simulation_from(PyObject *capsule, void *simulation)
{
    *(hst_simulation **)simulation = PyCapsule_GetPointer(capsule, SIMULATION_CAPSULE);
    return *(hst_simulation **)simulation != NULL;
}

static PyObject *simulation_describe(PyObject *module, PyObject *capsule)
{
    static const field fields[] = {
        FIELD(hst_simulation_info, length),
        FIELD(hst_simulation_info, component_count),
        FIELD(hst_simulation_info, paths_per_draw),
        FIELD(hst_simulation_info, draw_count),
        {0},
    };
    hst_simulation *simulation;
    if (!simulation_from(capsule, &simulation))
        return NULL;
    hst_simulation_info info = {.size = sizeof info};
    hst_error error;
    if (hst_simulation_describe(simulation, &info, &error) != HST_OK)
        return raise_error(&error);
    PyObject *dict = fields_dict(fields, &info);
    dict_add(&dict, "labels", texts_object(info.labels, info.label_count));
    return dict;
}

typedef hst_status filler(hst_simulation *simulation, const hst_simulation_inputs *inputs,
                          const hst_array *out, hst_stream *stream, hst_error *error);

static PyObject *fill(filler *function, PyObject *arguments)
{
    hst_simulation *simulation;
    hst_simulation_inputs inputs = {.size = sizeof inputs, .whole_arrays = 1};
    named_values values;
    view out;
    if (!PyArg_ParseTuple(arguments, "O&O&KKO&", simulation_from, &simulation, named_values_from,
                          &values, &inputs.seed, &inputs.first_path, output_from, &out))
        return NULL;
    inputs.parameters = values.parameters;
    inputs.parameter_count = values.count;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, function(simulation, &inputs, &out.array, NULL, &error));
    named_values_release(&values);
    view_release(&out);
    return none_unless(status, &error);
}

static PyObject *simulation_run(PyObject *module, PyObject *arguments)
{
    return fill(hst_simulation_run_with, arguments);
}

static PyObject *simulation_label(PyObject *module, PyObject *arguments)
{
    return fill(hst_simulation_label_with, arguments);
}

PyMethodDef simulate_functions[] = {
    {"simulation_create", simulation_create, METH_VARARGS, NULL},
    {"simulation_describe", simulation_describe, METH_O, NULL},
    {"simulation_run", simulation_run, METH_VARARGS, NULL},
    {"simulation_label", simulation_label, METH_VARARGS, NULL},
    {0},
};
