"""Links, search, reading a term or a gene, the query page and the enrichment."""

import gzip
import re
from collections import deque
from html import unescape
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest

import kg
from kg.web.pages.annotated import annotated, matrix_of
from kg.web.pages.messages import as_text
from kg.web.pages.uploads import MOST_UNPACKED, PASTED, Upload
from tests import servers
from tests.web.conftest import HOSTILE, OTHER, TOY, toy_graph

NEWER = (
    TOY.replace("2020-01-01", "2021-01-01").replace("GO:0000009", "GO:0000019")
    + """
[Term]
id: GO:0000010
name: fat handling
namespace: biological_process
def: "As in PMID:0000007, with CHEBI:0018059 and QQ:0000001, by BFO:0000051." []
is_a: GO:0008150
relationship: has_part GO:0000002
xref: Reactome:R-HSA-1
xref: QQ:0000002

[Term]
id: GO:0000011
name: fat's whole
namespace: biological_process
intersection_of: GO:0008150
intersection_of: has_part GO:0000001

[Term]
id: GO:0000012
name: transport
namespace: biological_process
is_a: GO:0008150

[Typedef]
id: has_part
name: has part
xref: BFO:0000051
"""
)
FATS = [f"FAT{number}" for number in range(1, 9)]
GENES = [
    *((f"P1000{n}", symbol, (2, 3, 5)[: 2 + n % 2], "", "") for n, symbol in enumerate(FATS)),
    *((f"P200{n:02}", f"ION{n}", (6,), "", "") for n in range(24)),
    ("P04637", "TP53", (3, 6, 99), "Cellular tumor antigen", "P53|LFS1"),
    ("P01308", "INS", (9,), "Insulin", ""),
    ("P06213", "INSR", (6,), "Insulin receptor", ""),
    ("P30001", "TWIN", (6,), "First of two", ""),
    ("P30002", "TWIN", (2, 6), HOSTILE, ""),
]
GAF = "!gaf-version: 2.1\n" + "".join(
    f"UniProtKB\t{gene}\t{symbol}\t\tGO:{term:07}\t{reference}\t{code}\t{partners}\tP\t{name}\t"
    f"{synonyms}\tprotein\ttaxon:9606\t20200101\tUniProt\t\t\n"
    for gene, symbol, terms, name, synonyms in GENES
    for term in terms
    for reference, code, partners in [
        ("PMID:1", "IDA", ""),
        *[("GO_REF:0000002", "IEA", "InterPro:IPR000001|UniProtKB:P01308")] * (symbol == "TP53"),
    ]
)
RESULTS = "gene,log2FoldChange,pvalue,padj\n" + "".join(
    f"{symbol},2.5,1e-9,1e-8\n" if symbol in FATS else f"{symbol},-0.1,0.8,0.9\n"
    for _, symbol, *_ in GENES
)
OUTSIDE = {
    "https://pubmed.ncbi.nlm.nih.gov/1/",
    "https://geneontology.org/GO_REF/0000002",
    "https://www.ebi.ac.uk/interpro/entry/InterPro/IPR000001/",
    "https://reactome.org/content/detail/R-HSA-1",
    "http://purl.obolibrary.org/obo/CHEBI_0018059",
}


@pytest.fixture(scope="module")
def site(serving, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browsing")
    with serving(furnished(folder, folder / "store"), "--workers", "1") as server:
        yield server


def furnished(folder, location):
    """Two releases, two organisms, another ontology, and each kind of result."""
    graph = kg.KnowledgeGraph(location)

    def load(file, text):
        (folder / file).write_text(text)
        graph.load(folder / file, name=file.partition(".")[0])

    load("old.obo", TOY)
    load("human.gaf", GAF)
    graph.save(kg.predict(graph, ["FAT1", "FAT3"], method="itss", min_score=0.01), "calls")
    kg.Topic.create(graph, "lipid", keywords=["lipid"]).label(yes=["GO:0000003"])
    load("zz.obo", OTHER)
    graph.save(kg.align(graph, "old", "zz"), "pairs")
    load("go.obo", NEWER)
    mouse = "".join(GAF.splitlines(True)[:3]).replace("P1", "Q1").replace("FAT", "Fat")
    load("mouse.gaf", mouse.replace(":9606", ":10090"))
    return graph.location


def get(site, path):
    """The server itself waits a moment for work that is not done."""
    while (response := site.http.get(path, headers={"accept": "text/html"})).status_code == 202:
        pass
    return response


def words(site, path):
    text = re.sub(r"</?(a|i|b|span|code)\b[^>]*>", "", get(site, path).text.split("<main")[-1])
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", text)).split())


def links(html):
    found = re.findall(r'\b(?:href|src|data-load|data-reload)="([^"]*)"', html)
    return [unescape(link) for link in found]


def upload(site, content, name=""):
    return site.http.post("/enrichment/upload", params={"name": name}, content=content)


def test_every_link_leads_somewhere(site):
    enrichment = f"/enrichment?genes={upload(site, ' '.join(FATS)).text}"
    starts = ["/", "/search?q=ins&all=1", "/term/GO:0000010", enrichment]
    waiting, seen, outside = deque((start, "") for start in starts), set(), set()
    broken = []
    while waiting:
        address, source = waiting.popleft()
        parts = urlsplit(address)
        if parts.netloc:  # Never followed.
            outside.add(address)
            continue
        # Each page is read once, and each set of parameters once for each kind of page.
        kind = parts.path.split("/")[1], *sorted(parse_qs(parts.query))
        is_alike = re.search(r"/(similar|predicted)/|:P200(?!00)|method=default", address)
        if kind in seen and (parts.path in seen or is_alike):
            continue
        seen |= {kind, parts.path}
        response = get(site, address)
        if response.status_code != 200:
            broken.append(f"{address}, from {source}: {words(site, address)}")
        elif "html" in response.headers["content-type"]:
            assert "<img src=x" not in response.text
            assert "`" not in re.sub(
                r"<textarea.*</textarea>|<option.*</option>", "", response.text, flags=re.S
            )
            waiting += ((urljoin(address, link), address) for link in links(response.text))
    assert not broken, "\n".join(broken)
    assert outside >= OUTSIDE
    assert {"/term/BFO:0000051", "/term/GO:0000009", "/gene/UniProtKB:Q10000"} <= seen
    assert {"/explained/GO:0000010", "/predictions/calls", "/validation/pairs"} <= seen


def test_a_remote_store_has_the_same_pages(site, serving, tmp_path):
    if not servers.program("oxigraph"):
        pytest.skip("oxigraph is not installed")
    paths = (
        "term/GO:0000010 term/GO:0000011 term/GO:0000099 term/GO:0000009?ontology=old gene/TP53 "
        "gene/Fat1 search?q=insulin search?q=lipid search?q=TWIN mappings/pairs predictions/calls"
    )
    with (
        servers.Server("oxigraph", tmp_path / "remote") as remote,
        serving(furnished(tmp_path, remote.url), "--workers", "1") as other,
    ):
        for path in paths.split():
            assert words(other, f"/{path}") == words(site, f"/{path}"), path


def test_annotations_go_with_their_own_ontology_beside_a_larger_one(tmp_path):
    graph = toy_graph(tmp_path)
    terms = ["GO:0000002", *(f"BIG:{number}" for number in range(99))]
    text = "".join(f"\n[Term]\nid: {term}\nname: {term}\n" for term in terms)
    (file := tmp_path / "big.obo").write_text("ontology: big\n" + text)
    graph.load(file)
    view = graph.view()
    assert annotated(view, view.annotations()).ontology.dataset.name == "go"
    assert kg.Topic.create(graph, "fats", keywords=["lipid"]).next(1).term[0].startswith("GO:")


def test_a_page_tells_of_outdated_annotations_although_a_job_has_warned(tmp_path):
    graph = toy_graph(tmp_path)
    (file := tmp_path / "outdated.gaf").write_text(GAF)
    graph.load(file, name="outdated")
    annotations, ontology = graph.view().annotations("outdated"), graph.view().ontology()
    annotations.matrix(ontology.hierarchy())
    notes = matrix_of(annotations, ontology).outdated
    assert "as in GO:0000099 to GO:0000001" in " ".join(notes)


def test_names_are_links_and_keep_the_chosen_datasets(site):
    reasons = get(site, "/predictions/calls").text
    assert re.search(r'have it \(<a href="/gene/UniProtKB:P1000\d[^>]*>FAT\d</a>', reasons)
    chosen = links(get(site, "/term/GO:0000002?ontology=old&annotations=mouse").text)
    onward = [link for link in chosen if link.startswith(("/term/", "/gene/"))]
    assert onward and all("ontology=old" in link and "annotations=mouse" in link for link in onward)
    report = get(site, "/validation/go?rule=duplicate_label").text
    assert 'same label: <a class="id" href="/term/GO:0000012?ontology=go"' in report


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/term/GO:0000099", "GO:0000099 was merged into this term, GO:0000001."),
        ("/term/GO:0000009", "The current release has no GO:0000009, so it is shown from old"),
        ("/term/GO:0000010", "has part fatty acid metabolism IRI"),
        ("/term/GO:0000010", "fat's whole inferred"),
        ("/term/GO:0000002", "No term is a kind of it. Terms that point to it … has part this fat"),
        ("/term/GO:0000002", "remapped merged or obsolete terms (1), as in GO:0000099"),
        ("/term/GO:0000011", "'biological process' and ('has part' some 'lipid metabolism')"),
        ("/explained/GO:0000010", "'fatty acid metabolism' SubClassOf 'lipid metabolism'"),
        ("/term/GO:0000404", "has no term GO:0000404. Search for it by name."),
        ("/gene/TP53", "IDA PMID:1 IEA GO_REF:0000002 with/from InterPro:IPR000001, INS"),
        ("/gene/TP53", "Evidence codes IDA A direct assay IEA Assigned by a program"),
        ("/gene/LFS1", "“LFS1” was read as this gene's synonym."),
        ("/gene/TWIN", "The symbol also names UniProtKB:P30001 (First of two"),
        ("/gene/INS?annotations=mouse", "mouse has no gene INS, so it is shown from other"),
        ("/search?q=twin", "UniProtKB:P30001 gene First of two · taxon 9606 · 1 term in human"),
        ("/search?q=insulin&all=1", "INSR UniProtKB:P06213 gene Insulin receptor"),
    ],
)
def test_pages_say(site, path, expected):
    assert expected in words(site, path)


def test_an_axiom_links_each_of_its_names(site):
    explained = get(site, "/explained/GO:0000010").text.partition("<ol")[2]
    named = {urlsplit(link).path.removeprefix("/term/") for link in links(explained)}
    assert named == {"BFO:0000051", "GO:0008150", *(f"GO:{n:07}" for n in (1, 2, 10, 11))}


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("p53", "/gene/UniProtKB:P04637"),
        ("insulin", "/gene/UniProtKB:P01308"),
        ("P01308", "/gene/UniProtKB:P01308"),
        ("Ion Transport", "/term/GO:0000006"),
        ("go:0000099", "/term/GO:0000099"),
    ],
)
def test_search_goes_straight_to_an_exact_hit(site, text, page):
    assert urlsplit(get(site, f"/search?q={text}").headers["location"]).path == page


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("It exists. Choose another name, or overwrite it with --replace.", "It exists. Choose another name."),
        ("It changed. Carry it over with `kg curate migrate t`.", "It changed. Carry it over on the page of the topic t."),
        ("Too few (--min-size). Raise --cutoff, or use --ranked.", "Too few. Raise “Cutoff”."),
        ("No term a--b. Add it with `kg load FILE --name N`.", "No term a--b. Add it with “kg load FILE --name N”."),
    ],
)  # fmt: skip
def test_advice_is_in_the_terms_of_the_page(message, shown):
    assert as_text(message, {"--cutoff": "Cutoff"}) == shown


def test_a_download_has_the_labels_that_the_table_shows(site):
    query = "SELECT * { ?gene ol:symbol 'INSR' ; ol:annotatedWith ?term } ORDER BY ?term"
    table = site.http.post("/query/run", json={"query": query, "download": "tsv"}).text
    assert table.splitlines() == [
        "gene\tgene_symbol\tterm\tterm_label",
        "UniProtKB:P06213\tINSR\tGO:0000006\tion transport",
    ]


@pytest.mark.parametrize(
    "pasted", ["\r\n".join(FATS), "FAT1, FAT2 FAT3\nFAT4;FAT5,FAT6\nFAT7 FAT8"]
)
def test_a_pasted_list_gives_what_python_does(site, tmp_path, pasted):
    address = f"/enrichment?genes={upload(site, pasted).text}&annotations=human"
    table = kg.enrich(site.graph, FATS, ontology="go", annotations="human")
    rows = [line.split("\t") for line in get(site, f"{address}&download=tsv").text.splitlines()]
    assert [row[0] for row in rows[1:]] == list(table.term) != []
    assert [float(row[rows[0].index("fdr")]) for row in rows[1:]] == pytest.approx(
        list(table.fdr), 1e-3
    )


@pytest.mark.parametrize(
    ("pasted", "read"),
    [
        ("7157, 672 675\n", "7157\n672\n675"),
        ("'TP53', \"MDM2\"", "TP53\nMDM2"),
        *(
            (table, table)
            for table in ("A 5\nB 3", "A -0.5\nB 1e-3", "Gene symbol\nA", "A\tx\nB\ty")
        ),
    ],
)
def test_pasted_names_are_split_and_a_pasted_table_is_not(tmp_path, pasted, read):
    assert Upload(PASTED, pasted.encode()).written(tmp_path / "genes").read_text() == read


def test_an_enrichment_names_what_it_left_out_and_what_is_wrong(site):
    def shown(content, name="", options=""):
        return words(site, f"/enrichment?genes={upload(site, content, name).text}{options}")

    assert "Left out: 1 of 9 names" in shown("\n".join([*FATS, "</textarea><b>"]))
    refused = shown(RESULTS, "../my results.csv", "&cutoff=1e-30")
    assert "_my_results.csv has no gene" in refused and "Raise “Adjusted p under”" in refused
    assert "--" not in refused and "ontoloom-draft" not in refused
    assert "x is not a number" in shown(RESULTS, "r.csv", "&cutoff=x")
    assert "no longer holds" in words(site, "/enrichment?genes=gone")
    assert upload(site, " \n").status_code == 400
    assert upload(site, gzip.compress(bytes(MOST_UNPACKED + 1), 1), "a.gz").status_code == 413


def test_enrichment_and_query_in_a_browser(browser, site):
    from tests.web.browsers import expect, opened

    with opened(browser, site) as page:
        page.goto("/enrichment")
        page.get_by_label("Genes", exact=True).fill("\n".join([*FATS, HOSTILE]))
        page.get_by_role("button", name="Find enriched terms").click()
        expect(page.locator("#terms")).to_contain_text("8 of 8")
        page.wait_for_load_state()
        dropped = page.evaluate_handle(
            "text => { const d = new DataTransfer(); d.items.add(new File([text], 'de.csv')); return d }",
            RESULTS,
        )
        page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
        expect(page.locator("#chosen")).to_contain_text("padj under 0.05")
        expect(page.locator("img.figure")).not_to_have_js_property("naturalWidth", 0)

        page.goto("/query")
        with page.expect_navigation():
            page.select_option("#example", "descendants")
        page.fill("[name='set.start']", "GO:0000001")
        page.keyboard.press("Control+Enter")
        page.get_by_role("link", name="GO:0000003").click()
        expect(page.locator("h1")).to_have_text("sterol metabolism")
        page.go_back()
        expect(page.locator("#results")).to_contain_text("sterol metabolism")
        page.fill("textarea", "SELECT * { ?s ?p ?o }\nLIMT 3")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#error-mark mark")).to_have_text("LIMT")
        expect(page.locator("#line-numbers .faulty")).to_have_text("2")
