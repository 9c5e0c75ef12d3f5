"""Which findings stop a release, by `fail_on` or by a project's settings for the ODK."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from kg.errors import InputError, ShapeError
from kg.formats.files import File, open_text
from kg.formats.owl.vocabulary import is_true
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.logical_faults import INCONSISTENT, SAME_AS_ANCESTOR, UNASSERTED, UNSATISFIABLE
from kg.graph.shacl.project_checks import is_edit_file
from kg.graph.shacl.validation import ValidationReport, robots_rules
from kg.progress import log
from kg.vocab import OWL

RULES_SHOWN = 10
LEVELS = "ERROR", "WARN", "INFO"

_OF_LAYOUT = "label_whitespace", "label_formatting"


class ReleaseRefusedError(ShapeError):
    """`waivable` has the rules that stopped it, unless one shows that its hierarchy is void."""

    def __init__(self, message: str, waivable: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.waivable = waivable


class Strictness(NamedTuple):
    """Findings at the `failing` levels stop a release. Errors by the `allowed` rules do not."""

    failing: Sequence[str]
    allowed: frozenset[str] = frozenset()

    @classmethod
    def of(cls, source: File, fail_on: str | None) -> "Strictness":
        """Without `fail_on`, an `x-odk.yaml` beside `x-edit.owl` decides."""
        file = Path(source)
        settings = file.parent / f"{file.name.partition('-edit.')[0]}-odk.yaml"
        if fail_on is not None or not (is_edit_file(source) and settings.is_file()):
            return cls(_levels_down_to(fail_on or "ERROR"))
        log.info("Following %s.", settings)
        said = _read_settings(settings)
        places = "robot/report/fail_on", "robot_report/fail_on", "report_fail_on"
        # The ODK's report stops nothing unless it is told to.
        level = next(filter(None, (_at(said, place) for place in places)), "none")
        try:
            failing = _levels_down_to("none" if level in ("null", "~") else level)
        except InputError as error:
            raise InputError(f"{settings}: {error}") from error
        allowed = set() if failing else robots_rules()
        if _at(said, "allow_equivalents") == "all":
            allowed.add(UNASSERTED)
        return cls(failing or LEVELS[:1], frozenset(allowed))

    def judged(self, source: File, report: ValidationReport) -> ValidationReport:
        """The report, with the errors that do not stop a release as warnings. Others raise."""
        errors = [found for found in report.findings if found.level == "ERROR"]
        misshapen = sorted({found.focus for found in errors if found.rule in _OF_LAYOUT})
        obsolete = _obsolete(report, misshapen)

        def passes(found: Finding) -> bool:
            is_retired_label = found.rule in _OF_LAYOUT and found.focus in obsolete
            return (
                is_retired_label or found.rule in self.allowed or found.problem == SAME_AS_ANCESTOR
            )

        passed = set(filter(passes, errors))
        report = replace(
            report,
            findings=[f._replace(level="WARN") if f in passed else f for f in report.findings],
        )
        if any(report.counts[level] for level in self.failing):
            raise self._refusal(source, report)
        if passed:
            lines = _by_rule(replace(report, findings=list(passed)))
            log.warning("%s", "\n".join(["These faults do not stop a release:", *lines]))
        return report

    def _refusal(self, source: File, report: ValidationReport) -> ReleaseRefusedError:
        cause = "errors" if len(self.failing) == 1 else report.summary
        stopping = [found for found in report.findings if found.level in self.failing]
        lines = [
            f"{source} was not released, because it has {cause}:",
            *_by_rule(replace(report, findings=stopping)),
            "`kg validate` lists them all.",
        ]
        rules = sorted({found.rule for found in stopping})
        is_void = INCONSISTENT in rules or UNSATISFIABLE in rules
        return ReleaseRefusedError("\n".join(lines), [] if is_void else rules)


def _levels_down_to(fail_on: str) -> Sequence[str]:
    if (level := str(fail_on).upper()) not in (*LEVELS, "NONE"):
        raise InputError(f"A release fails on {', '.join(LEVELS)} or NONE, not on {fail_on}.")
    return LEVELS[: LEVELS.index(level) + 1] if level in LEVELS else ()


def _read_settings(file: Path) -> Any:
    import yaml

    try:
        with open_text(file) as stream:
            return yaml.load(stream.read(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(
            f"{file} is not sound YAML. Mend it, or give --fail-on. {error}"
        ) from error


def _at(settings: Any, place: str) -> str:
    for key in place.split("/"):
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, str) else ""


def _obsolete(report: ValidationReport, terms: Sequence[str]) -> set[str]:
    if not terms:
        return set()
    said = report.view.solve("statements_about", [report.dataset], subject=terms).rows
    return {
        term for term, predicate, value in said if predicate == OWL.deprecated and is_true(value)
    }


def _by_rule(report: ValidationReport) -> list[str]:
    rows = [dict(zip(report.rows.columns, row, strict=True)) for row in report.rows]
    first = {row["rule"]: row for row in reversed(rows)}
    return [
        "  {rule} ({count:,}, as at {term}): {problem} {remedy}".format(count=count, **first[rule])
        for rule, count in Counter(row["rule"] for row in rows).most_common(RULES_SHOWN)
    ]
