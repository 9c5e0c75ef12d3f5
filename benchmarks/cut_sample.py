"""Cut the shipped sample from the full-size data: `python -m benchmarks.cut_sample`.

It keeps a few hundred human genes, most of them from a handful of processes so that there is
something to learn, with their unchanged annotations, their sequences and the terms they need.
For the tutorials it adds rat proteins without their names, and simulates an RNA-seq experiment.
"""

import math
import random
import re
import textwrap
from collections import defaultdict
from pathlib import Path

from scipy.stats import false_discovery_control

from benchmarks.harness import data
from kg.formats.files import open_text, write_text

FOLDER = Path(__file__).parent.parent / "ontologies"
# DNA repair, apoptosis, phospholipid and fatty acid metabolism, glycolysis, gene silencing by RNA.
THEMES = ["GO:0006281", "GO:0006915", "GO:0006644", "GO:0006631", "GO:0006096", "GO:0031047"]
NAMED = ["BRCA1", "BRCA2", "TP53", "CASP3", "BAX", "BCL2", "RAD51", "DICER1", "AGO2", "PTEN"]
# Lipid metabolism and binding, and two branches that the curation examples answer no to.
WHOLE_BRANCHES = ["GO:0006629", "GO:0008289", "GO:0006767", "GO:0016070"]
PER_THEME, SCATTERED, MAX_ROWS, MAX_RESIDUES, QUERIES = 60, 140, 80, 900, 5
# The simulated treatment: the mean log2 fold change of the genes that respond, by theme.
RESPONSES = {"GO:0006281": 1.8, "GO:0006915": 1.5, "GO:0006631": -1.6, "GO:0006096": -1.9}
RESPONDING, RESPONDING_BY_CHANCE = 0.7, 0.04
RAT_RELATIVES, RAT_OTHERS = 50, 10
CREDIT = "Sample cut from the Gene Ontology Consortium's release, CC BY 4.0; not for analysis."
NCBI_CREDIT = "Sample cut from NCBI Gene's Homo_sapiens.gene_info, which is in the public domain."


def stanzas(path):
    with open_text(data(path)) as stream:
        header, *rest = re.split(r"\n(?=\[)", stream.read())
    return header, {re.search(r"^id: (\S+)", stanza, re.M)[1]: stanza for stanza in rest}


def rows_by_gene(path):
    rows, header = defaultdict(list), []
    with open_text(data(path)) as stream:
        for line in stream:
            (header if line[0] == "!" else rows[line.split("\t")[1]]).append(line)
    return header, rows


def reach(starts, links):
    found, waiting = set(starts), list(starts)
    while waiting:
        fresh = set(links(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


def below(terms, roots):
    children = defaultdict(list)
    for term, stanza in terms.items():
        for parent in re.findall(r"^is_a: (\S+)", stanza, re.M):
            children[parent].append(term)
    return reach(roots, children.__getitem__)


def write_ontology(name, header, terms, used):
    link = r"^(?:is_a|relationship|intersection_of|disjoint_from|replaced_by):[^!]*?(GO:\d+)"
    starts = (used | below(terms, WHOLE_BRANCHES)) & terms.keys()
    starts |= {t for t, s in terms.items() if "is_obsolete" in s and re.search("name: .*lipid", s)}
    kept = reach(starts, lambda term: re.findall(link, terms.get(term, ""), re.M))
    with write_text(FOLDER / name) as stream:
        stream.write(f"{header.rstrip()}\nremark: {CREDIT}\n\n")
        stream.write("\n".join(s for t, s in terms.items() if t in kept or s.startswith("[Type")))


def simulated_results(info, changes):
    """A table as DESeq2 writes it, in which most genes of `changes` move by about that much."""
    chance, rows = random.Random(1), {}
    for line in info:
        if ensembl := re.search(r"ENSG\d+", line):
            change = changes.get(line.split("\t")[2], 0) * (chance.random() < RESPONDING)
            if not change and chance.random() < RESPONDING_BY_CHANCE:
                change = chance.choice([-1.2, 1.2])
            mean = chance.lognormvariate(6, 1.8)
            error = math.sqrt(0.04 + 6 / mean)
            seen = chance.gauss(change * chance.uniform(0.5, 1.5), error)
            p = math.erfc(abs(seen / error) / math.sqrt(2))
            rows[ensembl[0]] = [mean, seen, error, seen / error, p]
    # DESeq2 gives no adjusted p to genes with few reads.
    tested = [gene for gene, row in rows.items() if row[0] >= 10]
    adjusted = dict(zip(tested, false_discovery_control([rows[g][4] for g in tested]), strict=True))
    yield '"","baseMean","log2FoldChange","lfcSE","stat","pvalue","padj"\n'
    for gene, row in sorted(rows.items()):
        padj = f"{adjusted[gene]:.4g}" if gene in adjusted else "NA"
        yield f'"{gene}",{",".join(f"{value:.4g}" for value in row)},{padj}\n'


def unnamed_proteins(records, names):
    """Rat proteins as a gene finder would name them. Most have a human relative in `names`."""
    chance, related, others = random.Random(2), [], []
    for record in records:
        header, _, residues = record.partition("\n")
        name = header.split()[0].split("|")[2]
        if name.endswith("_RAT") and len(residues) <= MAX_RESIDUES:
            is_related = name.replace("_RAT", "_HUMAN") in names
            (related if is_related else others).append("".join(residues.split()))
    chosen = chance.sample(related, RAT_RELATIVES) + chance.sample(others, RAT_OTHERS)
    chance.shuffle(chosen)
    return [f">g{n}.t1\n{textwrap.fill(residues, 60)}\n" for n, residues in enumerate(chosen, 1)]


def main():
    header, terms = stanzas("go/ontology/go_2019-01-27.obo.gz")
    gaf_header, rows = rows_by_gene("go/annotations/goa_human_2019-01-14.gaf.gz")
    with open_text(data("go/proteins/reference.fasta.gz")) as stream:
        records = {r.split("|")[1]: f">{r}\n" for r in stream.read()[1:].rstrip().split("\n>")}

    def column(gene, place, source=rows):
        return {row.split("\t")[place] for row in source.get(gene, ())}

    def length(gene):
        return len(records[gene].partition("\n")[2])

    chance = random.Random(0)
    usable = [g for g in rows if g in records and len(rows[g]) <= MAX_ROWS]
    usable = [gene for gene in usable if length(gene) <= MAX_RESIDUES]
    themed = []
    for theme in THEMES:
        branch = below(terms, [theme])
        members = [gene for gene in usable if column(gene, 4) & branch]
        themed.append(chance.sample(members, min(PER_THEME, len(members))))
    genes = {gene for gene in rows if column(gene, 2) & set(NAMED)}
    genes = sorted(genes.union(*themed, chance.sample(usable, SCATTERED)))

    old = stanzas("go/ontology/go_2014-10-27.obo.gz")
    old_rows = rows_by_gene("go/annotations/goa_human_2014-09-29.gaf.gz")
    for year, ontology, (head, source) in (
        ("", (header, terms), (gaf_header, rows)),
        ("-2014", old, old_rows),
    ):
        used = set().union(*(column(gene, 4, source) for gene in genes))
        write_ontology(f"sample-go{year}.obo.gz", *ontology, used)
        with write_text(FOLDER / f"sample-human{year}.gaf.gz") as stream:
            stream.writelines([*head, f"!{CREDIT}\n", *(r for g in genes for r in source[g])])

    names = {records[gene].split()[0].split("|")[2] for gene in genes if gene in records}
    mouse = [
        r
        for r in records.values()
        if r.split()[0].split("|")[2].replace("_MOUSE", "_HUMAN") in names
    ]
    symbols = set().union(*(column(gene, 2) for gene in genes))
    with open_text(data("studies/Homo_sapiens.gene_info.gz")) as stream:
        info = [line for line in stream if line[0] == "#" or line.split("\t")[2] in symbols]
    changes = {}
    for theme, change in RESPONSES.items():
        branch = below(terms, [theme])
        changes |= {min(column(gene, 2)): change for gene in genes if column(gene, 4) & branch}
    files = {
        "sample-deseq2.csv": simulated_results(info[1:], changes),
        "sample-proteome.fasta": unnamed_proteins(records.values(), names),
        "sample-human.gene_info.gz": [info[0], f"#{NCBI_CREDIT}\n", *info[1:]],
        "sample-reference.fasta.gz": [records[gene] for gene in genes if gene in records],
        "sample-queries.fasta": chance.sample([r for r in mouse if "_MOUSE" in r], QUERIES),
        "sample-genes.txt": sorted(f"{min(column(gene, 2))}\n" for gene in themed[0][:30]),
    }
    for name, lines in files.items():
        with write_text(FOLDER / name) as stream:
            stream.writelines(lines)


if __name__ == "__main__":
    main()
