import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from urllib.parse import quote, urlencode

import pytest

import kg
from kg.web.pages.browsing import ancestor_graph
from tests.web.conftest import GAF, TOY, toy_graph

HTML = {"accept": "text/html"}


def page(server, path):
    while (response := server.http.get(path, headers=HTML)).status_code == 202:
        time.sleep(0.1)
    return response


def act(server, path, curator="", **form):
    headers = server.authorized | {"cookie": f"ontoloom-curator={curator}"}
    return server.http.post(path, json=form, headers=headers)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/", "10 annotations"),
        ("/ontology/go", "biological process"),
        ("/search?q=oil", "Synonym: oil turnover"),
        ("/search?q=lipid", "&lt;img src=x"),
        ("/search?q=fat", "FAT3"),
        ("/term/GO:0000001", "ZZ:0000001"),
        ("/term/GO:0000099", "<h1>lipid metabolism"),
        ("/term/GO_0000005", '<path class="part_of"'),
        ("/term/GO:0000007", "&lt;img src=x"),
        ("/term/GO:0000008", "It is replaced by"),
        ("/term/GO:0000003", "<b>FAT2</b>"),
        ("/term/ZZ:0000003", "wax metabolism"),
        ("/gene/fat2", "Review in calls"),
        ("/similar/FAT2", "FAT3"),
        ("/predicted/FAT1?method=itss", "sterol metabolism"),
        ("/query?example=ancestors", 'name="set.start"'),
        ("/topics", "New topic"),
        ("/topics/lipid?term=GO:0000001", "also settles 2 terms"),
        ("/topics/lipid?term=GO:0000007&find=lipid", "<mark>lipid</mark> &lt;img"),
        ("/review", "pairs"),
        ("/mappings/pairs?find=ZZ:0000001", "How a cell handles fat."),
        ("/predictions/calls", "Its annotations"),
        ("/augment?backbone=go&source=zz&mappings=pairs&above=0.5", "<b>wax metabolism"),
        ("/validation/go", "missing ontology license"),
        ("/validation/human", "read beside go"),
    ],
)
def test_pages_show_their_subject_and_no_markup_of_the_data(workplace, path, expected):
    response = page(workplace, path)
    assert response.status_code == 200
    assert expected in response.text
    assert "<img src=x" not in response.text


@pytest.mark.parametrize(
    "path",
    [
        "/search?q={}",
        "/suggest?q={}",
        "/term/{}",
        "/term/GO:0000001?start={0}&annotations={0}",
        "/gene/{}",
        "/similar/FAT1?aspect={}",
        "/predicted/FAT1?method={}",
        "/query?query=</textarea>{0}&set.x={0}",
        "/query?example={}",
        "/topics/lipid?find={0}&skip={0}",
        "/topics/lipid?term={}",
        "/mappings/pairs?find={0}&at={0}&status={0}&undo={0}&first={0}",
        "/predictions/{}",
        "/validation/go?rule={}",
        "/augment?backbone=go&source={0}",
        "/augment?backbone=go&source=zz&mappings=pairs&above=0.5&branches={0}&exclude={0}",
        "/store?graph={}",
    ],
)
@pytest.mark.parametrize("text", ['"><img src=x>', "a:%zz#\x00#é^", "9" * 5000])
def test_odd_parameters_get_a_page_and_stay_text(workplace, path, text):
    response = page(workplace, path.format(quote(text, safe="")))
    assert response.status_code in (200, 400, 404)
    assert "html" not in response.headers["content-type"] or "<img src=x" not in response.text


def test_an_id_leads_straight_to_its_page(workplace):
    assert page(workplace, "/search?q=go:0000002").headers["location"] == "/term/GO:0000002"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/term/GO:0000003?download=genes", "UniProtKB:P00002\tFAT2"),
        ("/mappings/pairs/export", "subject_id"),
        ("/predictions/calls/export", "proposed"),
        ("/validation/go?download=ttl", "ValidationReport"),
        ("/topics/lipid/export/tsv", "term\tlabel"),
    ],
)
def test_downloads(workplace, path, expected):
    response = page(workplace, path)
    assert response.headers["content-disposition"].startswith("attachment")
    assert expected in response.text


def test_the_editor_binds_values_and_guards_spreadsheets(workplace):
    def run(**form):
        return workplace.http.post("/query/run", json=form)

    example = page(workplace, "/query").text.partition("required>")[2].partition("</textarea")[0]
    assert 'href="/term/GO:0008150"' in run(query=example).text
    query = "SELECT ?term { ?term rdfs:label $label }"
    assert "GO:0000007" in run(query=query, **{"set.label": f"lipid {workplace.hostile}"}).text
    assert "Give a value" in run(query=query, **{"set.label": ""}).text
    for kind in "csv", "tsv":
        assert "'=1+1" in run(query='SELECT ("=1+1" AS ?x) {}', download=kind).text
    assert "lipid" in run(query="DESCRIBE GO:0000001", download="ttl").text
    assert workplace.http.post("/query/run", content="[1]").status_code == 400


def test_two_curators_get_different_terms_and_lose_no_answer(workplace):
    act(workplace, "/topics", name="shared", keywords="lipid", ontology="go").raise_for_status()

    def shown(curator):
        text = workplace.http.get(
            "/topics/shared", headers={"cookie": f"ontoloom-curator={curator}"}
        ).text
        return text.partition('name="term" value="')[2][:10]

    assert shown("first") != shown("second")
    terms = [f"GO:000000{n}" for n in (2, 3, 5, 6, 7, 9)]
    with ThreadPoolExecutor(6) as threads:
        responses = threads.map(
            lambda t: act(workplace, "/topics/shared/answer", f"c{t[-1]}", term=t, answer="yes"),
            terms,
        )
        assert {response.status_code for response in responses} == {200}
    act(workplace, "/topics/shared/undo", "c2").raise_for_status()
    assert sorted(kg.Topic(workplace.graph, "shared").terms("answered").term) == terms[1:]
    late = act(workplace, "/topics/shared/answer", "late", term=terms[1], answer="no", seen="")
    assert (late.status_code, "by c3" in late.json()["dialog"]) == (409, True)


def test_a_symbol_of_two_species_is_not_taken_for_one_of_them(serving, tmp_path):
    graph = toy_graph(tmp_path, tmp_path / "store")
    mouse = GAF.replace("P0000", "Q0000").replace("FAT", "Fat").replace(":9606", ":10090")
    (file := tmp_path / "mouse.gaf").write_text(mouse)
    graph.load(file, name="mouse")
    with serving(graph.location) as own:
        both = page(own, "/gene/FAT1").text
        assert "/gene/UniProtKB:P00001" in both and "/gene/UniProtKB:Q00001" in both
        assert "<h1>Fat1" in page(own, "/gene/FAT1?annotations=mouse").text
        assert "annotations=mouse" not in page(own, "/gene/P00001").text


def test_a_new_release_lists_the_answers_that_it_affects(serving, tmp_path):
    graph = toy_graph(tmp_path, tmp_path / "store")
    kg.Topic.create(graph, "fats", keywords=["lipid"]).label(yes=["GO:0000009"])
    gone = "name: obsolete lipid storage\nis_obsolete: true"
    kept = TOY.partition("name: lipid storage")[0]
    (file := tmp_path / "go.obo").write_text(f"{kept}{gone}\n")
    graph.load(file, name="go")
    with serving(graph.location) as own:
        shown = page(own, "/topics/fats").text
    assert "GO:0000009" in shown and 'data-tag="yes"' in shown


def test_an_empty_store_has_pages(serving, tmp_path):
    with serving(tmp_path / "none") as own:
        for path in "/", "/search?q=x", "/query", "/topics", "/review", "/augment":
            assert page(own, path).status_code == 200
        assert page(own, "/term/GO:1").status_code == page(own, "/gene/x").status_code == 404
    assert not (tmp_path / "none").exists()


def test_ancestors_are_drawn_above_their_children_without_overlap(sample_graph):
    hierarchy = sample_graph.view().ontology().hierarchy()
    for term in range(0, len(hierarchy), 97):
        drawing = ancestor_graph.draw(hierarchy, term)
        boxes = {hierarchy.index[box.term]: box for box in drawing.boxes}
        links = [(c, p) for c in boxes for p in hierarchy.parents[[c]].indices]
        assert len(drawing.edges) >= len(links)
        assert all(boxes[parent].y < boxes[child].y for child, parent in links)
        for a, b in combinations(drawing.boxes, 2):
            assert a.y != b.y or abs(a.x - b.x) > ancestor_graph.WIDTH
        assert all(0 < box.x - ancestor_graph.WIDTH / 2 < drawing.width for box in drawing.boxes)


def test_a_reviewer_does_not_overwrite_another_unawares(workplace):
    pair = {"first": "GO:0000003", "second": "ZZ:0000002", "was": "proposed"}
    assert act(workplace, "/mappings/pairs/decide", verdict="reject", **pair).status_code == 200
    assert act(workplace, "/mappings/pairs/decide", verdict="accept", **pair).status_code == 409
    assert len(kg.MappingSet(workplace.graph, "pairs").rows("rejected")) == 1


def test_only_the_previewed_augmentation_is_applied_and_topics_follow(workplace):
    form = {"backbone": "go", "source": "zz", "mappings": "pairs", "above": "0.5"}
    file = workplace.store.parent / "zz.obo"
    assert page(workplace, f"/augment?backbone=go&source={file}").status_code == 404
    shown = page(workplace, f"/augment?{urlencode(form)}").text
    key = shown.partition('name="key" value="')[2].partition('"')[0]
    grown = "ASK FROM graph:go { ZZ:0000003 rdfs:subClassOf GO:0000001 }"
    assert act(workplace, "/augment", key=key, depth="0", **form).status_code == 409
    assert workplace.values(grown) is False
    act(workplace, "/augment", key=key, **form).raise_for_status()
    assert workplace.values(grown) is True

    assert "Its ontology has changed" in page(workplace, "/topics/lipid").text
    act(workplace, "/topics/lipid/migrate").raise_for_status()
    assert "wax metabolism" in page(workplace, "/topics/lipid?find=wax").text
