"""Messages and exit statuses: 2 for a user's mistake, 1 for work that failed, 130 for Ctrl-C."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from decontext.errors import DecontextError, RunError
from decontext.support.display import terminal_text


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        return terminal_text(prefix + record.getMessage())


def say(text: str) -> None:
    """Print a result, even where the terminal's encoding lacks some of its characters."""
    encoding = sys.stdout.encoding or "utf-8"
    typer.echo(terminal_text(text).encode(encoding, "backslashreplace").decode(encoding))


def fail(message: str, status: int) -> NoReturn:
    typer.echo(terminal_text(message), err=True)
    raise typer.Exit(status)


@contextmanager
def reporting(recovery: str = "") -> Iterator[None]:
    """Show the library's notices, and turn its errors into a message. `recovery` says how to go on after a stop."""
    logger, handler = logging.getLogger("decontext"), logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    except BrokenPipeError:
        raise
    except (RunError, OSError) as error:
        fail(f"Error: {str(error).rstrip('.')}. {recovery}".strip(), 1)
    except MemoryError:
        fail(f"Error: There is not enough memory. {recovery}".strip(), 1)
    except DecontextError as error:
        fail(f"Error: {error}", 2)
    except KeyboardInterrupt:
        fail(f"\nInterrupted. {recovery}".rstrip(), 130)
    finally:
        logger.removeHandler(handler)
