"""Cut the shipped taxonomy and GO's taxon constraints: `python -m benchmarks.cut_taxonomy`."""

import gzip
import json
import re
from collections import Counter

import kg
from benchmarks.cut_sample import FOLDER, stanzas
from benchmarks.harness import data
from kg.graph.ontology.taxon_constraints import stated_constraints
from kg.proteins.foreign_terms import phrases

CREDIT = (
    "Cut from the Gene Ontology Consortium's go_taxon_constraints (2024), gosubset_prok (2014), "
    "go-taxon-groupings and ncbitaxon_import (2026), CC BY 4.0. The last is from NCBI Taxonomy, in "
    "the public domain."
)
# A phrase is eukaryotic if this many terms have it, and the subset has under this share.
FEWEST_TERMS, RARE = 8, 0.05


def values(tag, stanza):
    return re.findall(rf"^{tag}: (\S+)", stanza, re.M)


def taxa():
    """Each taxon's parents, names and former ids, and the members of GO's groups of taxa."""
    found = {"parents": {}, "names": {}, "merged": {}, "members": {}}
    for taxon, stanza in stanzas("go/evidence/ncbitaxon_import_2026.obo.gz")[1].items():
        if name := re.search(r"^name: (.*)", stanza, re.M):
            # A name that is "in part" is that of a wider group.
            synonyms = re.findall(r'^synonym: "([^"\\]*)" \w+ (?!in_part)', stanza, re.M)
            found["names"][taxon] = [name[1], *synonyms]
            found["parents"][taxon] = values("is_a", stanza)
            found["merged"] |= dict.fromkeys(values("alt_id", stanza), taxon)
    for group, stanza in stanzas("go/evidence/go-taxon-groupings_2026.obo.gz")[1].items():
        if members := values("union_of", stanza):
            found["members"][group] = members
    return found


def constraints(merged):
    """Older releases have terms that were merged into a constrained one, and so share its rule."""
    graph = kg.KnowledgeGraph()
    graph.load(data("go/evidence/go_taxon_constraints_2024.owl.gz"), name="constraints")
    terms = stanzas("go/ontology/go-basic_2021-12-15.obo.gz")[1]
    return sorted(
        (name, never, merged.get(taxon, taxon))
        for term, never, taxon in stated_constraints(graph.view())
        for name in (term, *values("alt_id", terms.get(term, "")))
    )


def prokaryotic():
    """GO's subset for prokaryotes, which it has since retired, and the phrases that it avoids.

    Terms with a date of creation are mostly younger than the subset, which tells nothing of them.
    """
    subset, inside, everywhere = [], Counter(), Counter()
    for term, stanza in stanzas("go/ontology/go_2014-10-27.obo.gz")[1].items():
        is_member = "gosubset_prok" in values("subset", stanza)
        if values("is_obsolete", stanza) or (values("creation_date", stanza) and not is_member):
            continue
        used = phrases(re.search(r"^name: (.*)", stanza, re.M)[1])
        everywhere.update(used)
        if is_member:
            subset.append(term)
            inside.update(used)
    avoided = [p for p, n in everywhere.items() if n >= FEWEST_TERMS and inside[p] < RARE * n]
    return {"prokaryotic terms": subset, "eukaryotic phrases": sorted(avoided)}


if __name__ == "__main__":
    found = taxa()
    found |= {"constraints": constraints(found["merged"]), **prokaryotic()}
    content = json.dumps({"credit": CREDIT, **found})
    (FOLDER / "taxonomy.json.gz").write_bytes(gzip.compress(content.encode(), mtime=0))
