"""What the providers' stop reasons mean."""

from typing import Any

from ...signals import DONE, signal
from .base import Signals

_LIMITS = (
    """length max_tokens max_output_tokens model_length model_context_window_exceeded""".split()
)
_FILTERS = """refusal content_filter safety recitation blocklist spii prohibited_content""".split()
_FAILURES = """error abort cancelled failed insufficient_system_resource""".split()


def ending(reason: Any, is_bad: bool = False) -> Signals:
    """With `is_bad`, a reason that is not known here is a failure too."""
    if not reason or not isinstance(reason, str):
        return
    name, stopped = reason.lower(), f"the provider stopped the reply: {reason}"
    if name in _LIMITS:
        yield signal("error", "the reply reached its token limit", "length")
    elif name in _FILTERS:
        yield signal("error", stopped, "refusal")
    elif name in _FAILURES or is_bad:
        yield signal("error", stopped)
    else:
        yield DONE
