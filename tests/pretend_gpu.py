"""A Thinc backend that keeps its arrays apart from NumPy's as CuPy does, with no GPU."""

import numpy as np
from thinc.api import NumpyOps


class OnDevice(np.ndarray):
    """It refuses arithmetic with an array of the host."""

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return on_device(getattr(ufunc, method))(*inputs, **options)


def _each_array(convert, value):
    if type(value) in (tuple, list):
        return type(value)(_each_array(convert, item) for item in value)
    return convert(value) if isinstance(value, np.ndarray) else value


def _unwrap(array):
    if array.ndim and type(array) is not OnDevice:
        raise TypeError("an array of the host reached the device")
    return array.view(np.ndarray)


def on_device(function):
    def call(*arguments, **options):
        options = {name: _each_array(_unwrap, value) for name, value in options.items()}
        result = function(*_each_array(_unwrap, arguments), **options)
        return _each_array(lambda array: array.view(OnDevice), result)

    return call


class _Module:
    ndarray = OnDevice

    def __init__(self, module):
        self._module = module

    def __getattr__(self, name):
        value = getattr(self._module, name)
        if name == "random" and self._module is np:
            return _Module(value)
        return value if isinstance(value, type) else on_device(value)

    def asarray(self, data, dtype=None):
        return np.array(data, dtype).view(OnDevice)


class PretendOps:
    name, device_type, device_id = "pretend", "gpu", 0
    xp = _Module(np)

    def __init__(self):
        self.transfers = 0

    def __getattr__(self, name):
        return on_device(getattr(NumpyOps(), name))

    def asarray(self, data, dtype=None):
        self.transfers += type(data) is not OnDevice
        return self.xp.asarray(data, dtype)

    def asarray_f(self, data, dtype="float32"):
        return self.asarray(data, dtype)

    def to_numpy(self, data, byte_order=None):
        self.transfers += type(data) is OnDevice
        return np.array(data)
