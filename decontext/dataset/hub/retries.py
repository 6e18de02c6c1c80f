"""Waiting out the Hub's temporary faults, and turning its other errors into messages."""

import json
import logging
import re
import time
from collections.abc import Callable
from typing import TypeVar

from huggingface_hub.errors import HTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import parse_ratelimit_headers

from decontext.errors import DecontextError, RunError

T = TypeVar("T")

WAITS = (1, 2, 4, 8, 16)  # seconds before each retry, unless the Hub names its own
_LONGEST_WAIT = 3600
# 409 and 412: someone else committed since we read the repository.
_TEMPORARY_STATUSES = frozenset({408, 409, 412, 429, 500, 502, 503, 504})
_STATUS_IN_TEXT = re.compile(r"HTTP status \w+ error \((\d{3})")  # as Xet words it

_log = logging.getLogger(__name__)


def retrying(attempt: Callable[[], T], repo: str, progress: Callable[[], int] | None = None) -> T:
    """Call `attempt` until it returns. Whenever the count `progress` has risen, the retries start afresh."""
    waits, done = iter(WAITS), 0
    while True:
        try:
            return attempt()
        except OfflineModeIsEnabled as error:
            raise DecontextError("Offline mode is on. Unset HF_HUB_OFFLINE to push.") from error
        except (HTTPError, RuntimeError, ValueError, OSError) as raised:
            # The client wraps the failure of an upload or a download in an error of another type.
            failure = next((error for error in (raised, raised.__cause__) if isinstance(error, HTTPError)), raised)
            status, reason = status_of(failure), " ".join(str(failure).split())[:300]
            if status in (401, 403) or (isinstance(failure, PermissionError) and failure.errno is None):
                raise DecontextError(
                    f"The Hub refused the token for {repo} (HTTP {status or 401}). Log in with a token that can write "
                    "there: run `hf auth login`, or set HF_TOKEN."
                ) from raised
            if progress and progress() > done:
                waits, done = iter(WAITS), progress()
            if not _is_temporary(failure, status) or (wait := next(waits, None)) is None:
                raise RunError(f"The Hub did not take {repo}: {reason}") from raised
            wait = _asked_wait(failure, wait)
            cause = f"The Hub answered {status}" if status else "The Hub gave no usable answer"
            _log.warning("%s. Trying again in %d s.", cause, wait)
            time.sleep(wait)


def status_of(error: BaseException) -> int | None:
    """Return the HTTP status behind an error, if it had one."""
    if (response := getattr(error, "response", None)) is not None:
        return int(response.status_code)
    return int(match[1]) if (match := _STATUS_IN_TEXT.search(str(error))) else None


def _is_temporary(error: BaseException, status: int | None) -> bool:
    if status is not None:
        return status in _TEMPORARY_STATUSES
    # The client parses the card validator's answer, which may be a proxy's error page, before it checks the status.
    if isinstance(error, HTTPError | json.JSONDecodeError):
        return True
    # Xet's network errors are OSErrors too, but unlike those of our own disk they have no number.
    return isinstance(error, OSError) and error.errno is None


def _asked_wait(error: BaseException, default: int) -> int:
    """Return the seconds for which the Hub's answer asks us to wait."""
    headers = getattr(getattr(error, "response", None), "headers", {})
    # Every answer states the rate limit, but only an exhausted one is a reason to wait.
    if (limit := parse_ratelimit_headers(headers)) and (limit.remaining == 0 or status_of(error) == 429):
        return min(limit.reset_in_seconds + 1, _LONGEST_WAIT)
    asked = headers.get("Retry-After", "")
    return min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else default
