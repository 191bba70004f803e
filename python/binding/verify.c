/* Proofs. */
#include "fields.h"

typedef struct verify_request {
    const char *name;
    hst_verify_options options;
} verify_request;

static const field request_fields[] = {
    FIELD(verify_request, name),
    FIELD_NAMED("text", verify_request, options.source),
    FIELD_WITH("defines", verify_request, options.defines, strings_from),
    FIELD_WITH("include_folders", verify_request, options.include_folders, strings_from),
    FIELD_NAMED("certificates", verify_request, options.certificates),
    FIELD_NAMED("solver", verify_request, options.solver),
    FIELD_NAMED("recheck", verify_request, options.recheck),
    FIELD_NAMED("seconds", verify_request, options.seconds),
    {0},
};

static const field obligation_fields[] = {
    FIELD(hst_obligation, stage),   FIELD(hst_obligation, kind),
    FIELD(hst_obligation, text),    FIELD(hst_obligation, file),
    FIELD(hst_obligation, line),    FIELD(hst_obligation, column),
    FIELD(hst_obligation, verdict), FIELD(hst_obligation, reason),
    FIELD(hst_obligation, inputs),  {0},
};

static PyObject *describe_proof(const hst_proof *proof)
{
    PyObject *obligations = PyList_New(0);
    for (size_t i = 0; obligations && i < hst_proof_obligation_count(proof); i++)
        list_add(&obligations, fields_dict(obligation_fields, hst_proof_obligation_at(proof, i)));
    return Py_BuildValue("{sisNsN}", "verdict", hst_proof_verdict(proof), "obligations",
                         obligations, "notes", text_object(hst_proof_notes(proof)));
}

static PyObject *run_prover(const verify_request *request)
{
    HST_SCOPED(proof) proof = NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_verify(request->name, &request->options, &proof, &error));
    return status == HST_OK ? describe_proof(proof) : raise_error(&error);
}

static PyObject *verify(PyObject *module, PyObject *options)
{
    verify_request request = {.options.size = sizeof request.options};
    PyObject *proof = fields_read(options, request_fields, &request) ? run_prover(&request) : NULL;
    PyMem_Free((void *)request.options.defines);
    PyMem_Free((void *)request.options.include_folders);
    return proof;
}

PyMethodDef verify_functions[] = {
    {"verify", verify, METH_O, NULL},
    {0},
};
