/* Building programs, and calling their stages. Each call has an hst_call of its own, so that
 * threads may share a stage. */
#include "fields.h"

static const field request_fields[] = {
    FIELD(build_request, text),
    FIELD_NAMED("name", build_request, options.name),
    FIELD_WITH("defines", build_request, options.defines, strings_from),
    FIELD_WITH("include_folders", build_request, options.include_folders, strings_from),
    FIELD_WITH("files", build_request, options.files, strings_from),
    FIELD_NAMED("checks", build_request, options.checks),
    FIELD_NAMED("certificates", build_request, options.certificates),
    {0},
};

static const field parameter_fields[] = {
    FIELD(hst_stage_parameter, name),
    FIELD(hst_stage_parameter, role),
    FIELD(hst_stage_parameter, dtype),
    FIELD(hst_stage_parameter, declaration),
    {0},
};

static void free_program(PyObject *capsule)
{
    hst_program_free(PyCapsule_GetPointer(capsule, PROGRAM_CAPSULE));
}

static PyObject *describe_stage(const hst_stage *stage)
{
    PyObject *parameters = PyList_New(0);
    for (size_t i = 0; parameters && i < hst_stage_parameter_count(stage); i++)
        list_add(&parameters, fields_dict(parameter_fields, hst_stage_parameter_at(stage, i)));
    return Py_BuildValue("{sssN}", "name", hst_stage_name(stage), "parameters", parameters);
}

/* As hst_program_options takes them: each name is followed by its text. */
static PyObject *list_files(const hst_program *program)
{
    PyObject *files = PyList_New(0);
    for (size_t i = 0; files && hst_program_file_at(program, i); i++) {
        list_add(&files, PyBytes_FromString(hst_program_file_at(program, i)));
        list_add(&files, PyBytes_FromString(hst_program_text_at(program, i)));
    }
    return files;
}

static PyObject *describe_program(hst_program *program)
{
    PyObject *capsule = PyCapsule_New(program, PROGRAM_CAPSULE, free_program);
    if (!capsule) {
        hst_program_free(program);
        return NULL;
    }
    PyObject *stages = PyList_New(0);
    for (size_t i = 0; stages && i < hst_program_stage_count(program); i++)
        list_add(&stages, describe_stage(hst_program_stage_at(program, i)));
    return Py_BuildValue("{sNsNsNsNsN}", "handle", capsule, "files", list_files(program), "stages",
                         stages, "warnings", text_object(hst_program_warnings(program)), "report",
                         text_object(hst_program_report(program)));
}

static int device_or_none_from(PyObject *name, void *device)
{
    *(hst_device **)device = NULL;
    return name == Py_None || device_from(name, device);
}

int build_request_from(PyObject *dict, void *request)
{
    *(build_request *)request = (build_request){.options.size = sizeof(hst_program_options)};
    return fields_read(dict, request_fields, request);
}

void build_request_release(build_request *request)
{
    PyMem_Free((void *)request->options.files);
    PyMem_Free((void *)request->options.defines);
    PyMem_Free((void *)request->options.include_folders);
}

hst_status build_request_run(const build_request *request, hst_device *device,
                             hst_program **program, hst_error *error)
{
    const hst_program_options *options = &request->options;
    return request->text ? hst_program_build(device, request->text, options, program, error)
                         : hst_program_build_file(device, options->name, options, program, error);
}

static PyObject *build(hst_device *device, const build_request *request)
{
    hst_program *program;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, build_request_run(request, device, &program, &error));
    return status == HST_OK ? describe_program(program) : raise_error(&error);
}

static PyObject *program_build(PyObject *module, PyObject *arguments)
{
    hst_device *device;
    PyObject *options;
    if (!PyArg_ParseTuple(arguments, "O&O", device_or_none_from, &device, &options))
        return NULL;
    build_request request;
    PyObject *program = build_request_from(options, &request) ? build(device, &request) : NULL;
    build_request_release(&request);
    return program;
}

int stage_from(PyObject *tuple, void *stage)
{
    PyObject *capsule;
    Py_ssize_t index;
    if (!PyArg_ParseTuple(tuple, "On", &capsule, &index))
        return 0;
    const hst_program *program = PyCapsule_GetPointer(capsule, PROGRAM_CAPSULE);
    if (program)
        *(const hst_stage **)stage = hst_program_stage_at(program, (size_t)index);
    return program != NULL;
}

static hst_status create_call(const hst_stage *stage, const named_values *values, hst_call **call,
                              hst_error *error)
{
    hst_status status = hst_call_create(stage, call, error);
    for (size_t i = 0; status == HST_OK && i < values->count; i++) {
        const hst_parameter *given = &values->parameters[i];
        if (given->array)
            status = hst_call_set_array(*call, given->name, given->array, error);
        else if (given->text)
            status = hst_call_set_text(*call, given->name, given->text, error);
        else
            status = hst_call_set_real(*call, given->name, given->value, error);
    }
    return status;
}

static PyObject *stage_shape(PyObject *module, PyObject *arguments)
{
    const hst_stage *stage;
    named_values values;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&O&s", stage_from, &stage, named_values_from, &values,
                          &name))
        return NULL;
    HST_SCOPED(call) call = NULL;
    hst_array shape;
    hst_error error;
    hst_status status = create_call(stage, &values, &call, &error);
    if (status == HST_OK)
        status = hst_call_shape(call, name, &shape, &error);
    named_values_release(&values);
    return status == HST_OK ? sizes_object(shape.shape, shape.rank) : raise_error(&error);
}

/* The last `fresh` values are outputs that hold nothing yet. */
static hst_status launch(const hst_stage *stage, const named_values *values, size_t fresh,
                         hst_error *error)
{
    HST_SCOPED(call) call = NULL;
    hst_status status = create_call(stage, values, &call, error);
    for (size_t i = values->count - fresh; status == HST_OK && i < values->count; i++)
        status = hst_call_discard(call, values->parameters[i].name, error);
    return status == HST_OK ? hst_call_launch(call, NULL, error) : status;
}

static PyObject *stage_run(PyObject *module, PyObject *arguments)
{
    const hst_stage *stage;
    named_values values;
    Py_ssize_t fresh;
    if (!PyArg_ParseTuple(arguments, "O&O&n", stage_from, &stage, named_values_from, &values,
                          &fresh))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, launch(stage, &values, (size_t)fresh, &error));
    named_values_release(&values);
    return none_unless(status, &error);
}

PyMethodDef stage_functions[] = {
    {"program_build", program_build, METH_VARARGS, NULL},
    {"stage_shape", stage_shape, METH_VARARGS, NULL},
    {"stage_run", stage_run, METH_VARARGS, NULL},
    {0},
};
