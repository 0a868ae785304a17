"""Options are the command line's, and its own parser reads them."""

import os
from collections.abc import Iterable, Mapping
from typing import TypedDict

from . import _native
from ._errors import UsageError

Path = str | os.PathLike[str]
Names = str | Iterable[str]


class Options(TypedDict, total=False):
    """Each is the flag of that name. One that may be repeated also takes a list."""

    map: Names
    kernel: Names
    loop: Names
    include_dir: Path | Iterable[Path]
    define: Names
    std: Names
    features: Names
    math: Names
    fast_math: Names
    vector_width: int
    heap: int | str
    stub: Names
    wrap_kernels: bool


_JOINED_BY_COMMAS = ("math", "fast_math")


def words(command: str, inputs: Iterable[Path], options: Mapping[str, object]) -> list[str]:
    """The command line after `command`."""
    known, line = _native.flags(command), []
    for name, given in options.items():
        flag = name.replace("_", "-")
        if flag not in known:
            raise UsageError(f"`{name}` is not an option; the options are {', '.join(known).replace('-', '_')}")
        if isinstance(given, bool) or given is None:
            line += [f"--{flag}"] if given else []
            continue
        several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        values = [os.fspath(value) if isinstance(value, os.PathLike) else str(value) for value in several]
        if values and name in _JOINED_BY_COMMAS:
            values = [",".join(values)]
        line += [f"--{flag}={value}" for value in values]
    return [*line, "--", *(os.fspath(path) for path in inputs)]
