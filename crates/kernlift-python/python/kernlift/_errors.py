"""The exceptions."""


class Error(Exception):
    """An input, a tool or a device failed."""


class UsageError(Error, ValueError):
    """An option, an argument or the shape of a launch is wrong."""


class Refused(Error):
    """The code cannot run on a device. The text has each reason, with its call chain."""


class Fault(Error):
    """A kernel panicked, failed an assertion, aborted or threw. The device stays usable."""

    def __init__(self, text: str, item: int, message: str, file: str | None, line: int | None) -> None:
        super().__init__(text, item, message, file, line)
        self.item = item
        """The lowest item that failed."""
        self.message = message
        self.file = file
        self.line = line

    def __str__(self) -> str:
        return str(self.args[0])
