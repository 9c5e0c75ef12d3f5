"""Where other sites describe the ids that a store only cites."""

import re
from urllib.parse import quote

from kg.formats.identifiers import UNIPROT_ACCESSION
from kg.vocab import OBO

_OBO_SPACES = (
    "BFO BSPO BTO CARO CHEBI CL CLO DOID ECO EMAPA ENVO FAO FBbt FOODON GO HP IAO MA MOD MONDO MP "
    "NCBITaxon OBA OBI PATO PO PR RO SO UBERON UO WBbt XAO ZFA"
)
# By prefix in lower case: what the rest of the id looks like, and the address that it completes.
_RESOLVERS = {
    "pmid": (r"\d+", "https://pubmed.ncbi.nlm.nih.gov/{}/"),
    "pmcid": (r"PMC\d+", "https://pmc.ncbi.nlm.nih.gov/articles/{}/"),
    "doi": (r"10\.\d+/\S+", "https://doi.org/{}"),
    "go_ref": (r"\d{7}", "https://geneontology.org/GO_REF/{}"),
    "uniprotkb": (UNIPROT_ACCESSION.pattern, "https://www.uniprot.org/uniprotkb/{}"),
    "uniprotkb-kw": (r"KW-\d+", "https://www.uniprot.org/keywords/{}"),
    "uniprotkb-subcell": (r"SL-\d+", "https://www.uniprot.org/locations/{}"),
    "interpro": (r"IPR\d+", "https://www.ebi.ac.uk/interpro/entry/InterPro/{}/"),
    "pfam": (r"PF\d+", "https://www.ebi.ac.uk/interpro/entry/pfam/{}/"),
    "reactome": (r"R-[A-Z]{3}-[\d.]+", "https://reactome.org/content/detail/{}"),
    "rhea": (r"\d+", "https://www.rhea-db.org/rhea/{}"),
    "ec": (r"\d+(\.\d+){3}", "https://enzyme.expasy.org/EC/{}"),
    "ensembl": (r"ENS[A-Z]+\d+", "https://www.ensembl.org/id/{}"),
    "mgi": (r"MGI:\d+", "https://www.informatics.jax.org/accession/{}"),
    "sgd": (r"S\d+", "https://www.yeastgenome.org/locus/{}"),
    "fb": (r"FB[a-z]{2}\d+", "https://flybase.org/reports/{}"),
    "zfin": (r"ZDB-[\w-]+", "https://zfin.org/{}"),
    "wikipedia": (r"\S+", "https://en.wikipedia.org/wiki/{}"),
    "ncit": (r"C\d+", f"{OBO.base}NCIT_{{}}"),
    **{space.lower(): (r"\d+", f"{OBO.base}{space}_{{}}") for space in _OBO_SPACES.split()},
}


def outside_address(identifier: str) -> str:
    """Empty unless the id is well formed for a site that is known here."""
    prefix, _, local = identifier.partition(":")
    shape, address = _RESOLVERS.get(prefix.lower(), ("", ""))
    return address.format(quote(local, safe="/:")) if re.fullmatch(shape, local) else ""
