"""Ten times an input: the original and nine renamed copies, which differ as relatives do.

Each choice is a hash of what it is about, so two releases, or two ontologies of one field,
change alike and stay comparable. Copy 0 is the original.
"""

import gzip
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from zlib import crc32

RESPELT_WORDS = 0.5
LINKS_TO_OTHER_COPIES = 0.03
TERMS_MOVED_TO_A_SIBLING = 0.4
MUTATED_RESIDUES = 0.35

_WORD = re.compile(r"[A-Za-z]{3,}")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_ID = re.compile(r"\b[A-Za-z][\w-]*:[\w.-]+")
_LINKS = "is_a", "relationship", "intersection_of", "union_of", "disjoint_from"
_NAMING = "id", "alt_id", "replaced_by", "consider", "xref"

Stanza = list[tuple[str, str]]


def read(file: Path) -> str:
    content = file.read_bytes()
    return (gzip.decompress(content) if file.suffix == ".gz" else content).decode()


def chance(*about: object) -> float:
    # The multiplication spreads CRC's values, which are linear in the text.
    return crc32(repr(about).encode()) * 2654435761 % 2**32 / 2**32


def renamed(name: str, copy: int) -> str:
    """An id, accession or symbol in a copy."""
    prefix, colon, local = name.rpartition(":")
    if not copy:
        return name
    return f"{prefix}{colon}{copy}{local:0>7}" if local.isdecimal() else f"{name}X{copy}"


@cache
def _cipher(copy: int) -> dict[int, int]:
    draw, groups = random.Random(copy), ("aeiou", "bcdfghjklmnpqrtvwxz")  # Plurals keep their s.
    plain, secret = "".join(groups), "".join("".join(draw.sample(g, len(g))) for g in groups)
    return str.maketrans(plain + plain.upper(), secret + secret.upper())


@cache
def _respelt(word: str, copy: int) -> str:
    is_chosen = chance(word.lower().rstrip("s"), copy) < RESPELT_WORDS
    return word.translate(_cipher(copy)) if is_chosen and word != "obsolete" else word


def reworded(text: str, copy: int) -> str:
    """Half the words are the copy's own, and no text is the same in two copies."""
    if not copy or not text:
        return text
    changed = _WORD.sub(lambda word: _respelt(word[0], copy), text.replace("\\n", " "))
    return changed if changed != text else f"{text} {'variant'.translate(_cipher(copy))}"


class Ontology:
    """An OBO file, or one namespace of it, without its imports."""

    def __init__(self, file: Path, namespace: str | None = None) -> None:
        header, *stanzas = re.split(r"\n+(?=\[\w+\]\n)", read(file))
        self.header = re.sub(r"(?m)^import:.*\n?", "", header).strip()
        self.others = [stanza.strip() for stanza in stanzas if not stanza.startswith("[Term]")]
        self.terms: dict[str, Stanza] = {}
        left_out = set()
        for stanza in (stanza for stanza in stanzas if stanza.startswith("[Term]")):
            clauses = re.findall(r"(?m)^(\w+): (.*)$", stanza)
            if namespace and ("namespace", namespace) not in clauses:
                left_out.add(clauses[0][1])
            else:
                self.terms[clauses[0][1]] = clauses
        for clauses in self.terms.values():
            links = [(tag, value.partition(" ! ")[0]) for tag, value in clauses if tag in _LINKS]
            outward = {tag for tag, value in links if not left_out.isdisjoint(value.split())}
            clauses[:] = [clause for clause in clauses if clause[0] not in _LINKS]
            clauses += [link for link in links if link[0] not in outward]
        self.parents = {
            term: [value.split()[0] for tag, value in clauses if tag == "is_a"]
            for term, clauses in self.terms.items()
            if ("is_obsolete", "true") not in clauses
        }
        roots = {term for term, parents in self.parents.items() if not parents}
        self.top = {term for term, parents in self.parents.items() if roots.issuperset(parents)}

    def term(self, term: str, copy: int) -> str:
        """The roots and their children are shared, so a broad branch grows with the whole."""
        return term if term in self.top else renamed(term, copy)

    def lines(self, copies: int) -> Iterator[str]:
        yield self.header
        for copy in range(copies):
            for term, clauses in self.terms.items():
                if not copy or term not in self.top:
                    yield "\n[Term]"
                    for tag, value in clauses:
                        yield f"{tag}: {self._value(term, tag, value, copy) if copy else value}"
        yield from (f"\n{stanza}" for stanza in self.others)

    def _value(self, term: str, tag: str, value: str, copy: int) -> str:
        if tag in ("name", "comment"):
            return reworded(value, copy)
        if tag in ("def", "synonym"):
            return _QUOTED.sub(lambda text: f'"{reworded(text[1], copy)}"', value, count=1)
        if tag in _NAMING:
            return _ID.sub(lambda found: self.term(found[0], copy), value, count=1)
        if tag in _LINKS:
            if tag in _LINKS[:2] and chance(term, value, copy) < LINKS_TO_OTHER_COPIES:
                copy = int(chance(copy, term) * copy)
            words = value.split()
            return " ".join(self.term(w, copy) if w in self.terms else w for w in words)
        return value

    def siblings(self) -> dict[str, list[str]]:
        """For each term but the roots, the children of its first parent."""
        children = defaultdict(list)
        for term, parents in self.parents.items():
            if parents:
                children[parents[0]].append(term)
        return {term: family for family in children.values() for term in family}


def gaf_rows(file: Path) -> list[list[str]]:
    return [line.split("\t") for line in read(file).splitlines() if not line.startswith("!")]


def gaf_lines(rows: list[list[str]], copies: int, ontology: Ontology) -> Iterator[str]:
    """Each copy has genes, papers and partners of its own, and partly other terms."""
    siblings = ontology.siblings()
    yield "!gaf-version: 2.1"
    yield from map("\t".join, rows)
    for copy in range(1, copies):
        name = cache(lambda text, copy=copy: reworded(text, copy))
        own = cache(lambda text, copy=copy: _own_sources(text, copy))
        for database, gene, symbol, qualifier, term, papers, code, partners, *rest in rows:
            draw = chance(gene, term, copy) / TERMS_MOVED_TO_A_SIBLING
            if draw < 1 and (family := siblings.get(term)):
                term = family[int(draw * len(family))]
            names = database, renamed(gene, copy), renamed(symbol, copy)
            claim = qualifier, term, own(papers), code, own(partners)
            yield "\t".join([*names, *claim, rest[0], name(rest[1]), "", *rest[3:]])


def _own_sources(ids: str, copy: int) -> str:
    return re.sub(r"(?:PMID|UniProtKB):\w+", lambda found: renamed(found[0], copy), ids)


def fasta_records(file: Path) -> list[tuple[str, str]]:
    records = (record.partition("\n") for record in f"\n{read(file)}".split("\n>")[1:])
    return [(title, sequence.replace("\n", "")) for title, _, sequence in records]


def fasta_lines(records: Iterable[tuple[str, str]], copies: int) -> Iterator[str]:
    """The copies of a protein are homologs, at about 65 % identity with the original."""
    for title, sequence in records:
        yield f">{title}\n{sequence}"
        database, accession, rest = title.split("|", 2)
        entry, _, description = rest.partition(" ")
        description, marker, fields = description.partition(" OS=")
        for copy in range(1, copies):
            draw = random.Random(f"{accession} {copy}")
            residues = (
                draw.choice(sequence) if draw.random() < MUTATED_RESIDUES else residue
                for residue in sequence
            )
            ending = f"X{copy}" if " GN=" in fields else ""
            name = f"{database}|{renamed(accession, copy)}|{renamed(entry, copy)}"
            yield f">{name} {reworded(description, copy)}{marker}{fields}{ending}"
            yield "".join(residues)
