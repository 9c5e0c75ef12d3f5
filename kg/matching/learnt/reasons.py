"""The evidence for a pair in words."""

from collections.abc import Iterator, Mapping

from kg.matching.clues import Clues
from kg.matching.structural.properties import Signatures
from kg.matching.structural.repair import Pair
from kg.matching.terminology import CLASS

BACKGROUND, STRUCTURE = "BackgroundKnowledgeBasedMatching", "StructuralMatching"
LIKE_DEFINITIONS = 0.3


def explain(
    clues: Clues, signatures: Signatures, pair: Pair, features: Mapping[str, float]
) -> tuple[str, str]:
    """A term of the Semantic Mapping Vocabulary, and the reasons."""
    grounds = list(_grounds(clues, pair)) or [("UnspecifiedMatching", "the names are unlike")]
    kinds = {kind for kind, _ in grounds if kind != STRUCTURE} or {STRUCTURE}
    reasons = [reason for _, reason in grounds]
    if clues.is_separated(pair):
        reasons.append("the background tells them apart")
    if clues.source.entities[pair[0]].kind == CLASS:
        for where in "above", "below":
            if (share := features[f"classes {where} agree"]) or features[f"classes {where} differ"]:
                reasons.append(f"classes {where} agree {share:.0%}")
    else:
        reasons.append("domains {}, ranges {}".format(*signatures.compare(pair)))
    if (cosine := features["definitions agree"] ** 2) > LIKE_DEFINITIONS:
        reasons.append(f"definitions agree {cosine:.0%}")
    elif features["definitions unrelated"] > 0.5:
        reasons.append("the definitions are unrelated")
    if features["has another match"]:
        reasons.append("another term fits better")
    return kinds.pop() if len(kinds) == 1 else "CompositeMatching", "; ".join(reasons)


def _grounds(clues: Clues, pair: Pair) -> Iterator[tuple[str, str]]:
    if shared := clues.shared.get(pair):
        further = f", and {shared.number - 1} more in common" if shared.number > 1 else ""
        is_lent = shared.one.via or shared.other.via
        yield (
            BACKGROUND if is_lent else "LexicalMatching",
            f"{shared.one} = {shared.other}{further}",
        )
    elif alike := clues.resembling.get(pair):
        notes = f" ({', '.join(alike.comparison.notes)})" if alike.comparison.notes else ""
        yield "LexicalSimilarityThresholdMatching", f"{alike.one} resembles {alike.other}{notes}"
    if citation := clues.citations.get(pair):
        yield BACKGROUND, citation.reason
    if bridge := clues.bridges.get(pair):
        yield BACKGROUND, bridge[1]
    if not shared and (children := clues.children.get(pair)):
        yield STRUCTURE, f"{children[1]} of their children match"
    if pair in clues.look_alikes:
        yield STRUCTURE, "no other relation joins these classes"
