"""What is timed: suites of cases, each of which runs in order in a folder with its inputs."""

from dataclasses import dataclass

SAME, LINEAR, SQUARE = 1, 10, 100


@dataclass(frozen=True)
class Case:
    """`covers` has the public names that are timed, and `need` is the growth that the job needs.

    A `twice` case has a row for a cold cache and one for a warm. Later cases rest on a `stage`.
    """

    text: str
    covers: str = ""
    need: int = LINEAR
    note: str = ""
    twice: bool = False
    stage: bool = False


class Verb(Case):
    """The words after `kg`. `{mirror}`, `{registry}` and `{endpoint}` are servers on loopback."""


@dataclass(frozen=True)
class Setup(Case):
    """A verb that only prepares for later cases."""

    stage: bool = True


@dataclass(frozen=True)
class Call(Case):
    """A statement, timed after `setup`; without one, after a first run of itself."""

    setup: str = ""


class Page(Case):
    """A request to `kg serve`. `{item}` is a line of items.txt, and `{n}` counts the requests."""


@dataclass(frozen=True)
class Suite:
    """`usual` describes the usual input, and what the large one has ten times of."""

    name: str
    usual: str
    cases: list[Case]
    starts_with_go: bool = False


LOAD = "KnowledgeGraph.load"
PARENTS = "SELECT ?t { GO:0006915 ol:is_a+ ?t }"
LABELS = "SELECT * { ?t rdfs:label ?label }"
COPY = "CONSTRUCT WHERE { ?t rdfs:label ?label }"
STRUCTURE = "--ic descendants"
TOPIC = "topic = kg.Topic(graph, 'fats'); term = topic.next(1).term[0]"
MAPPINGS = "review = kg.MappingSet(graph, 'pairs')"
CALLS = "calls = kg.PredictionSet(graph, 'calls'); pairs = [*calls.table.values[::10, [0, 2]]]"
TABLE = "import pandas; table = pandas.read_table('calls.tsv'); go = graph.view().dataset('go')"
HEADER = "--title T --description D --license CC0 --ignore missing_label,duplicate_label"

FIXED = [
    Verb("--version"),
    Verb("sample copied", "copy_sample"),
    Verb("demo shown", "demo"),
    Verb("queries"),
    Call("kg.named_queries()", "named_queries"),
    Verb(
        "fetch wordnet --mirror {mirror} --refresh",
        "fetch_wordnet",
        note="a stand-in of WordNet's 36 MB",
    ),
]

TERMS = [
    Verb("load go.obo --name go", LOAD, stage=True),
    Verb("list", need=SAME),
    Verb("term GO:0006915", need=SAME),
    Verb("term GO:0006915 --ancestors", need=SAME),
    Verb("term GO:0009987 --descendants", note="a quarter of all terms"),
    Verb("term cell death", twice=True),
    Verb(f"query '{PARENTS}'", need=SAME),
    Verb(f"query '{LABELS}' -o labels.tsv"),
    Verb("extract GO:0006915 -o module.owl", "extract", SAME),
    Verb(f"similarity content {STRUCTURE} -o content.tsv", twice=True),
    Verb(f"similarity terms GO:0006915 --top 10 {STRUCTURE}"),
    Verb(f"similarity terms --pairs pairs.tsv {STRUCTURE}", note="10,000 pairs"),
    Verb(f"similarity terms --terms terms.txt {STRUCTURE} -o m.npy", "", SQUARE, "500 terms"),
    Call("graph.datasets()", "KnowledgeGraph.datasets", SAME),
    Call("graph.term('GO:0006915')", "KnowledgeGraph.term", SAME),
    Call("graph.ancestors('GO:0006915')", "KnowledgeGraph.ancestors", SAME),
    Call("graph.descendants('GO:0009987')", "KnowledgeGraph.descendants"),
    Call("graph.search('cell death')", "KnowledgeGraph.search"),
    Call(f"graph.query('{PARENTS}')", "KnowledgeGraph.query", SAME),
    Call("kg.information_content(graph, ic='descendants')", "information_content"),
    Call("kg.similar_terms(graph, 'GO:0006915', ic='descendants')", "similar_terms"),
    Call(
        "kg.term_similarity(graph, Path('terms.txt'), ic='descendants')", "term_similarity", SQUARE
    ),
    Page("/", "serve", SAME, twice=True, note="the first includes starting `kg serve`"),
    Page("/term/{item}", need=SAME),
    Page("/suggest?q=cell+d"),
    Page("/search?q=cell+deth{n}", note="misspelt"),
    Page("/ontology/go", need=SAME),
    Page("/query", need=SAME),
    Page("/sparql?query=SELECT ?t { {item} ol:is_a%2B ?t }", need=SAME),
    Call("kg.create_app(graph)", "create_app", SAME),
    Verb("drop go", "KnowledgeGraph.drop", SAME),
    Verb("undo", "KnowledgeGraph.undo", SAME),
]

GENES = [
    Verb("load human.gaf --name human --lean", LOAD, stage=True),
    Verb("gene P51587", need=SAME, twice=True),
    Verb("term GO:0006915 --genes"),
    Verb("enrich --genes genes.txt", "enrich", twice=True, note="300 genes"),
    Verb("slim goslim_generic", "slim"),
    Verb("chromosomes positions.bed", "chromosomes"),
    Verb("chromosomes positions.bed --runs", "chromosomes"),
    Verb("similarity genes P51587 --top 10"),
    Verb("similarity genes --pairs pairs.tsv", note="300 pairs"),
    Verb("similarity genes --genes genes.txt -o m.tsv", "", SQUARE, "300 genes"),
    Verb("similarity sets sets.gmt -o m.tsv", "", SQUARE, "20 sets of 30 genes"),
    Verb("predict P51587 --method itss", "predict", twice=True),
    Call("graph.terms('P51587')", "KnowledgeGraph.terms", SAME),
    Call("graph.genes('GO:0006915')", "KnowledgeGraph.genes"),
    Call("kg.similar_genes(graph, 'P51587')", "similar_genes"),
    Call("kg.gene_similarity(graph, Path('genes.txt'))", "gene_similarity", SQUARE),
    Call("kg.gene_set_similarity(graph, 'sets.gmt')", "gene_set_similarity", SQUARE),
    Page("/gene/{item}", need=SAME, twice=True),
    Page("/similar/{item}"),
    Page("/predicted/{item}?method=itss"),
]

RELEASES = [
    Verb("convert go.obo go.owl", "convert", stage=True),
    Verb("diff old.obo go.obo", "diff"),
    Verb("load go.owl --name go", LOAD, stage=True),
    Verb("export go -o out.obo", "KnowledgeGraph.export"),
    Verb("validate go --fail-on none", "validate"),
    Verb(f"--store pulled load {{endpoint}} --name all --query '{COPY}'", f"{LOAD}_query"),
    Page(f"/sparql?query={LABELS} %23{{n}}"),
]

PATO = [
    Verb("validate pato.obo --reason --fail-on none", "validate"),
    Verb("--store fetched fetch pato --mirror {mirror} --refresh", "fetch", note="from a stand-in"),
    Verb(f"release pato.obo -o release --replace {HEADER}", "build_release", stage=True),
    Verb(
        "publish release --registry {registry} --user desk --contact 'Desk <desk@example.org>'",
        "publish",
    ),
    Setup("load pato.obo"),
    Call("graph.validate('pato')", "KnowledgeGraph.validate", setup="graph.datasets()"),
    Call("graph.to_rdflib('pato')", "KnowledgeGraph.to_rdflib", setup="import rdflib"),
    Call("graph.to_owlready2('pato')", "KnowledgeGraph.to_owlready2", setup="import owlready2"),
    Verb("copy pato --to backup --replace", "copy_datasets"),
    Page("/validation/pato", twice=True),
]

TOPICS = [
    Setup("load old.obo --name old"),
    Setup("load human.gaf --name human"),
    Verb("curate new fats -k lipid -k fatty --ontology old --replace", "Topic.create", stage=True),
    Verb("curate next fats --limit 20", "Topic.queue", twice=True),
    Verb("curate label fats --file answers.tsv", "Topic.label", note="500 answers", stage=True),
    Verb("curate edit fats -k sterol", "Topic.edit"),
    Verb("curate next fats --limit 100 -o sheet.xlsx", "Topic.sheet"),
    Verb("curate label fats --yes GO:0008289 --overrule", "Topic.label"),
    Verb("curate undo fats", "Topic.undo"),
    Verb("curate search fats kinase", "Topic.search"),
    Verb("curate sample fats", "Topic.sample"),
    Verb("curate status fats", "Topic.status"),
    Verb("curate export fats -o fats.obo", "Topic.export"),
    Verb("curate export fats --genes", "Topic.genes"),
    Verb("curate export fats --history", "Topic.history"),
    Verb("curate compare fats yeses.txt", "Topic.compare"),
    Verb("curate simulate fats --truth key.tsv --start 5/20 --runs 1", "", SQUARE),
    Call("topic.next(20)", "Topic.next", setup=TOPIC),
    Call("topic.terms()", "Topic.terms", setup=TOPIC),
    Call(
        "topic.marked(topic.card(term).definition), topic.setup",
        "Topic.card Topic.marked Topic.setup",
        setup=TOPIC,
    ),
    Call("topic.simulator('key.tsv')", "Topic.simulator", setup=TOPIC),
    Page("/topics/fats", twice=True),
    Setup("export fats -o fats.owl"),
    Verb("curate import fats.owl --name again --ontology old --replace", "Topic.load"),
    Verb("curate migrate fats --ontology go", "Topic.migrate"),
]

ALIGNMENT = [
    Verb("align source.obo target.obo -o pairs.sssom.tsv", "align", stage=True),
    Verb("mappings score pairs.sssom.tsv pairs.sssom.tsv", "score_mappings"),
    Verb("augment microrna.ttl target.obo -o grown.owl", "augment"),
    Verb("grow recipe.toml -o grown --replace", "grow"),
    Setup("load source.obo --name source"),
    Setup("load target.obo --name target"),
    Verb("load pairs.sssom.tsv --name pairs", LOAD, stage=True),
    Verb("mappings list pairs", "MappingSet.rows"),
    Verb("mappings accept pairs --above 0.95", "MappingSet.accept_above"),
    Verb("mappings reject pairs --file pairs.sssom.tsv", "MappingSet.reject"),
    Verb("mappings reopen pairs --file pairs.sssom.tsv", "MappingSet.reopen"),
    Call(
        "review.table, review.prefixes, review.write('out.sssom.tsv')",
        "MappingSet.table MappingSet.prefixes MappingSet.write",
        setup=f"import pandas; {MAPPINGS}",
    ),
    Call(
        "review.accept(first)",
        "MappingSet.accept MappingSet.mappings",
        SAME,
        "one mapping",
        setup=f"{MAPPINGS}; first = review.mappings()[:1]",
    ),
    Page("/mappings/pairs?at={n}", need=SAME, twice=True),
]

PREDICTIONS = [
    Verb("load human.gaf --name human", LOAD, stage=True),
    Verb("export human -o out.gaf", "KnowledgeGraph.export"),
    Verb("validate human --fail-on none", "validate"),
    Call("graph.annotations()", "KnowledgeGraph.annotations", setup="import pandas"),
    Setup("similarity content -o content.tsv"),
    Verb("similarity genes --top 10 -o top.tsv", need=SQUARE),
    Verb("predict --method itss --all -o all.tsv", "predict", SQUARE, stage=True),
    Verb("predict FOXP2", "predict", twice=True, note="the first fits the model"),
    Verb("predict -o calls.tsv", "predict", stage=True),
    Call(
        "graph.save(kg.Predictions(table, kg.Provenance('mine', [go])), 'calls', replace=True)",
        "KnowledgeGraph.save Predictions Provenance",
        setup=TABLE,
        stage=True,
    ),
    Call(
        "kg.PredictionSet(graph, 'calls').table",
        "PredictionSet.table PredictionSet.rows",
        setup="import pandas",
    ),
    Call("calls.accept(pairs)", "PredictionSet.accept", note="a tenth of them", setup=CALLS),
    Call("calls.reject(pairs[:1])", "PredictionSet.reject", SAME, setup=CALLS),
    Call("calls.reopen(pairs)", "PredictionSet.reopen", setup=CALLS),
    Page("/predictions/calls?at={n}", need=SAME, twice=True),
    Verb("evaluate cafa all.tsv --truth human", "score_predictions"),
    Verb("evaluate cross-validation --sample-genes 100 --annotations human", "cross_validate"),
    Verb("evaluate tune --sample-genes 30 --annotations human", "tune_itss"),
    Setup("load old.gaf --name old"),
    Verb("evaluate rollback old human --methods itss,cooccurrence", "rollback", SQUARE),
]

PROTEINS = [
    Setup("load reference.gaf --name annotations"),
    Verb("load reference.fasta --name reference", LOAD, stage=True),
    Verb("annotate queries.fasta", "annotate", twice=True, note="the first searches and fits"),
    Verb("annotate queries.fasta --method go-engine", "annotate", twice=True),
    Verb("evaluate proteins --sample 100", "evaluate_proteins"),
]

SUITES = [
    Suite("fixed", "No input that grows", FIXED),
    Suite("terms", "go-basic of 2021, 47,261 terms", TERMS),
    Suite(
        "genes",
        "Human of 2022, 330,388 rows for 17,832 genes. GO of 2021 does not grow",
        GENES,
        starts_with_go=True,
    ),
    Suite(
        "functions",
        "GO's molecular functions of 2021 and 2019, 12,300 terms; a topic with 500 answers. "
        "Its annotations, those of human chromosome 7, do not grow",
        RELEASES + TOPICS,
    ),
    Suite("pato", "PATO, with its logical definitions", PATO),
    Suite("diseases", "ORDO and DOID of 2016, 5,742 and 9,342 terms; 1,400 mappings", ALIGNMENT),
    Suite(
        "chromosome",
        "Human chromosome 7, 20,500 rows of 2019 and 13,300 of 2014. GO of 2021 does not grow",
        PREDICTIONS,
        starts_with_go=True,
    ),
    Suite(
        "proteins",
        "800 random proteins of the reference of 2014, with their annotations, and 50 queries; "
        "DIAMOND. GO of 2021 does not grow",
        PROTEINS,
        starts_with_go=True,
    ),
]
