/* Proofs. */
#include "binding.h"

static PyObject *describe_proof(const hst_proof *proof)
{
    PyObject *obligations = PyList_New(0);
    for (size_t i = 0; obligations && i < hst_proof_obligation_count(proof); i++) {
        const hst_obligation *item = hst_proof_obligation_at(proof, i);
        const char *reason = item->verdict == HST_VERDICT_PROVED ? NULL : item->reason;
        const char *inputs = item->verdict == HST_VERDICT_REFUTED ? item->inputs : NULL;
        list_add(&obligations,
                 Py_BuildValue("ssNNiiiNN", item->stage, item->kind, text_object(item->text),
                               text_object(item->file), item->line, item->column, item->verdict,
                               text_object(reason), text_object(inputs)));
    }
    return Py_BuildValue("iNN", hst_proof_verdict(proof), obligations,
                         text_object(hst_proof_notes(proof)));
}

static PyObject *verify(PyObject *module, PyObject *arguments)
{
    const char *path, **defines, **folders;
    Py_ssize_t length;
    hst_verify_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "(yzO&O&z#)zzd", &path, &options.source, words_from, &defines,
                          words_from, &folders, &options.certificates, &length, &options.solver,
                          &options.recheck, &options.seconds))
        return NULL;
    options.defines = defines;
    options.include_folders = folders;
    HST_SCOPED(proof) proof = NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_verify(path, &options, &proof, &error));
    PyMem_Free(defines);
    PyMem_Free(folders);
    return status == HST_OK ? describe_proof(proof) : raise_error(&error);
}

PyMethodDef verify_functions[] = {
    {"verify", verify, METH_VARARGS, NULL},
    {0},
};
