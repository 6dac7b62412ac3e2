"""Verdicts, verification and the report. None of these trains anything that the archive holds."""

from pathlib import Path
from typing import Any

import click

from biorepro.cli import options, streams
from preprocessing import files, outputs

_results = click.option(
    "--results", type=options.EXISTING_FOLDER, help="An archive of runs [ours]."
)
_fresh = click.option(
    "--fresh", is_flag=True, help="Judge the runs that you have trained, and not the archive's."
)


@options.command()
@click.argument("name", metavar="[ID]", required=False)
@_results
@_fresh
@options.claims
@options.i2b2
@options.table_format
@options.as_json
def claims(name: str | None, form: str, as_json: bool, **sources: Any) -> None:
    """Print the verdict on every claim, or explain the verdict on one.

    With --i2b2, the clinical runs are done if need be.
    """
    from experiments import papers
    from experiments.report import answers, explanations, findings, verdict_data

    options.refuse_together("--fresh", sources["fresh"], {"--results": sources["results"]})
    study = papers.study(**sources)
    verdicts = [study.verdict(name)] if name else study.verdicts
    answer = answers.answers(study)
    if as_json or form == "json":
        data = list(map(verdict_data.data, verdicts))
        if name:
            data[0]["explanation"] = dict(explanations.explain(study, verdicts[0]))
        streams.print_json({"claims": data, "answers": dict(answer), "ours": study.ours})
        return
    if form == "csv":
        streams.print_csv(
            [verdict_data.tidy(verdict) | {"ours": study.ours} for verdict in verdicts]
        )
        return
    if name:
        sections: list[Any] = explanations.explain(study, verdicts[0])
    else:
        streams.print_sheets([*findings.details(study), findings.tally(study)], form)
        click.echo()
        sections = [(paper, [text]) for paper, text in answer]
    streams.print_prose([("Whose runs", [answers.basis(study)]), *sections], form)


@options.command()
@_results
@click.option(
    "--docs",
    "checkout",
    type=options.EXISTING_FOLDER,
    help="The folder with README.md and docs/ [this checkout].",
)
@click.option("--jobs", type=click.IntRange(1), help="Corpora at a time [one a core].")
def verify(results: Path | None, checkout: Path | None, jobs: int | None) -> None:
    """Score the archived predictions again, and check the generated tables. Trains nothing."""
    from experiments import papers

    findings = papers.verify(results, checkout or outputs.checkout(), jobs)
    sections = {
        "Checked": findings.checked,
        "NOT checked": findings.unchecked,
        "FAILED": findings.problems,
    }
    for label, lines in sections.items():
        for line in lines:
            click.echo(f"{label}: {line}")
    if findings.problems:
        raise click.ClickException(f"verification failed in {len(findings.problems)} places")
    if findings.unchecked:
        raise click.ClickException(
            "what was checked agrees, but not everything could be checked. Running this again "
            "resumes any download; without a network, set BIOREPRO_MIRROR (docs/data.md)"
        )
    click.echo("Everything agrees.")


@options.command()
@click.option("--out", type=options.NEW_FILE, default="out/report.html", show_default=True)
@_results
@_fresh
@options.claims
def report(out: Path, results: Path | None, fresh: bool, extra_claims: Path | None) -> None:
    """Write the verdicts, tables, plots and mistakes as one HTML page."""
    from experiments import papers
    from experiments.report import page

    options.refuse_together("--fresh", fresh, {"--results": results})
    outputs.check_writable(out)
    outputs.check_kind(out, outputs.PAGE)
    files.write(out, page.render(papers.study(results, extra_claims, fresh=fresh)))
    click.echo(f"Wrote {out}")


@options.command()
def publish() -> None:
    """Write the archive's results into the README and docs of this checkout."""
    from experiments import papers
    from experiments.report import docs

    if not (root := outputs.checkout()):
        raise click.ClickException("this works only in a checkout, installed with `make install`")
    docs.publish(papers.study(), root)


COMMANDS = [claims, verify, report, publish]
