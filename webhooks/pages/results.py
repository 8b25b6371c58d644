"""The pages that answered a form, kept at an address so that Back asks the server, which checks the sign-in.

They may quote a pasted log, so they are encrypted with the session's cookie, which only the browser keeps.
"""

import time
import zlib
from base64 import urlsafe_b64encode
from hashlib import sha256

from cryptography.fernet import Fernet
from msgspec import Struct

from index.store.store import KEPT_PAGES, Store

HOURS_KEPT, MOST_KEPT = 12, 30


class _Sealed(Struct, frozen=True):
    status: int
    html: str


class Results:
    """One session's. A page's name is the time at which it was made."""

    def __init__(self, store: Store, cookie: str) -> None:
        secret = sha256(cookie.encode(errors="replace")).digest()
        self._kept = store.facts(KEPT_PAGES, _Sealed)
        self._cipher = Fernet(urlsafe_b64encode(secret))
        self._owner = f"{sha256(secret).hexdigest()}/"

    def keep(self, html: bytes, status: int) -> int:
        self.forget(spared=MOST_KEPT - 1)
        name = time.time_ns()
        self._kept.put(f"{self._owner}{name}", _Sealed(status, self._cipher.encrypt(zlib.compress(html, 1)).decode()))
        return name

    def find(self, name: int) -> tuple[bytes, int] | None:
        sealed = None if _is_old(name) else self._kept.get(f"{self._owner}{name}")
        return (zlib.decompress(self._cipher.decrypt(sealed.html)), sealed.status) if sealed else None

    def forget(self, spared: int = 0) -> None:
        """All but the newest `spared`, and everyone's old ones."""
        keys = self._kept.keys()
        own = sorted((key for key in keys if key.startswith(self._owner)), reverse=True)
        for key in {*own[spared:], *(key for key in keys if _is_old(int(key.partition("/")[2])))}:
            self._kept.remove(key)


def _is_old(name: int) -> bool:
    return time.time_ns() - name > HOURS_KEPT * 3600 * 10**9
