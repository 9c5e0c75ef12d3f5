"""The evidence of other datasets, laid out by the genes that are predicted for."""

from dataclasses import dataclass, field

from scipy import sparse

from kg.prediction.evidence.borrowed import Borrowed
from kg.prediction.records import Tags

INTERACTIONS, HOMOLOGUES = "interaction partners", "sequence homologues"


@dataclass(frozen=True, eq=False)
class Evidence:
    """`networks` are gene by gene, with weights up to 1, by what a reason calls neighbours."""

    networks: dict[str, sparse.csr_array] = field(default_factory=dict)
    domains: Tags | None = None
    borrowed: Borrowed | None = None

    def __bool__(self) -> bool:
        return bool(self.networks or self.domains or self.borrowed)
