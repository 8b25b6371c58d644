"""Results as JSON, the same from the command line and the API."""

from typing import Any

import msgspec

_ENCODER = msgspec.json.Encoder(enc_hook=str)


def to_json(result: Any) -> bytes:
    return _ENCODER.encode(result)
