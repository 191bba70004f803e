"""DLPack from the other side, in ctypes: a producer and a consumer that share no code with ours."""

import ctypes as c

import numpy as np

KINDS = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
Deleter = c.CFUNCTYPE(None, c.c_void_p)


class Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("rank", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("offset", c.c_uint64),
    )


class Unversioned(c.Structure):
    _fields_ = (("tensor", Tensor), ("owner", c.c_void_p), ("deleter", Deleter))


class Versioned(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("owner", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    )


def function(name, result, *parameters):
    return c.PYFUNCTYPE(result, *parameters)((f"PyCapsule_{name}", c.pythonapi))


new = function("New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
name_of = function("GetName", c.c_char_p, c.py_object)
pointer_of = function("GetPointer", c.c_void_p, c.py_object, c.c_char_p)
rename = function("SetName", c.c_int, c.py_object, c.c_char_p)
NAMES = {Versioned: b"dltensor_versioned", Unversioned: b"dltensor"}
USED = {Versioned: b"used_dltensor_versioned", Unversioned: b"used_dltensor"}


def consume(capsule):
    """The managed tensor, which the caller must `delete`."""
    (kind,) = [each for each, name in NAMES.items() if name == name_of(capsule)]
    managed = kind.from_address(pointer_of(capsule, NAMES[kind]))
    rename(capsule, USED[kind])
    return managed


def delete(managed):
    """ctypes lets go of the GIL for this, as a consumer's own thread would not have it."""
    managed.deleter(c.addressof(managed))


def values_of(tensor, dtype):
    """For a packed tensor that the host can address."""
    shape = tensor.shape[: tensor.rank]
    data = c.string_at(tensor.data + tensor.offset, int(np.prod(shape)) * tensor.bits // 8)
    return np.frombuffer(data, dtype).reshape(shape)


class Producer:
    """Lends a NumPy array, and notes what becomes of it. With `version` None it is an old one."""

    def __init__(self, array, version=(1, 1), device=(1, 0), flags=0, has_strides=True):
        self.array = array
        self.version, self.device, self.flags = version, device, flags
        self.shape = (c.c_int64 * array.ndim)(*array.shape)
        steps = (step // array.itemsize for step in array.strides)
        self.strides = (c.c_int64 * array.ndim)(*steps) if has_strides else None
        self.deleter = Deleter(self.deleted)
        self.streams, self.capsules, self.lent = [], [], []
        self.deletions = 0

    def deleted(self, address):
        self.deletions += 1

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, **newer):
        if newer and not self.version:
            raise TypeError("unexpected keyword")
        self.streams.append(stream)
        array, offset = self.array, 256
        tensor = Tensor(array.ctypes.data - offset, self.device, array.ndim)
        tensor.code, tensor.bits, tensor.lanes = KINDS[array.dtype.kind], 8 * array.itemsize, 1
        tensor.shape, tensor.strides, tensor.offset = self.shape, self.strides, offset
        if newer.get("max_version"):
            managed = Versioned(self.version, None, self.deleter, self.flags, tensor)
        else:
            managed = Unversioned(tensor, None, self.deleter)
        self.lent.append(managed)
        self.capsules.append(new(c.addressof(managed), NAMES[type(managed)], None))
        return self.capsules[-1]
