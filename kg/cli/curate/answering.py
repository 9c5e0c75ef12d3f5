"""The `kg curate` verbs that set a topic up and answer its terms."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import kg
from kg.cli.curate.options import (
    Estimator,
    Feature,
    Keyword,
    KeywordsFile,
    NoAnnotations,
    Rule,
    RulesFile,
    TopicName,
    open_topic,
)
from kg.cli.options import (
    AnnotationsName,
    Curator,
    DryRun,
    OntologyName,
    Replace,
    TableOutput,
    open_graph,
)
from kg.cli.output import show
from kg.errors import NotFoundError
from kg.formats.tables.rows import Rows
from kg.progress import counted, log

app = typer.Typer()

Method = Literal["default", "svm"]
Terms = list[str] | None
HITS_TOLD = 5
METHOD_HELP = "The ranker; svm is that of Fan et al."


@app.command()
def new(
    context: typer.Context,
    name: TopicName,
    keywords: KeywordsFile = None,
    keyword: Keyword = None,
    rules: RulesFile = None,
    rule: Rule = None,
    method: Annotated[Method, typer.Option(help=METHOD_HELP)] = "default",
    feature: Feature = None,
    template: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start from a shipped topic: lipid.")
    ] = None,
    ontology: OntologyName = None,
    annotations: AnnotationsName = None,
    no_annotations: NoAnnotations = False,
    replace: Replace = False,
) -> None:
    """Start a topic. It ranks from keywords, a few answers, or a template."""
    from kg.curation.setups import read_keywords, read_rules
    from kg.curation.templates import template_names

    topic = kg.Topic.create(
        open_graph(context),
        name,
        keywords=[*(read_keywords(keywords) if keywords else ()), *(keyword or ())],
        rules=[*(read_rules(rules) if rules else ()), *(rule or ())],
        method=method,
        features={file.stem: file for file in feature or ()},
        template=template,
        ontology=ontology,
        annotations=False if no_annotations else annotations,
        replace=replace,
    )
    setup = topic.setup
    held = counted(len(setup.keywords), "keyword"), counted(len(setup.rules), "rule")
    log.info("Made %s, with %s and %s.", name, *held)
    _tell_hits(topic, keyword or [])
    if name in template_names() and not setup.keywords:
        log.info("For the shipped %s topic, repeat this with --template %s --replace.", name, name)


def _tell_hits(topic: "kg.Topic", given: list[str]) -> None:
    """Show at once what the keywords that were typed have caught."""
    from kg.curation.ranking.keywords import Keyword as Written
    from kg.curation.stored_topic import OutdatedTopic

    if not given:
        return
    try:
        hits = topic.keyword_hits()
    except OutdatedTopic:  # The keywords are saved, and have no release to be looked for in.
        return
    for keyword in map(Written.read, given):
        words = hits[(hits.keyword == str(keyword)) & (hits.terms > 0)].values[:HITS_TOLD]
        said = ", ".join(f"{word} ({terms:,})" for _, word, terms in words) or "nothing"
        if any(not word.startswith(keyword.text) for _, word, _ in words):
            said += f". For word starts alone, write '{keyword.text}*'"
        log.info("%s hits %s.", keyword, said)


@app.command("keywords")
def keyword_hits(context: typer.Context, name: TopicName, output: TableOutput = None) -> None:
    """The words that each keyword hits, and in how many terms."""
    show(open_topic(context, name).keyword_hits(), output)


@app.command("import")
def import_topic(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A topic, as `kg export TOPIC -o X.owl` wrote it.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Its name here; else its own.")
    ] = None,
    ontology: OntologyName = None,
    annotations: AnnotationsName = None,
    no_annotations: NoAnnotations = False,
    replace: Replace = False,
    curator: Curator = None,
) -> None:
    """Carry on with a topic from another store."""
    topic = kg.Topic.load(
        open_graph(context),
        file,
        name=name,
        ontology=ontology,
        annotations=False if no_annotations else annotations,
        replace=replace,
        curator=curator,
    )
    status = topic.status()
    log.info(
        "Imported %s on %s, with %s.",
        topic.name,
        status.ontology,
        counted(status.answers, "answer"),
    )


@app.command()
def edit(
    context: typer.Context,
    name: TopicName,
    keywords: KeywordsFile = None,
    keyword: Keyword = None,
    rules: RulesFile = None,
    rule: Rule = None,
    method: Annotated[Method | None, typer.Option(help=METHOD_HELP)] = None,
    feature: Feature = None,
    remove: Annotated[
        Terms, typer.Option(metavar="WORD", help="Remove a keyword or a feature.")
    ] = None,
) -> None:
    """List a topic's keywords, rules and features, or change them. A file replaces the list."""
    from kg.curation.setups import read_keywords, read_rules

    topic, removed = open_topic(context, name), {word.casefold() for word in remove or ()}
    setup = topic.setup
    if unknown := removed - {*setup.keywords, *(key.casefold() for key, _ in setup.features)}:
        raise NotFoundError(f"{name} has no keyword or feature {min(unknown)}.")
    if keywords or keyword or rules or rule or method or feature or remove:
        words = read_keywords(keywords) if keywords else setup.keywords
        queries = {key: query for key, query in setup.features if key.casefold() not in removed}
        topic.edit(
            keywords=[*(word for word in words if word not in removed), *(keyword or ())],
            rules=[*(read_rules(rules) if rules else setup.rules), *(rule or ())],
            method=method,
            features={**queries, **{file.stem: file for file in feature or ()}},
            based_on=setup,
        )
        _tell_hits(topic, keyword or [])
        setup = topic.setup
    rows = [("method", setup.method), *(("keyword", word) for word in setup.keywords)]
    rows += [(f"rule {number}", text) for number, text in enumerate(setup.rules, 1)]
    show(Rows(("setting", "value"), rows + [("feature", key) for key, _ in setup.features]))


@app.command()
def label(
    context: typer.Context,
    name: TopicName,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", help="A table or a workbook with term and answer."),
    ] = None,
    yes: Annotated[
        Terms, typer.Option(metavar="IDS", help="Terms in the topic, with commas or in a file.")
    ] = None,
    no: Annotated[Terms, typer.Option(metavar="IDS", help="Terms outside it.")] = None,
    unsure: Annotated[Terms, typer.Option(metavar="IDS", help="Terms to set aside.")] = None,
    clear: Annotated[Terms, typer.Option(metavar="IDS", help="Withdraw these answers.")] = None,
    rule: Annotated[str | None, typer.Option(metavar="N", help="The rule that applies.")] = None,
    note: Annotated[
        str, typer.Option(metavar="TEXT", help="The reason, kept with the answers.")
    ] = "",
    overrule: Annotated[
        bool, typer.Option("--overrule", help="Withdraw earlier answers that contradict these.")
    ] = False,
    dry_run: DryRun = False,
    curator: Curator = None,
    estimator: Estimator = None,
) -> None:
    """Record answers. Without any, ask for them in the terminal, one key a term."""
    from kg.learning.names import listed_terms

    given = {"yes": yes, "no": no, "unsure": unsure, "clear": clear}
    terms = {
        word: [term for entry in entries for term in listed_terms(entry)]
        for word, entries in given.items()
        if entries
    }
    if not file and not terms:
        if dry_run or overrule or rule or note or not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise typer.BadParameter(
                "Give --file, --yes, --no, --unsure or --clear; or, on a terminal, nothing."
            )
        from kg.cli.curate.terminal import Session

        return Session(open_topic(context, name, curator, estimator)).run()
    topic = open_topic(context, name, curator)
    outcome = topic.label(file, rule=rule, note=note, overrule=overrule, dry_run=dry_run, **terms)
    log.info("%s %s", "Would record" if dry_run else "Recorded", outcome)
    return show(outcome.changes) if dry_run else None


@app.command()
def undo(context: typer.Context, name: TopicName, curator: Curator = None) -> None:
    """Take back your last answer, or your last file of them."""
    topic = open_topic(context, name, curator)
    terms = topic.undo((last := topic.last_step()).number)
    more = f" and {len(terms) - 5:,} more" if len(terms) > 5 else ""
    log.info("Took back %s%s.", last.summary, f": {', '.join(terms[:5])}{more}" * bool(terms))


@app.command("next")
def next_terms(
    context: typer.Context,
    name: TopicName,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=1, help="How many; else 50, or the paper's batch."),
    ] = None,
    unsure: Annotated[bool, typer.Option("--unsure", help="The terms set aside instead.")] = False,
    estimator: Estimator = None,
    output: TableOutput = None,
) -> None:
    """The terms to read, in order. With -o, a sheet to fill in."""
    from kg.curation.queueing import QUEUE, columns_of

    topic = open_topic(context, name, estimator=estimator)
    if output:
        written = counted(topic.sheet(output, limit, unsure=unsure), "term")
        log.info("Wrote %s. Answer them, then: kg curate label %s --file %s", written, name, output)
    else:
        show(rows := columns_of(topic.queue(limit, unsure=unsure), QUEUE[:-2]))
        if not rows and not limit and topic.setup.method == "svm":
            log.info("No unread term has a positive score. Ask for more with -n.")


@app.command()
def search(
    context: typer.Context,
    name: TopicName,
    words: Annotated[list[str], typer.Argument(metavar="ID|TEXT", help="What to look for.")],
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="Hits to list.")] = 20,
    output: TableOutput = None,
) -> None:
    """Find terms, with their labels so far."""
    show(open_topic(context, name).search(" ".join(words), limit=limit), output)
