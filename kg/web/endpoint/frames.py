"""What the server and a worker say to each other: frames of one letter, a length and bytes."""

import struct

HEAD = struct.Struct("!cI")

# To the worker: a job as JSON, then its body.
JOB, BODY = b"J", b"B"
# From the worker. An answer is START, any number of DATA, and LAST; ERROR may come at any point.
START = b"S"  # JSON: the status and the headers.
DATA, LAST = b"D", b"L"
ERROR = b"E"  # JSON: the status and the message.
CLOCK = b"C"  # JSON: the seconds that the next step may take, or null for the job's own limit.


def frame(kind: bytes, payload: bytes | bytearray = b"") -> bytes:
    return HEAD.pack(kind, len(payload)) + payload
