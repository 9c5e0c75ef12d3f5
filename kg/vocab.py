"""Namespaces. `OWL.Class` is that IRI as an N-Triples term, in angle brackets."""


class Namespace:
    def __init__(self, base: str) -> None:
        self.base = base

    def __getitem__(self, name: str) -> str:
        return f"<{self.base}{name}>"

    def __getattr__(self, name: str) -> str:
        if name.startswith("__"):
            raise AttributeError(name)
        term = self.__dict__[name] = self[name]
        return term


RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
SH = Namespace("http://www.w3.org/ns/shacl#")
SKOS = Namespace("http://www.w3.org/2004/02/skos/core#")
PROV = Namespace("http://www.w3.org/ns/prov#")
DC = Namespace("http://purl.org/dc/elements/1.1/")
DCTERMS = Namespace("http://purl.org/dc/terms/")
FOAF = Namespace("http://xmlns.com/foaf/0.1/")
OBO = Namespace("http://purl.obolibrary.org/obo/")
OIO = Namespace("http://www.geneontology.org/formats/oboInOwl#")
SSSOM = Namespace("https://w3id.org/sssom/")
SEMAPV = Namespace("https://w3id.org/semapv/vocab/")
OL = Namespace("https://w3id.org/ontoloom/")

PREFIXES = {
    "rdf": RDF.base,
    "rdfs": RDFS.base,
    "owl": OWL.base,
    "xsd": XSD.base,
    "sh": SH.base,
    "skos": SKOS.base,
    "prov": PROV.base,
    "dc": DC.base,
    "dcterms": DCTERMS.base,
    "foaf": FOAF.base,
    "obo": OBO.base,
    "oio": OIO.base,
    "oboInOwl": OIO.base,
    "sssom": SSSOM.base,
    "semapv": SEMAPV.base,
    "ol": OL.base,
    "graph": OL.base + "graph/",
}

DEFINITION = OBO.IAO_0000115
REPLACED_BY = OBO.IAO_0100001
IMPORTED_FROM = OBO.IAO_0000412
PART_OF = OBO.BFO_0000050

ASPECTS = {"biological_process": "BP", "molecular_function": "MF", "cellular_component": "CC"}
ROOTS = {"BP": "GO:0008150", "MF": "GO:0003674", "CC": "GO:0005575"}
DEFAULT_RELATIONS = ("is_a", "part_of")
PROTEIN_BINDING = "GO:0005515"
# GO's subset of terms that are too general to annotate to.
DO_NOT_ANNOTATE = "gocheck_do_not_annotate"
