"""Verdicts, verification and the report. None of these trains anything that the archive holds."""

from dataclasses import asdict
from pathlib import Path

import click

from experiments import commands

_results = click.option(
    "--results",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="An archive of runs [ours].",
)


@click.command()
@_results
@commands.claims_option
@commands.i2b2_option
@commands.form_option
@commands.json_option
def claims(
    results: Path | None, extra_claims: Path | None, i2b2: Path | None, form: str, as_json: bool
) -> None:
    """Print the verdict on every claim. With --i2b2, the clinical runs are done if need be."""
    from experiments import archive
    from experiments.report import findings
    from experiments.study import Study

    verdicts = Study.archived(results or archive.FOLDER, extra_claims, i2b2).verdicts
    if as_json or form == "json":
        commands.print_json(
            {"claims": [asdict(v) | {"figure_inside": v.figure_inside} for v in verdicts]}
        )
    else:
        commands.print_sheets([*findings.details(verdicts), findings.tally(verdicts)], form)


@click.command()
@_results
@click.option(
    "--docs",
    "checkout",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with README.md and docs/ [this checkout].",
)
def verify(results: Path | None, checkout: Path | None) -> None:
    """Score the archived predictions again, and check every published result. Trains nothing."""
    from experiments import archive, verification
    from experiments.report import docs

    outcome = verification.verify(results or archive.FOLDER, checkout or docs.checkout())
    for label, lines in (
        ("Checked", outcome.checked),
        ("NOT checked", outcome.unchecked),
        ("FAILED", outcome.problems),
    ):
        for line in lines:
            click.echo(f"{label}: {line}")
    if outcome.problems:
        raise click.ClickException(f"verification failed in {len(outcome.problems)} places")
    click.echo("What was checked agrees." if outcome.unchecked else "Everything agrees.")


@click.command()
@click.option("--out", type=commands.NEW_FILE, default="out/report.html", show_default=True)
@_results
@commands.claims_option
def report(out: Path, results: Path | None, extra_claims: Path | None) -> None:
    """Write the verdicts, tables, plots and mistakes as one HTML page."""
    from experiments import archive
    from experiments.report import page
    from experiments.study import Study
    from preprocessing import files

    if extra_claims:
        commands.protect(extra_claims, out)
    files.write(out, page.render(Study.archived(results or archive.FOLDER, extra_claims)))
    click.echo(f"Wrote {out}")


@click.command()
def publish() -> None:
    """Write the archive's results into the README and docs of this checkout."""
    from experiments.report import docs
    from experiments.study import Study

    if not (root := docs.checkout()):
        raise click.ClickException("this works only in a checkout, installed with `make install`")
    docs.publish(Study.archived(), root)


COMMANDS = [claims, verify, report, publish]
