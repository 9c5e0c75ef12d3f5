"""What a worker can be asked to do. Each job writes its whole answer to a `Reply`."""

import json
import shutil
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError, NotFoundError, QuerySyntaxError
from kg.formats.drafts import draft_folder
from kg.formats.triples import Triple, ntriples
from kg.graph import querying
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.query_notes.notes import notes
from kg.graph.updates.confinement import request
from kg.store.backend import Solutions
from kg.store.local.oxigraph import N_TRIPLES, Database, node, triples_of
from kg.store.sparql.query_files import query_names, query_text
from kg.vocab import OL
from kg.web.endpoint.evaluation import Graphs, Result, evaluator
from kg.web.endpoint.negotiation import choose, media_type, syntax_of
from kg.web.endpoint.reply import Reply
from kg.web.endpoint.xml_results import output


def query(
    graph: KnowledgeGraph,
    reply: Reply,
    body: bytes,
    *,
    base: str,
    graphs: Graphs | None,
    accept: str,
    formats: list[str],
) -> None:
    commit, preferences = evaluator(graph.view()), repr((base, graphs, accept, formats))
    if known := commit.answers.recall(body, preferences):
        reply.begin(200, {"content-type": known[0]})
        reply.write(known[1])
        return
    result = commit.run(body.decode(), base, graphs)
    offer, content_type = choose(isinstance(result, ox.QueryTriples), accept, tuple(formats))
    reply.begin(200, {"content-type": content_type})
    try:
        result.serialize(output(reply, offer.format), offer.format)  # type: ignore[arg-type]
    except RuntimeError as error:
        raise InputError(f"The query cannot be run: {error}") from error
    if reply.unsent is not None:
        commit.answers.keep(body, preferences, content_type, reply.unsent)


def update(graph: KnowledgeGraph, reply: Reply, body: bytes, **options: Any) -> None:
    from kg.graph.updates import updating

    updating.update(graph, body.decode(), timed=reply.as_a_query, **options)
    reply.begin(204, {})


def get_graph(
    graph: KnowledgeGraph,
    reply: Reply,
    body: bytes,
    *,
    name: str,
    accept: str,
    formats: list[str],
    head: bool,
) -> None:
    from kg.graph.updates.graph_edits import DEFAULT

    view = graph.view()
    if name != DEFAULT and name not in view.named_graphs:
        raise _no_graph(name)
    offer, content_type = choose(True, accept, tuple(formats))
    assert isinstance(offer.format, ox.RdfFormat)
    reply.begin(200, {"content-type": content_type}, limited=False)
    ontology = next((d for d in view.of_kind("ontology") if d.graph == name), None)
    if head:
        return
    # An ontology's literals are spelled again as its file had them.
    respelled = ontology and view.solve("spellings", [ontology]).rows
    file = output(reply, offer.format)
    if isinstance(view.snapshot, Database) and not respelled:
        view.snapshot.oxigraph.dump(file, offer.format, from_graph=node(name))
    else:
        triples = view.own_triples(ontology) if ontology else view.snapshot.triples(name)
        quads = (quad for chunk in ntriples(triples) for quad in ox.parse(chunk, N_TRIPLES))
        ox.serialize(quads, file, offer.format)


def write_graph(
    graph: KnowledgeGraph, reply: Reply, body: bytes, *, name: str, method: str, content_type: str
) -> None:
    from kg.graph.updates.graph_edits import DEFAULT, editing

    triples = [] if method == "DELETE" else list(_uploaded(body, content_type, name[1:-1]))
    with editing(graph, f"{method} {name}") as edits:
        existed = name == DEFAULT or name in edits.change.named_graphs
        if method == "DELETE":
            edits.clear(name)
            if not existed:
                raise _no_graph(name)
        (edits.replace if method == "PUT" else edits.add)(name, triples)
    reply.begin(204 if existed or not triples else 201, {})


def _no_graph(name: str) -> NotFoundError:
    return NotFoundError(f"There is no graph {name}. `kg list` shows the graphs.")


def _uploaded(body: bytes, content_type: str, base: str) -> Iterator[Triple]:
    documents = [(body, content_type, "")]
    if media_type(content_type) == "multipart/form-data":
        import email.policy

        head = f"Content-Type: {content_type}\r\n\r\n".encode("latin-1")
        form: Any = email.message_from_bytes(head + body, policy=email.policy.HTTP)
        if form.defects or not form.is_multipart():
            raise InputError("The upload is not whole multipart/form-data.")
        documents = [
            (part.get_payload(decode=True), part["content-type"] or "", part.get_filename(""))
            for part in form.iter_parts()
        ]
    for document, type, filename in documents:
        syntax = syntax_of(type, filename)
        try:
            quads = ox.parse(
                document.removeprefix(b"\xef\xbb\xbf"),
                syntax,
                base_iri=base,
                without_named_graphs=True,
                rename_blank_nodes=True,
            )
            yield from triples_of(quads)
        except SyntaxError as error:
            raise InputError(f"The upload is not valid {syntax.name}: {error.msg[:300]}") from error


def _editor_question(
    graph: KnowledgeGraph, text: str, dataset: str, values: dict[str, str]
) -> querying.Question:
    """What the query editor holds. It keeps the fields of inputs that were edited away."""
    used = {node.value for node in request(text).root.walk("variable")}
    given = {
        name: value.strip() for name, value in values.items() if name in used and value.strip()
    }
    is_named = any(query_text(name).split() == text.split() for name in query_names())
    return querying.prepare(graph.view(), text, [dataset] * bool(dataset), given, is_named=is_named)


def _editor_result(graph: KnowledgeGraph, question: querying.Question) -> Result:
    graphs = question.default, question.named
    is_usual = graphs == (graph.view().default_graphs, graph.view().named_graphs)
    return evaluator(graph.view()).run(question.text, OL.base, None if is_usual else graphs)


def _solutions(result: Result, limit: int | None = None) -> Solutions:
    if isinstance(result, ox.QueryBoolean):
        return Solutions(["answer"], [[str(ox.Literal(bool(result)))]])
    variables = ["subject", "predicate", "object"]
    if isinstance(result, ox.QuerySolutions):
        variables = [variable.value for variable in result.variables]
    rows: Iterator[Any] = islice(result, limit)
    return Solutions(variables, [["" if t is None else str(t) for t in row] for row in rows])


def preview(graph: KnowledgeGraph, reply: Reply, body: bytes, *, limit: int, **form: Any) -> None:
    shown: dict[str, Any]
    try:
        question = _editor_question(graph, body.decode(), **form)
        result = _editor_result(graph, question)
    except QuerySyntaxError as error:
        shown = {"error": str(error), "line": error.line, "column": error.column}
    else:
        solutions = _solutions(result, limit)
        found = bool(result) if isinstance(result, ox.QueryBoolean) else solutions
        shown = solutions._asdict() | {
            "is_graph": isinstance(result, ox.QueryTriples),
            "notes": notes(graph.view(), found, *question),
        }
    reply.begin(200, {})
    reply.write(json.dumps(shown).encode())


def download(graph: KnowledgeGraph, reply: Reply, body: bytes, *, kind: str, **form: Any) -> None:
    """A table with CURIEs, their labels and no formulas; or Turtle."""
    from kg.formats.tables.writer import write_table
    from kg.web.names import Names

    result = _editor_result(graph, _editor_question(graph, body.decode(), **form))
    disposition = f'attachment; filename="results.{kind}"'
    reply.begin(
        200, {"content-type": "application/octet-stream", "content-disposition": disposition}
    )
    if kind == "ttl":
        if not isinstance(result, ox.QueryTriples):
            raise InputError("Only CONSTRUCT and DESCRIBE give triples. Download a table.")
        result.serialize(reply, ox.RdfFormat.TURTLE)  # type: ignore[arg-type]
        return
    with draft_folder() as folder:
        file = folder / f"results.{kind}"
        rows = querying.as_rows(_solutions(result), graph.view())
        write_table(Names(graph.view(), [form["dataset"]]).labelled(rows), file)
        with file.open("rb") as stream:
            shutil.copyfileobj(stream, reply)


QUERIES: list[Callable[..., None]] = [query, preview, download]
_OTHERS: list[Callable[..., None]] = [update, get_graph, write_graph]
JOBS = {job.__name__: job for job in QUERIES + _OTHERS}
