"""The gene resolver, on a real RNA-seq result."""

import csv
import io

from benchmarks.harness import KG, Figure, data, python, run, store_with
from kg.formats.files import open_text

INFO = "studies/Homo_sapiens.gene_info.gz"
READ = "import sys, pandas; pandas.read_csv(sys.argv[1], sep='\\t')"


def figures(scratch):
    store = store_with(scratch, human="go/annotations/goa_human_2019-01-14.gaf.gz")
    load, floor = run(*KG, "--store", store, "load", data(INFO)), python(READ, data(INFO))
    yield Figure(
        "Loading human gene_info",
        f"{load.cpu:.1f} CPU s, {load.cpu / floor.cpu:.1f} times the floor",
        "",
        "`kg load`, whole process; the floor is pandas reading the file",
    )
    with open_text(data(INFO)) as stream:
        rows = [line.split("\t") for line in stream]
    coding = {x.split(":")[-1] for r in rows if r[9] == "protein-coding" for x in r[5].split("|")}
    with open_text(data("studies/deseq2_results.csv.gz")) as stream:
        tested = {row[0]: row[-1] for row in list(csv.reader(stream))[1:]}
    (listing := scratch / "tested.txt").write_text("\n".join(tested))
    cost = run(*KG, "--store", store, "genes", listing)
    status = {
        r["name"]: r["status"] for r in csv.DictReader(io.StringIO(cost.output), delimiter="\t")
    }
    significant = [gene for gene, p in tested.items() if p != "NA" and float(p) < 0.05]
    found = [status[gene] == "found" for gene in significant if gene.split(".")[0] in coding]
    yield Figure(
        "Significant protein-coding genes that resolve",
        f"{sum(found):,} of {len(found):,} ({sum(found) / len(found):.1%})",
        "95%",
        "A DESeq2 result's Ensembl ids that gene_info calls protein-coding; GOA human of 2019",
    )
    yield Figure(
        f"Resolving {len(tested):,} Ensembl ids",
        f"{cost.cpu:.1f} CPU s",
        "",
        "`kg genes`, whole process, the first time after the load",
    )
