import sqlite3
from contextlib import closing

import pytest
from openpyxl import Workbook

import kg
from kg.formats.report import Report
from kg.formats.tables import schemas
from kg.formats.tables.sql_tables import read_ddl
from kg.formats.triples import text
from kg.vocab import DEFINITION, OWL, RDF, RDFS, XSD

DDL = """
CREATE TABLE gene (id INTEGER PRIMARY KEY, symbol TEXT, length REAL);
CREATE TABLE oncogene (id INTEGER PRIMARY KEY REFERENCES gene (id), disease_name TEXT);
CREATE TABLE site (id INTEGER, target_id INTEGER, PRIMARY KEY (id),
                   FOREIGN KEY (target_id) REFERENCES gene (id));
CREATE TABLE overlaps (a INTEGER REFERENCES site, b INTEGER REFERENCES gene);
"""


def term(local):
    return f"<{schemas.SCHEMAS}db#{local}>"


def read(path, format):
    return set(schemas.read(path, format, Report()))


def sql(tmp_path, content):
    (tmp_path / "db.sql").write_text(content)
    return read(tmp_path / "db.sql", "sql")


def test_tables_columns_and_keys(tmp_path):
    assert sql(tmp_path, DDL) >= {
        (term("gene"), RDF.type, OWL.Class),
        (term("gene.length"), RDFS.domain, term("gene")),
        (term("gene.length"), RDFS.range, XSD.double),
        (term("oncogene"), RDFS.subClassOf, term("gene")),
        (term("site.has_target"), RDFS.range, term("gene")),
        (term("overlaps"), RDF.type, OWL.ObjectProperty),
        (term("oncogene.has_disease"), RDFS.range, term("disease")),
    }


def test_sqlite_agrees_with_its_sql(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db.sqlite")) as database:
        database.executescript(DDL)
    assert read(tmp_path / "db.sqlite", "sqlite") == sql(tmp_path, DDL)


def test_dumps_of_other_dialects(tmp_path):
    triples = sql(
        tmp_path,
        """/*!40101 SET NAMES utf8 */;
        CREATE TABLE IF NOT EXISTS `lab`.`gene` (
          `key` varchar(20) COMMENT 'It''s unique; mostly',
          end int(10) unsigned,  -- last base, inclusive
          kind enum('a,b', 'c)'),
          KEY by_end (end), UNIQUE KEY (`key`)
        ) ENGINE=InnoDB COMMENT='A locus';
        INSERT INTO gene VALUES ('CREATE TABLE fake (x int);', 1, 'it\\'s');
        CREATE TABLE [dbo].[Binding site] ([gene key] nvarchar(20))
        GO
        CREATE TABLE public."probe" (id serial, gene text, tags text[]);
COPY public.probe (id) FROM stdin;
1\tit's
\\.
        ALTER TABLE ONLY public.probe ADD CONSTRAINT fk FOREIGN KEY (gene) REFERENCES lab.gene(key);
        COMMENT ON COLUMN public.probe.tags IS 'Free text';""",
    )
    tables = read_ddl(tmp_path / "db.sql", Report())
    assert {table.name: [column.name for column in table.columns] for table in tables} == {
        "gene": ["key", "end", "kind"],
        "Binding site": ["gene key"],
        "probe": ["id", "gene", "tags"],
    }
    assert triples >= {
        (term("gene"), DEFINITION, text("A locus")),
        (term("gene.key"), DEFINITION, text("It's unique; mostly")),
        (term("gene.end"), DEFINITION, text("last base, inclusive")),
        (term("probe.tags"), DEFINITION, text("Free text")),
        (term("probe.has_gene"), RDFS.range, term("gene")),
    }


CLEAN = "Gene Symbol,Sites total,Sites 8mer,Score\nSox5,2,1,0.5\n"


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "Predicted targets,,,\n\n" + CLEAN,
        "Identity,Details,,\n" + CLEAN,
        "Gene Symbol,Sites,,Score\n,total,8mer,\nSox5,2,1,0.5\n",
    ],
)
def test_untidy_headers(tmp_path, content):
    (tmp_path / "db.csv").write_text(CLEAN)
    clean = read(tmp_path / "db.csv", "headers")
    assert clean >= {
        (term("Gene"), RDF.type, OWL.Class),
        (term("db.Score"), RDFS.range, XSD.double),
    }
    (tmp_path / "db.csv").write_text(content, newline="")
    assert read(tmp_path / "db.csv", "headers") == clean


def test_a_workbook_loads_as_an_ontology(tmp_path):
    book = Workbook()
    book.active.append(["miRNA Name", "Rank"])
    book.active.append(["miR-1", 1])
    book.save(tmp_path / "db.xlsx")
    graph = kg.KnowledgeGraph()
    graph.load(tmp_path / "db.xlsx", format="headers")
    assert graph.search("miRNA").term.tolist()[0] == "db:miRNA"


@pytest.mark.parametrize(
    ("name", "format", "content", "message"),
    [
        ("a.sql", "sql", "SELECT 1;", "defines no table"),
        ("a.sql", "sql", "\nCREATE TABLE gene (id int,", "line 2: the columns of gene"),
        ("a.db", "sqlite", "plain text", "not a SQLite database"),
        ("a.db", "sqlite", "SQLite format 3\0" + "x" * 200, "Cannot read"),
        ("a.csv", "headers", "Sox5,2,1\nSox6,3,1\n", "starts with data"),
    ],
)
def test_faults(tmp_path, name, format, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(kg.InputError, match=message):
        read(tmp_path / name, format)


def test_a_real_dump(data):
    assert len(read_ddl(data / "align/tables/imirna_raw_schema.sql", Report())) == 24


def test_conditional_columns_and_unfinished_comments(tmp_path):
    (tmp_path / "db.sql").write_text(
        "CREATE TABLE gene (id INT); ALTER TABLE gene ADD COLUMN IF NOT EXISTS symbol TEXT;\n"
        "COMMENT ON TABLE gene IS NULL; COMMENT ON"
    )
    [table] = read_ddl(tmp_path / "db.sql", Report())
    assert ([column.name for column in table.columns], table.comment) == (["id", "symbol"], "")


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE [dbo].[gene] ([id] [int] IDENTITY(1,1), [symbol] [nvarchar](20) NOT NULL,"
        " CONSTRAINT [pk] PRIMARY KEY CLUSTERED ([id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY])"
        " ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]",
        'CREATE TABLE "lab"."gene" ("id" NUMBER(6,0) NOT NULL ENABLE, "symbol" VARCHAR2(20 BYTE),'
        ' CONSTRAINT "pk" PRIMARY KEY ("id") USING INDEX ENABLE) SEGMENT CREATION IMMEDIATE',
        "CREATE TABLE gene (id UNSIGNED BIG INT PRIMARY KEY ON CONFLICT REPLACE, symbol) WITHOUT ROWID",
        "CREATE TABLE gene (id int(5) unsigned zerofill, symbol char(9) binary,"
        " PRIMARY KEY (id) USING BTREE) TYPE=MyISAM",
    ],
    ids=["SQL Server", "Oracle", "SQLite", "MySQL"],
)
def test_a_vendors_own_words_are_passed_over(tmp_path, statement):
    (tmp_path / "db.sql").write_text(statement)
    [table] = read_ddl(tmp_path / "db.sql", Report())
    assert [column.name for column in table.columns] == ["id", "symbol"]
    assert table.primary_key == ["id"]
