"""The `stc` command. Each subcommand imports its work only when it runs."""

import io
import logging
import sys

import typer

from stc.cli import backgrounds, data, evaluate, fonts, lexicon, read, synth, train
from stc.core.errors import StcError
from stc.core.output import printable

app = typer.Typer(
    help="Read Traditional Chinese, Amharic and English from photos. Render, train on and score scene text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(read.read)
app.command()(synth.synth)
app.command()(train.train)
app.command("eval")(evaluate.evaluate)
for group in (lexicon, fonts, backgrounds, data):
    app.add_typer(group.app, no_args_is_help=True)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        from importlib.metadata import version as installed

        print("stc", installed("stc-ocr"))
        raise typer.Exit


class _Messages(logging.Handler):
    """Prints the package's log. An error there is an input file that failed while the job went on."""

    failed = False

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        self.failed |= record.levelno >= logging.ERROR
        tqdm.write(("stc: " if record.levelno >= logging.WARNING else "") + printable(record.getMessage()), sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    log, messages = logging.getLogger("stc"), _Messages()
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [messages], False
    try:
        app(arguments, prog_name="stc")
    except SystemExit as done:
        sys.exit(done.code or int(messages.failed))
    except StcError as error:
        log.error("%s", error)
        sys.exit(error.exit_code)
    except MemoryError:
        log.error("There is not enough memory for this job.")
        sys.exit(1)
    except OSError as error:
        log.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
        sys.exit(1)
