"""Any failure as a sentence with the next step, and an exit status."""

import errno

from index.errors import BadInputError, NotFoundError, SeenitError

_STATUSES = {BadInputError: 2, NotFoundError: 3}
_FULL = "The disk is full. Free some space and run the command again; what was stored is safe."
_DAMAGED = "seenit.db in SEENIT_HOME is damaged. Move it away, then import an export of it or run `seenit sync`."
_UNWRITABLE = "Check its permissions. To keep the store in another folder, set SEENIT_HOME."
_SQLITE = {
    "SQLITE_FULL": _FULL,
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_CANTOPEN": f"Cannot open seenit.db in SEENIT_HOME. {_UNWRITABLE}",
    "SQLITE_READONLY": f"Cannot write seenit.db in SEENIT_HOME. {_UNWRITABLE}",
    "SQLITE_BUSY": "Another program has locked the store for 30 seconds. Run the command again when it is done.",
    "SQLITE_IOERR": "Cannot read or write the store. Check that the disk of SEENIT_HOME is not full or failing.",
}


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 1)


def explain(error: Exception) -> str:
    if isinstance(error, SeenitError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. What was stored is safe."
    # The word index reports the system's errors as text.
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or f"os error {errno.ENOSPC})" in str(error):
        return _FULL
    if getattr(error, "errno", None) == errno.EFBIG:
        return "A file is as full as the system allows. Raise `ulimit -f` and run the command again."
    if isinstance(error, OSError):
        where = f" {error.filename}" if error.filename else " a file"
        return f"Cannot use{where}: {error.strerror or error}. {_UNWRITABLE}"
    return _database_problem(error) or (
        f"This is a fault in seenit ({type(error).__name__}: {_first_line(error)}). "
        "Run it again with SEENIT_DEBUG=1, and report what that prints."
    )


def _database_problem(error: Exception) -> str | None:
    if not isinstance(original := getattr(error, "orig", None), Exception):  # the driver's, inside SQLAlchemy's
        return None
    cause = _first_line(original)  # the error's own text quotes the statement, and with it people's reports
    if code := getattr(original, "sqlite_errorname", ""):
        return _SQLITE.get("_".join(code.split("_")[:2]), f"The store cannot be used ({cause}). Run `seenit doctor`.")
    return f"The database failed: {cause}. Check SEENIT_DATABASE_URL, and that the server is running."


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300].rstrip(".")
