import pytest

from kg.formats.report import Report
from kg.formats.sequences.xrefs import normalise_xref, read_links

FUNFAM = "1.10.510.10:FF:000001"


@pytest.mark.parametrize(
    ("names", "signature", "link"),
    [
        ("ProSiteProfiles,PROSITE profiles", "PS50011", "PROSITE:PS50011"),
        ("ProSitePatterns,PROSITE patterns", "PS00107", "PROSITE:PS00107"),
        ("Gene3D,CATH-Gene3D", "G3DSA:1.10.510.10", "Gene3D:1.10.510.10"),
        ("FunFam,CATH-FunFam", f"G3DSA:{FUNFAM}", f"FunFam:{FUNFAM}"),
        ("TIGRFAM,NCBIfam,NCBIFAM,JCVI_TIGRFAMS", "TIGR00001", "NCBIfam:TIGR00001"),
        ("Hamap,HAMAP", "MF_00144", "HAMAP:MF_00144"),
        ("SUPERFAMILY,SUPFAM", "SSF55298", "SUPERFAMILY:SSF55298"),
        ("Coils,COILS", "Coil", "Coils:Coil"),
        ("MobiDBLite,MobiDB-lite,MobiDB Lite", "mobidb-lite", "MobiDBLite:mobidb-lite"),
        ("SignalP_EUK,SignalP-Euk", "SignalP-noTM", "SignalP_EUK:SignalP-noTM"),
        ("Phobius,PHOBIUS", "TRANSMEMBRANE", "Phobius:TRANSMEMBRANE"),
        ("PANTHER", "PTHR10000:SF1", "PANTHER:PTHR10000:SF1"),
        ("CDD", "cd00448", "CDD:cd00448"),
    ],
)
def test_versions_5_and_6_give_one_link(tmp_path, names, signature, link):
    rest = f"{signature}\td\t1\t25\t6.0\tT\t17-04-2026\t-\t-\t-\t-\n"
    rows = (f"P38398\t{'F6' * 16}\t847\t{name}\t{rest}" for name in names.split(","))
    (file := tmp_path / "scan.tsv").write_text("".join(rows))
    assert read_links(file, "interproscan", report := Report()) == [("UniProtKB:P38398", link)]
    assert not report.problems
    assert normalise_xref(link) == link


@pytest.mark.parametrize("prefix", ["KW", "SP_KW", "UniProtKB-KW"])
def test_keywords_keep_their_prefix(prefix):
    assert normalise_xref(f"{prefix}:KW-0001") == "UniProtKB-KW:KW-0001"
