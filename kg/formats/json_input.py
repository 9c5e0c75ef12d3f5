"""Reading a JSON file, within limits."""

import json
import re
from typing import Any

from kg.errors import InputError
from kg.formats.files import File, open_bytes

MAX_DEPTH = 100


def _number(digits: str) -> int | str:
    """Python refuses to convert thousands of digits, which takes quadratic time."""
    return int(digits) if len(digits) < 100 else digits


def read_json(path: File) -> Any:
    too_deep = f"{path} nests more than {MAX_DEPTH} deep, which no ontology needs."
    with open_bytes(path) as stream:
        try:
            data = stream.read()
            text = data.decode(json.detect_encoding(data))
            document = json.loads(text, parse_int=_number)
            if re.search(r"\\u[dD][89a-fA-F]", text):
                json.dumps(document, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise InputError(f"{path} holds half of a Unicode surrogate pair. Mend it.") from error
        except RecursionError:
            raise InputError(too_deep) from None
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {error.lineno}: not sound JSON ({error.msg}). "
                "If it is cut off, download it again."
            ) from error
    level = [document]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if not isinstance(child, str)
        ]
    if level:
        raise InputError(too_deep)
    return document
