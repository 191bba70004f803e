/* Planning and running simulations. */
#include "binding.h"

#define SIMULATION_CAPSULE "hurstle.simulation"

void simulation_request_release(simulation_request *request)
{
    named_values_release(&request->values);
    view_release(&request->times);
}

static bool read_times(PyObject *times, simulation_request *request)
{
    const hst_array *array = &request->times.array;
    if (!input_from(times, &request->times))
        return false;
    if (array->dtype != HST_F64 || !request->times.is_held ||
        !PyBuffer_IsContiguous(&request->times.host, 'C'))
        return PyErr_Format(PyExc_TypeError, "the times must be contiguous f64");
    request->options.times = array->data;
    request->options.time_count = (size_t)request->times.host.len / sizeof(double);
    return true;
}

static bool read_request(PyObject *tuple, simulation_request *request)
{
    *request = (simulation_request){.options.size = sizeof request->options};
    hst_simulation_options *options = &request->options;
    PyObject *times;
    int antithetic, noise;
    if (!PyArg_ParseTuple(tuple, "(sz)O&LdiLpLOLzp", &options->model, &options->model_source,
                          named_values_from, &request->values, &options->steps, &options->horizon,
                          &options->dtype, &options->paths_per_draw, &antithetic, &options->every,
                          &times, &options->events, &options->components, &noise))
        return false;
    if (options->model_source) {
        request->build = (hst_program_options){sizeof request->build, .name = options->model};
        options->model_options = &request->build;
        options->model = NULL;
    }
    options->antithetic = antithetic;
    options->noise = noise;
    options->parameter_count = request->values.count;
    options->parameters = request->values.parameters;
    return times == Py_None || read_times(times, request);
}

int simulation_request_from(PyObject *tuple, void *request)
{
    if (tuple && read_request(tuple, request))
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
    hst_simulation_info info = {.size = sizeof info};
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_simulation_create(device, &request.options, &simulation, &error));
    simulation_request_release(&request);
    if (status == HST_OK)
        status = hst_simulation_describe(simulation, &info, &error);
    PyObject *capsule = status == HST_OK
                            ? PyCapsule_New(simulation, SIMULATION_CAPSULE, free_simulation)
                            : raise_error(&error);
    if (capsule)
        return Py_BuildValue("NLnNLL", capsule, info.length, (Py_ssize_t)info.component_count,
                             texts_object(info.labels, info.label_count), info.paths_per_draw,
                             info.draw_count);
    hst_simulation_free(simulation);
    return NULL;
}

typedef hst_status filler(hst_simulation *simulation, uint64_t seed, uint64_t first,
                          const hst_array *out, hst_stream *stream, hst_error *error);

static int simulation_from(PyObject *capsule, void *simulation)
{
    *(hst_simulation **)simulation = PyCapsule_GetPointer(capsule, SIMULATION_CAPSULE);
    return *(hst_simulation **)simulation != NULL;
}

static PyObject *fill(filler *function, PyObject *arguments)
{
    hst_simulation *simulation;
    uint64_t seed, first;
    view out;
    if (!PyArg_ParseTuple(arguments, "O&KKO&", simulation_from, &simulation, &seed, &first,
                          output_from, &out))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, function(simulation, seed, first, &out.array, NULL, &error));
    view_release(&out);
    return none_unless(status, &error);
}

static PyObject *simulation_run(PyObject *module, PyObject *arguments)
{
    return fill(hst_simulation_run, arguments);
}

static PyObject *simulation_label(PyObject *module, PyObject *arguments)
{
    return fill(hst_simulation_label, arguments);
}

PyMethodDef simulate_functions[] = {
    {"simulation_create", simulation_create, METH_VARARGS, NULL},
    {"simulation_run", simulation_run, METH_VARARGS, NULL},
    {"simulation_label", simulation_label, METH_VARARGS, NULL},
    {0},
};
