"""Every failure is logged, and gives the user its cause."""

import logging

from segcore import InputError

NO_MEMORY = "The server has too little memory free for this. Try again, or use a smaller photo."
_log = logging.getLogger("seglab")


def reported(error: Exception, doing: str) -> str:
    """Log an error, and give the words for it. Bad input is no fault of the code, and needs no traceback."""
    if isinstance(error, InputError):
        _log.warning("%s: %r", doing, str(error))
        return str(error)
    _log.error(doing, exc_info=error)
    if isinstance(error, MemoryError):
        return NO_MEMORY
    if isinstance(error, OSError) and error.strerror:
        return f"The server could not read or write a file: {error.strerror}. Your work is kept."
    return f"The app itself has a fault here ({type(error).__name__}: {str(error)[:200]}). Your work is kept."
