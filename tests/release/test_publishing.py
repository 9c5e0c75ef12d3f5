import gzip

import httpx
import pytest

import kg
from kg.errors import ConflictError, InputError, ServiceError
from kg.release.publishing.ontoportal import Registry

CONTACT = "Tool Desk <desk@example.org>"
SHED = [f"http://purl.obolibrary.org/obo/SHED_{number}" for number in (7, 8)]
SSSOM = """#curie_map:
#  TOOL: http://purl.obolibrary.org/obo/TOOL_
#  SHED: http://purl.obolibrary.org/obo/SHED_
#mapping_set_id: https://example.org/set
#license: https://creativecommons.org/licenses/by/4.0/
subject_id\tpredicate_id\tpredicate_modifier\tobject_id\tmapping_justification
TOOL:3\tskos:exactMatch\t\tSHED:7\tsemapv:LexicalMatching
SHED:8\tskos:broadMatch\t\tTOOL:5\tsemapv:LexicalMatching
TOOL:4\tskos:exactMatch\tNot\tSHED:9\tsemapv:LexicalMatching
"""


@pytest.fixture
def publish(graph, portal, tools):
    def run(source=None, **options):
        usual = {"registry": portal.address, "contacts": CONTACT, "user": "desk"}
        return kg.publish(graph, source or tools(), **usual | options)

    return run


def writes(portal):
    return [method for method, _, _ in portal.requests if method != "GET"]


def test_a_release_becomes_a_private_ontology(publish, graph, portal, tools, tmp_path):
    release = kg.build_release(graph, tools(), tmp_path / "out", version="2025-03-04")
    done = publish(release.folder, contacts=[CONTACT, "Shed Desk <shed@example.org>"])
    assert portal.ontologies["TOOL"] == {
        "acronym": "TOOL",
        "name": "Tool Ontology",
        "administeredBy": ["desk"],
        "viewingRestriction": "private",
    }
    [sent] = portal.submissions
    assert done.submission == 1
    assert sent["file"] == (release.folder / "tool.owl").read_bytes()
    assert (sent["version"], sent["released"]) == ("2025-03-04", "2025-03-04")
    assert sent["uri"] == sent["URI"] == "http://purl.obolibrary.org/obo/tool.owl"
    assert sent["contact"][1] == {"name": "Shed Desk", "email": "shed@example.org"}


def test_a_dataset_and_a_zipped_file_are_sent_as_plain_files(
    publish, graph, portal, tools, tmp_path
):
    graph.load(tools())
    publish("tool")
    (tmp_path / "t.obo.gz").write_bytes(gzip.compress(tools().read_bytes()))
    publish(tmp_path / "t.obo.gz")
    sent = [(s["hasOntologyLanguage"], s["file"][:5]) for s in portal.submissions]
    assert sent == [("OWL", b"<?xml"), ("OBO", b"forma")]


def test_a_dry_run_writes_nothing_and_needs_no_key(publish, portal, monkeypatch):
    assert publish(dry_run=True).steps[0] == "create TOOL (Tool Ontology) as private"
    assert writes(portal) == []
    portal.requests.clear()
    monkeypatch.delenv("ONTOPORTAL_API_KEY")
    assert publish(dry_run=True).steps
    assert portal.requests == []


def test_what_everyone_will_see_needs_consent(publish, portal):
    with pytest.raises(ConflictError, match="--yes"):
        publish(public=True)
    portal.ontologies["TOOL"] = {"name": "Tools"}
    with pytest.raises(ConflictError, match="--yes"):
        publish(confirm=lambda warning: False)
    assert writes(portal) == []
    assert publish(confirm=True).submission == 1


def test_running_again_makes_no_second_submission(publish, portal):
    portal.outcome = []
    with pytest.raises(ServiceError, match="not yet parsed"):
        publish(timeout=0.01)
    portal.outcome = ["RDF"]
    assert publish().submission == 1
    assert writes(portal) == ["PUT", "POST"]


def test_an_upload_whose_answer_is_lost_is_not_repeated(publish, portal):
    portal.mishaps["POST"] = ["answer lost"]
    assert publish().submission == 1
    assert writes(portal) == ["PUT", "POST"]


def test_an_upload_that_fails_is_left_to_the_next_run(publish, portal):
    portal.mishaps["POST"] = [502]
    with pytest.raises(ServiceError, match="has not arrived"):
        publish()
    assert writes(portal) == ["PUT", "POST"]
    assert publish().submission == 1


def test_throttled_requests_are_repeated(publish, portal):
    portal.mishaps = {"GET": [429, 503, 429], "PUT": [429], "POST": [429, 429]}
    publish()
    assert len(portal.submissions) == 1


def test_one_version_is_one_file(publish, portal, tools):
    version = ("ontology: tool", "data-version: releases/2025-01-01\nontology: tool")
    publish(tools(version))
    with pytest.raises(ConflictError, match="2025-01-01"):
        publish(tools(version, ("hammer", "mallet")))
    portal.submissions[0]["submissionStatus"] = ["ERROR_RDF"]
    assert publish(tools(version, ("hammer", "mallet"))).submission == 2


def test_a_parse_failure_shows_the_log_without_the_key(publish, portal):
    portal.outcome = ["ERROR_RDF"]
    with pytest.raises(ServiceError, match="OWLOntologyCreationException") as raised:
        publish()
    assert portal.key not in str(raised.value)
    assert str(raised.value).splitlines()[2:] == ["Parsing failed", "Caused by: line 7 has no id"]


def test_the_key_follows_no_redirect(publish, portal):
    portal.mishaps["GET"] = [302]
    with pytest.raises(ServiceError, match="redirects"):
        publish()
    assert len(portal.requests) == 1


def test_a_portals_key_is_not_sent_to_another(publish, portal, monkeypatch):
    monkeypatch.setenv("BIOPORTAL_API_KEY", portal.key)
    monkeypatch.delenv("ONTOPORTAL_API_KEY")
    with pytest.raises(InputError, match="ONTOPORTAL_API_KEY"):
        publish()
    assert portal.requests == []


def test_addresses_that_would_expose_the_key_are_refused():
    assert Registry.named("BioPortal").key_variable == "BIOPORTAL_API_KEY"
    for address in "http://portal.invalid", "https://portal.invalid?apikey=1", "portal.invalid":
        with pytest.raises(InputError):
            Registry.named(address)


def test_the_registrys_refusals_are_passed_on(publish, portal, monkeypatch):
    portal.ontologies["OTHER"] = {"name": "Tool Ontology"}
    with pytest.raises(ServiceError, match="name is already in use"):
        publish()
    monkeypatch.setenv("ONTOPORTAL_API_KEY", "wrong")
    with pytest.raises(ServiceError, match="does not accept the key"):
        publish()


@pytest.mark.parametrize(
    ("change", "options", "complaint"),
    [
        (("01:01:2024 10:00", "2024-01-01"), {}, "dd:MM:yyyy HH:mm"),
        (("ontology: tool", "import: parts.obo\nontology: tool"), {}, "cannot reach the import"),
        (("licenses/by/4.0/", "licenses/by|4"), {}, "IRI is not valid"),
        (("", ""), {"acronym": "9 tools"}, "acronym"),
        (("", ""), {"name": "x" * 257}, "longer than 256"),
        (("", ""), {"contacts": []}, "needs a contact"),
        (("", ""), {"contacts": "desk@example.org"}, "Write the contact"),
        (("", ""), {"user": None}, "--user"),
    ],
)
def test_what_would_be_rejected_is_not_sent(change, options, complaint, publish, portal, tools):
    with pytest.raises(InputError, match=complaint):
        publish(tools(change), **options)
    assert writes(portal) == []


def test_imports_are_tried_without_the_key(publish, portal, tools):
    def importing(name):
        return tools(("ontology: tool", f"import: {portal.address}/files/{name}\nontology: tool"))

    with pytest.raises(InputError, match=r"dead\.owl is dead"):
        publish(importing("dead.owl"))
    publish(importing("alive.owl"))
    assert {key for _, path, key in portal.requests if path.startswith("/files/")} == {None}


def test_an_edited_release_is_refused(publish, graph, tools, tmp_path):
    folder = kg.build_release(graph, tools(), tmp_path / "out").folder
    with (folder / "tool.owl").open("a") as file:
        file.write("\n")
    with pytest.raises(InputError, match="not as it was released"):
        publish(folder)


@pytest.fixture
def links(portal, tmp_path):
    portal.shelf["SHED"] = SHED
    (file := tmp_path / "shed.sssom.tsv").write_text(SSSOM)
    return file


def test_mappings_are_uploaded_once(publish, portal, links):
    portal.shelf = {"SHEDS": SHED}
    with pytest.raises(ServiceError, match=r"(?s)took 0 mappings and refused 2.*no parsed.* SHED"):
        publish(mappings=links)
    assert publish(mappings=links, targets={"SHED": "SHEDS"}).mappings == 2
    assert publish(mappings=links, targets={"SHED": "SHEDS"}).mappings == 0
    sent = {(*m["classes"].values(), "exactMatch" in str(m["relation"])) for m in portal.mappings}
    assert sent == {("TOOL", "SHEDS", True), ("SHEDS", "TOOL", False)}


def test_the_stand_in_serves_a_stale_list_unless_asked_not_to(publish, portal):
    def listed(**headers):
        headers["Authorization"] = f"apikey token={portal.key}"
        address = f"{portal.address}/ontologies/TOOL/submissions?display=submissionId"
        return httpx.get(address, headers=headers).json()

    portal.ontologies["TOOL"] = {"name": "Tools", "viewingRestriction": "private"}
    assert listed() == []
    publish()
    assert listed() == []
    assert listed(**{"Cache-Control": "no-cache"}) == [{"submissionId": 1}]


def test_every_run_through_a_cache_ends_with_one_submission(portal, tools, links, run_kg):
    portal.ontologies["TOOL"] = {"name": "Tools", "viewingRestriction": "private"}
    assert run_kg("load", tools()).code == 0
    command = ["publish", "tool", "--registry", portal.address, "--mappings", links]
    for _ in range(3):
        done = run_kg(*command, "--user", "desk", "--contact", CONTACT, "--timeout", "5")
        assert (done.code, len(portal.submissions), len(portal.mappings)) == (0, 1, 2)


def test_an_unknown_class_stops_no_other_mapping(publish, portal, links):
    portal.shelf["SHED"] = SHED[1:]
    for taken in "1 mapping", "0 mappings":
        with pytest.raises(ServiceError, match=rf"(?s)took {taken} and refused 1.*class \S+SHED_7"):
            publish(mappings=links)
        assert len(portal.mappings) == 1
    portal.shelf["SHED"] = SHED
    assert publish(mappings=links).mappings == 1


@pytest.mark.parametrize(("mishap", "kept"), [(500, 1), (503, 0)])
def test_a_mapping_that_fails_is_left_to_the_next_run(mishap, kept, publish, portal, links):
    publish()
    portal.mishaps["POST"] = [mishap]
    with pytest.raises(ServiceError, match=f"HTTP {mishap}"):
        publish(mappings=links)
    assert len(portal.mappings) == kept
    assert publish(mappings=links).mappings == 2 - kept


def test_a_mapping_whose_answer_is_lost_is_not_repeated(publish, portal, links):
    publish()
    portal.mishaps["POST"] = [None, "answer lost"]
    with pytest.raises(ServiceError, match="mappings failed"):
        publish(mappings=links)
    publish(mappings=links)
    assert len(portal.mappings) == 2


def test_a_new_release_does_not_repeat_the_mappings(publish, portal, tools, links):
    portal.outcome = ["RDF", "OBSOLETE", "RDF_LABELS"]
    publish(mappings=links)
    done = publish(tools(("hammer", "mallet")), mappings=links)
    assert (done.submission, done.mappings, len(portal.mappings)) == (2, 0, 2)


def test_a_mapping_and_its_mirror_image_are_one(publish, links):
    links.write_text(SSSOM + "SHED:7\tskos:exactMatch\t\tTOOL:3\tsemapv:LexicalMatching\n")
    assert publish(mappings=links).mappings == 2


def test_a_file_that_the_registry_lost_does_not_block_the_next(publish, portal, tools):
    publish()
    portal.submissions[0]["file"] = None
    assert publish(tools(("hammer", "mallet"))).submission == 2


def test_the_command_asks_for_yes_and_never_prints_the_key(portal, tools, run_kg):
    command = ["publish", tools(), "--public", "--registry", portal.address]
    command += ["--user", "desk", "--contact", CONTACT]
    assert run_kg(*command).code == 1
    done = run_kg(*command, "--yes")
    assert done.out == f"{portal.address}/ontologies/TOOL/submissions/1\n"
    assert portal.key not in done.err
    assert portal.ontologies["TOOL"]["viewingRestriction"] == "public"


def test_a_contact_and_a_status_are_taken_as_people_type_them(publish, portal):
    publish(contacts=["Desk, Tool <a@example.org>", '"Shed" <b@example.org> '], status="Beta")
    [sent] = portal.submissions
    assert [contact["name"] for contact in sent["contact"]] == ["Desk, Tool", "Shed"]
    assert sent["status"] == "beta"
