"""Turns Python's values into the arguments of one launch."""

import dataclasses
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._device import Array, Device, bytes_of, plain_type
from ._errors import UsageError

# DLPack's numbers for the host's memory, plain or pinned, and for AMD's.
_ON_HOST, _ROCM = (1, 3, 11), 10
# The default streams, with which kernlift's own are ordered.
_CUDA_STREAM, _ROCM_STREAM = 1, 0


@dataclasses.dataclass
class _Placed:
    name: str
    original: NDArray[Any]
    # The original itself, if that is contiguous, aligned and in the devices' byte order.
    plain: NDArray[Any]
    memory: _native.Memory
    is_written: bool


class Arguments:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._shares_memory = device.info.name == "cpu"
        self._placed: dict[object, _Placed] = {}

    def convert(self, name: str, value: Any, is_written: bool) -> object:
        if (fields := _fields_of(value)) is not None:
            return [(path, *self._convert_field(f"{name}.{path}", field)) for path, field in _leaves(fields)]
        if isinstance(value, np.number | np.bool_):
            value = value.item()
        if isinstance(value, bool | float):
            return value
        if isinstance(value, int):
            return f"{value:d}"
        if isinstance(value, Array):
            return _described(value._memory, value.dtype)
        if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
            kind = value.__dlpack_device__()[0]
            if kind not in _ON_HOST:
                capsule = value.__dlpack__(stream=_ROCM_STREAM if kind == _ROCM else _CUDA_STREAM)
                memory, dtype = self._device._native.borrow(capsule)
                return _described(memory, np.dtype(dtype))
            value = np.from_dlpack(value)
        if not isinstance(value, np.ndarray):
            raise UsageError(f"`{name}` is a {type(value).__name__}, not a number, an array or a struct")
        if is_written and not value.flags.writeable:
            raise UsageError(f"`{name}` is a read-only array, but the code may write to it")
        placed = self._place(name, value)
        placed.is_written |= is_written
        return _described(placed.memory, placed.plain.dtype)

    def _convert_field(self, name: str, value: Any) -> tuple[object, bool]:
        """Also tells whether it is one number. The code is taken to write to every field's array."""
        if isinstance(value, np.generic) or isinstance(value, np.ndarray) and not value.flags.writeable:
            value = np.array(value)
        return self.convert(name, value, is_written=True), getattr(value, "shape", None) == ()

    def _place(self, name: str, array: NDArray[Any]) -> _Placed:
        """An array that is passed twice is one array on the device too."""
        key = (array.ctypes.data, array.shape, array.strides, array.dtype)
        if key not in self._placed:
            plain = np.require(array, plain_type(array.dtype), ["C_CONTIGUOUS", "ALIGNED"])
            native = self._device._native
            memory = native.share(bytes_of(plain)) if self._shares_memory else self._device.array(plain)._memory
            self._placed[key] = _Placed(name, array, plain, memory, is_written=False)
        return self._placed[key]

    def check_overlaps(self) -> None:
        """Copies of arrays that overlap would not see each other's changes, so no device takes those."""
        for written, other in combinations(sorted(self._placed.values(), key=lambda it: not it.is_written), 2):
            if written.is_written and np.shares_memory(written.original, other.original):
                raise UsageError(f"`{written.name}` may be written, and overlaps `{other.name}`; pass a copy")

    def copy_back(self) -> None:
        for placed in (placed for placed in self._placed.values() if placed.is_written):
            if not self._shares_memory:
                placed.memory.read(bytes_of(placed.plain))
            if placed.plain is not placed.original:
                placed.original[...] = placed.plain


def _fields_of(value: Any) -> Mapping[str, Any] | None:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value if isinstance(value, Mapping) else None


def _leaves(fields: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """With paths such as `instance.m` in place of further structs, unless those are empty."""
    for name, value in fields.items():
        if inner := _fields_of(value):
            yield from ((f"{name}.{path}", leaf) for path, leaf in _leaves(inner))
        else:
            yield str(name).replace("/", "."), value


def _described(memory: _native.Memory, dtype: np.dtype[Any]) -> object:
    return memory, dtype.kind, dtype.itemsize
