"""Changes to a file that keep enough of its shape to reach deep into a parser."""

import re

TOKEN = re.compile(rb'"[^"\n]{0,80}"|[\w:./#-]+|.', re.DOTALL)
AWKWARD = [
    *b'null true [] {} [[]] [{}] "" 0 -1 1e999 nan \\ \\u \\ud800 " \' : _: < > % %zz # ! | , ; ( )'.split(),
    *(text.encode() for text in ("²", "é", "İ", "\u2028", "\x85", "\ufeff", "\uffff", "😀")),
    *(b"", b" ", b"\t", b"\n", b"\r", b"\0", b"\x0b", b"\xff", b"9" * 5000, b"2019-13-45"),
]  # fmt: skip


def mutated(data, random, words):
    """With a token replaced or put in, or a line dropped, repeated or moved."""
    if random.random() < 0.25:
        parts = data.splitlines(keepends=True) or [b""]
        choices = [b"", *parts]
    else:
        parts = TOKEN.findall(data) or [b""]
        choices = random.choice([AWKWARD, words, parts])
    place = random.randrange(len(parts))
    parts[place : place + (random.random() < 0.7)] = [random.choice(choices)]
    return b"".join(parts)


def pumped(data, random, size=100_000):
    """With a few tokens repeated many times, which shows backtracking and deep recursion."""
    parts = TOKEN.findall(data) or [b" "]
    place = random.randrange(len(parts))
    run = b"".join(parts[place : place + random.choice([1, 1, 2, 3])])
    parts.insert(place, run * (size // len(run)))
    return b"".join(parts)
