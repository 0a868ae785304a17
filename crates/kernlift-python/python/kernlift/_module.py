"""Loaded code, and launching it."""

from collections.abc import Iterator, Mapping

from . import _native
from ._arguments import Arguments
from ._device import Device
from ._errors import Error, UsageError

Sizes = int | tuple[int, ...]


class Kernel:
    """An entry, ready to run."""

    def __init__(self, device: Device, native: _native.Kernel) -> None:
        self._native, self._params = native, native.params()
        self.device, self.name = device, native.name()

    def __call__(
        self,
        *args: object,
        items: int | None = None,
        grid: Sizes | None = None,
        block: Sizes | None = None,
        shared: int = 0,
    ) -> float:
        """Runs a map for `items`, a kernel on `grid` and `block`, or a loop. Returns its seconds on the device."""
        if len(args) != len(self._params):
            names = ", ".join(name or "_" for name, _ in self._params)
            raise UsageError(f"`{self.name}` takes {len(self._params)} arguments ({names}), but got {len(args)}")
        shape = _shape(items, grid, block, shared)
        arguments = Arguments(self.device)
        values = [
            arguments.convert(name or f"argument {number}", value, is_written)
            for number, ((name, is_written), value) in enumerate(zip(self._params, args, strict=True), 1)
        ]
        arguments.check_overlaps()
        try:
            return self._native.launch(values, shape)
        finally:
            # A launch that fails may have results too, and on `cpu` they are there already.
            arguments.copy_back()

    def __repr__(self) -> str:
        return f"<kernel {self.name} on {self.device.info.name}>"


class Module(Mapping[str, Kernel]):
    """Entries by name, which share their global variables."""

    def __init__(self, device: Device, native: _native.Module) -> None:
        self.device, self._native = device, native

    def __getitem__(self, name: str) -> Kernel:
        try:
            return Kernel(self.device, self._native.kernel(name))
        except Error as error:
            raise KeyError(str(error)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.names())

    def __len__(self) -> int:
        return len(self._native.names())


def _shape(
    items: int | None, grid: Sizes | None, block: Sizes | None, shared: int
) -> int | tuple[tuple[int, int, int], tuple[int, int, int], int] | None:
    if grid is None and block is None and not shared:
        return None if items is None else _whole("items", items, bits=64)
    if grid is None or block is None or items is not None:
        raise UsageError("a launch takes either `items`, or `grid` and `block`")
    return _sizes("grid", grid), _sizes("block", block), _whole("shared", shared)


def _sizes(name: str, sizes: Sizes) -> tuple[int, int, int]:
    given = sizes if isinstance(sizes, tuple | list) else (sizes,)
    if not 1 <= len(given) <= 3:
        raise UsageError(f"`{name}` takes one to three numbers, not {len(given)}")
    x, y, z = (_whole(name, size) for size in (*given, 1, 1)[:3])
    return x, y, z


def _whole(name: str, number: int, bits: int = 32) -> int:
    if not (hasattr(number, "__index__") and 0 <= number < 1 << bits):
        raise UsageError(f"`{name}` cannot be {number!r}")
    return int(number)
