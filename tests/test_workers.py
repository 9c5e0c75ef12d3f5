"""`--scheduler` against a real Dask cluster on loopback."""

import os
import signal

import pytest

import kg
from kg.cli.options import workers
from kg.learning import blocks

distributed = pytest.importorskip("distributed")

GENES = "similarity genes --genes sample-genes.txt"


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None
    ) as started:
        yield started


@pytest.fixture
def run(run_kg, sample_store, monkeypatch):
    monkeypatch.setattr("kg.similarity.sets._RESULT_CELLS", 150)
    run_kg("sample", ".")

    def output(command):
        result = run_kg(*command.split())
        assert result.code == 0, result.err
        assert len(result.rows) > 1
        return result.out

    return output


def assert_same(run, cluster, command):
    alone, before = run(command), cluster.scheduler.n_tasks
    assert run(f"{command} --scheduler {cluster.scheduler_address}") == alone
    assert cluster.scheduler.n_tasks > before


@pytest.mark.parametrize(
    "command",
    [
        GENES,
        f"{GENES} --against sample-genes.txt --top 3 --combine simgic",
        "evaluate cross-validation --methods itss,shuffled --folds 3 --sample-genes 30",
    ],
)
def test_blocks_and_folds(run, cluster, command):
    assert_same(run, cluster, command)


def test_simulations(run, cluster, sample_store):
    kg.Topic.create(kg.KnowledgeGraph(sample_store), "fats", keywords=["lipid"]).label(
        yes=["GO:0006644", "GO:0016125"], no=["GO:0006412", "GO:0006915", "GO:0006281"]
    )
    assert_same(run, cluster, "curate simulate fats --method default,svm --start 2/5 --runs 2")


def test_protein_batches(run, run_kg, cluster, monkeypatch):
    run_kg("load", "sample-reference.fasta.gz")
    command = "annotate sample-queries.fasta --search pyhmmer"
    alone, before = run(command), cluster.scheduler.n_tasks
    # Other batches than before, so that the search runs again.
    monkeypatch.setattr("kg.proteins.search.batches.EmbeddedSearch.batch_residues", 500)
    assert run(f"{command} --scheduler {cluster.scheduler_address}") == alone
    assert cluster.scheduler.n_tasks > before


def test_a_killed_worker_loses_nothing(sample_graph, cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("kg.similarity.sets._RESULT_CELLS", 1500)
    genes = sample_graph.view().annotations("human").all_genes().column("gene")[:120]
    alone = kg.gene_similarity(sample_graph, genes)
    score, killed = blocks._block_scores, tmp_path / "killed"

    def die_once(comparison, block):
        if block.start <= 40 < block.stop and not killed.exists():
            distributed.get_worker()  # Raises anywhere else.
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return score(comparison, block)

    monkeypatch.setattr(blocks, "_block_scores", die_once)
    with workers(None, cluster.scheduler_address):
        shared = kg.gene_similarity(sample_graph, genes)
    assert killed.exists()
    assert shared.equals(alone)
