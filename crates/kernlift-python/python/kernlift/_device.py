"""Devices, and arrays that stay on one."""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._errors import UsageError


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    target: str
    description: str


def devices() -> list[DeviceInfo]:
    """This machine's devices, GPUs first."""
    return [DeviceInfo(*info) for info in _native.devices()]


class Device:
    """`cpu`, `ptx-sim`, `cuda[:N]`, `hip[:N]` or `opencl[:N]`; by default `KERNLIFT_DEVICE`, else a GPU, else `cpu`."""

    def __init__(self, name: str | None = None) -> None:
        self._native = _native.Device(name)
        self.info = DeviceInfo(*self._native.info())

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike = float) -> "Array":
        sizes = shape if isinstance(shape, Iterable) else (shape,)
        return Array(self, tuple(map(operator.index, sizes)), np.dtype(dtype))

    def array(self, values: ArrayLike, dtype: DTypeLike | None = None) -> "Array":
        """A copy of `values` on this device."""
        on_host = np.asarray(values, dtype)
        array = self.zeros(on_host.shape, on_host.dtype)
        array.write(on_host)
        return array

    def __repr__(self) -> str:
        return f"Device({self.info.name!r})"


class Array:
    """Memory on a device, in C's order. A launch copies nothing of it."""

    def __init__(self, device: Device, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        if any(size < 0 for size in shape):
            raise UsageError(f"{shape} is not a shape")
        self.device, self.shape, self.dtype = device, shape, plain_type(dtype)
        self._memory = device._native.zeroed(math.prod(shape) * self.dtype.itemsize)

    def write(self, values: ArrayLike) -> None:
        """Sets every element, as `array[...] = values` would."""
        self._memory.write(bytes_of(np.ascontiguousarray(np.broadcast_to(values, self.shape), self.dtype)))

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        copy = np.empty(self.shape, self.dtype)
        self._memory.read(bytes_of(copy))
        return copy

    @property
    def address(self) -> int:
        """On the device, for other libraries."""
        return self._memory.address()

    def __repr__(self) -> str:
        return f"Array({self.device!r}, {self.shape}, {self.dtype})"


def plain_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same type in the devices' byte order."""
    if dtype.hasobject:
        raise UsageError(f"an array of {dtype} holds Python's objects, which no device can use")
    return dtype.newbyteorder("=")


def bytes_of(contiguous: NDArray[Any]) -> NDArray[np.uint8]:
    return contiguous.reshape(-1).view(np.uint8)
