"""Runs ordinary Rust, C, C++ and Nim functions on GPUs and SIMD CPUs."""

import json
from typing import Any, Unpack

from . import _native
from ._device import Array, Device, DeviceInfo, devices
from ._errors import Error, Fault, Refused, UsageError
from ._module import Kernel, Module
from ._options import Names, Options, Path, words

__all__ = [
    "Array",
    "Device",
    "DeviceInfo",
    "Error",
    "Fault",
    "Kernel",
    "Module",
    "Options",
    "Refused",
    "UsageError",
    "build",
    "check",
    "compile",
    "devices",
    "explain",
    "explain_data",
]


def compile(*inputs: Path, device: Device | str | None = None, **options: Unpack[Options]) -> Module:
    """Compiles sources for a device and loads them there. It also loads one `.klb` or `.ptx` file."""
    device = device if isinstance(device, Device) else Device(device)
    return Module(device, device._native.compile(words("compile", inputs, options)))


def build(*inputs: Path, output: Path, target: Names = (), **options: Unpack[Options]) -> None:
    """Writes code to a file, whose extension picks the form."""
    _run("build", inputs, output=output, target=target, **options)


def check(*inputs: Path, target: Names = (), **options: Unpack[Options]) -> None:
    """Raises `Refused` with all that keeps the entries from running on a device."""
    _run("check", inputs, target=target, **options)


def explain(*inputs: Path, target: Names = (), all: bool = False, **options: Unpack[Options]) -> str:
    """What the entries reach and what becomes of it, refusals included, as text."""
    return _run("explain", inputs, target=target, all=all, **options)


def explain_data(*inputs: Path, target: Names = (), **options: Unpack[Options]) -> dict[str, Any]:
    """The same as the object of `kernlift explain --format json`."""
    data: dict[str, Any] = json.loads(_run("explain", inputs, target=target, format="json", **options))
    return data


def _run(command: str, inputs: tuple[Path, ...], **options: object) -> str:
    return _native.command([command, *words(command, inputs, options)])
