from kg.formats.report import Report


def test_every_case_is_counted_and_a_few_distinct_ones_shown():
    report = Report()
    for gene in "AAABCD":
        report.warn("skipped", gene)
    assert report.warnings() == ["skipped (6), as in A; B; C"]
