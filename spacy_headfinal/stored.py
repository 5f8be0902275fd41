"""The container of every weights file: MessagePack with a named, versioned format."""

from typing import Any

import srsly


def pack(kind: str, version: int, content: dict[str, Any]) -> bytes:
    return srsly.msgpack_dumps({"format": f"headfinal-{kind}", "version": version, **content})


def unpack(data: bytes, kind: str, version: int, source: object = "the data") -> dict[str, Any]:
    """The content that `pack` stored, at this version or an earlier one.

    `source` names where it came from, for errors.
    """
    try:
        content = srsly.msgpack_loads(data)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{source}: damaged, or not a headfinal {kind} file") from error
    if not isinstance(content, dict) or content.get("format") != f"headfinal-{kind}":
        raise ValueError(f"{source}: not a headfinal {kind} file")
    if content.get("version") not in range(1, version + 1):
        raise ValueError(
            f"{source}: {kind} format {content.get('version')}, but this release reads up to "
            f"{version}; upgrade spacy_headfinal"
        )
    return content
