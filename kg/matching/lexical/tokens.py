"""Names as words. The rules are those of English and of scientific Latin, not of any domain."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice

from rapidfuzz.distance import DamerauLevenshtein

Words = tuple[str, ...]

_CAMEL = re.compile(
    r"(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Za-z])(?=[A-Z][a-z]{2})|(?<=[a-z])(?=[A-Z][a-z])"
)
_POSSESSIVE = re.compile(r"['\u2019`]s\b")
_TOKEN = re.compile(r"\d+(?:st|nd|rd|th)\b|\d+|[^\W\d_]+|\+|(?<=\w)-(?![\w-])")
_QUALIFIER = re.compile(r" (?:of|for|in|to|with|from|by) |[,(]", re.IGNORECASE)
# The "a" of "hepatitis A" or "type A cell" names a variant; that of "has a part" does not.
_VARIANT_A = re.compile(r"(?<=.)(?<![a-z])A(?![a-z])|\da|[ _]a$|type a")
_VARIANT_S = re.compile(r"(?<![A-Za-z'])S(?![A-Za-z])")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_GRAMMAR = {"that", "which", "with", "from", "into", "this", "have", "such", "other", "also"}
AUXILIARIES = {"has", "have", "is", "was", "are", "been"}
_ARTICLES = {"a", "an"}
_FILLERS = {"of", "the", "and", "or", "to", "in", "for", "s", "nos"}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_NUMBERS = {
    word: str(number)
    for series in (_ORDINALS, _ROMAN)
    for number, word in enumerate(series.split(), 1)
}
_IRREGULAR = {
    "children": "child", "feet": "foot", "teeth": "tooth", "mice": "mouse", "men": "man",
    "women": "woman", "people": "person", "series": "series", "species": "species",
    "has": "has", "was": "was", "lens": "lens", "pancreas": "pancreas", "viruses": "virus",
    "sinuses": "sinus", "statuses": "status", "analyses": "analysis", "indices": "index",
    "matrices": "matrix", "vertices": "vertex", "nuclei": "nucleus", "loci": "locus",
}  # fmt: skip
# English has several words for each direction of a change.
_DIRECTIONS = {
    **dict.fromkeys(["reduced", "diminished", "lowered", "lessened"], "decreased"),
    **dict.fromkeys(["elevated", "heightened"], "increased"),
}
_PLURALS = [
    (re.compile(ending), singular)
    for ending, singular in [
        (r"(?<=..)ies$", "y"),
        (r"(?<=ss|sh|ch)es$|(?<=x)es$", ""),
        (r"(?<=..[^sui])s$", ""),
        (r"(?<=...)ae$", "a"),
    ]
]
_BRITISH = [
    (re.compile(british), american)
    for british, american in [
        (r"[ao]e(?=..)", "e"),
        (r"(?<=...)our", "or"),
        (r"(?<=...)is(?=e$|ed$|er$|ing$|ation)", "iz"),
        (r"(?<=.[tb])re$", "er"),
        (r"(?<=..)mme$", "m"),
        (r"^grey", "gray"),
        (r"sulph", "sulf"),
    ]
]
_ENDING = re.compile(
    r"(?:a?tion|sion|ment|ical|atic|eous|ious|ous|ary|ory|ial|eal|ian|ine|ing|ive|ium|eum"
    r"|ate|ant|ent|ic|al|ar|ed|um|us|is|on|ia|ea|a|e|i|o|x|y)$"
)
SHORTEST_ROOT = 4
# "seq" for "sequence", as in the names of columns.
CLIPPED = 0.6


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending, replacement in _PLURALS:
        result, changed = ending.subn(replacement, word)
        if changed:
            return result
    return word


def split(name: str) -> list[str]:
    """The lower-case tokens of a phrase or of an identifier such as `hasTargetGene`."""
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", name)
        name = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if " " not in name:
        name = _CAMEL.sub(" ", name)
    return _TOKEN.findall(_POSSESSIVE.sub("", name.lower().replace("_", " ")))


@lru_cache(1 << 17)
def _standard(token: str) -> str:
    if token[0].isdigit():
        return token.rstrip("stndrh")
    token = _NUMBERS.get(token) or _DIRECTIONS.get(token) or singular(token)
    for british, american in _BRITISH:
        token = british.sub(american, token)
    return token


def words(name: str) -> Words:
    """The words that carry a name's meaning: singular, in one spelling, with numbers as digits."""
    tokens = split(name)
    kept = [token for token in tokens if token not in _FILLERS]
    if not _ARTICLES.isdisjoint(kept) and not _VARIANT_A.search(name):
        kept = [token for token in kept if token not in _ARTICLES]
    if len(tokens) > 1 and "S" in name and _VARIANT_S.search(name):
        kept.append("s")
    return tuple(map(_standard, kept or tokens))


@lru_cache(1 << 16)
def head(name: str) -> str:
    """The word that says what kind of thing a name means: "lobe" in "left lobe of the lung"."""
    found = words(_QUALIFIER.split(name.replace("_", " "))[0])
    return next((word for word in reversed(found) if not is_marker(word)), "")


def is_abbreviation(name: str) -> bool:
    """Whether a name is a short code such as ALS, CVPT2 or PCa, which many things may share."""
    letters = list(islice(filter(str.isalpha, name), 7))
    count = len(letters)
    return count <= 2 or (count <= 6 and 2 * sum(map(str.isupper, letters)) > count)


def are_inverse(*labels: str) -> bool:
    """Whether two relations have the same words but point opposite ways.

    "has part" is the inverse of "part of", and "regulated by" is that of "regulates".
    """
    (one, ours), (other, theirs) = map(_relation, labels)
    return ours == theirs and {one, other} in ({"has", "of"}, {"by", "of"}, {"by", ""})


def _relation(label: str) -> tuple[str, set[str]]:
    """The word that gives a relation its direction, if any, and the roots of the rest."""
    tokens = split(label) or [""]
    pointer = tokens[-1] if tokens[-1] in ("of", "by") else "has" * (tokens[0] in ("has", "have"))
    return pointer, {root(word) for word in words(label) if word not in (*AUXILIARIES, "by")}


def is_marker(word: str) -> bool:
    """Whether a word only tells the members of a series apart, as in "type 2" and "zone B"."""
    return len(word) == 1 or word.isdigit()


@lru_cache(1 << 17)
def root(word: str) -> str:
    """A word without its ending, so that "thalamus" meets "thalamic"."""
    for start in range(SHORTEST_ROOT, len(word)):
        if _ENDING.match(word, start):
            return word[:start]
    return word


def likeness(first: str, second: str) -> float:
    """How likely it is, from their letters alone, that two different words mean the same."""
    if first[:2] != second[:2]:
        return 0.0
    first, second = sorted([first, second], key=len)
    clipped = CLIPPED if len(first) > 2 and second.startswith(first) and first.isalpha() else 0.0
    if len(first) < SHORTEST_ROOT:
        return clipped
    one, other = root(first), root(second)
    if one == other:
        return 0.9
    if first[:-1] == second[:-1] and {first[-1], second[-1]} <= set("aei"):
        return 0.7
    if min(len(first), len(second)) > 5 and DamerauLevenshtein.distance(first, second) == 1:
        return 0.85
    shared = 0
    while shared < min(len(one), len(other)) and one[shared] == other[shared]:
        shared += 1
    return 0.7 if shared > SHORTEST_ROOT and max(len(one), len(other)) - shared <= 2 else clipped


def definition_roots(text: str) -> set[str]:
    """The roots of the longer words of running text."""
    return set(map(_plain_root, _LONG_WORD.findall(text.lower()))) - _GRAMMAR


@lru_cache(1 << 17)
def _plain_root(token: str) -> str:
    return root(_standard(token))
