"""What the providers' stop reasons mean."""

import re
from typing import Any

from ...jsonio import Object, dig
from ...signals import DONE, MESSAGES, STOPPED, signal
from .base import Signals
from .errors import error_in

_WHOLE = """stop end_turn stop_sequence complete completed eos eos_token end tool_calls tool_call
    tool_use function_call requires_action load unload null none""".split()
_LIMITS = """length max_tokens max_output_tokens model_length model_context_window_exceeded
    continuation requires_continuation error_limit""".split()
_FILTERS = """refusal content_filter content_filtered guardrail_intervened sensitive safety
    recitation blocklist spii prohibited_content model_armor escalation image_safety
    image_prohibited_content image_recitation pup_limited_disabled error_toxic""".split()
_FAILURES = """error abort aborted cancelled canceled failed incomplete in_progress timeout
    server_timeout network_error insufficient_system_resource repetition pause_turn
    schema_enforcement_failed function_call_filter malformed_function_call malformed_response
    malformed_model_output malformed_tool_use unexpected_tool_call too_many_tool_calls
    missing_thought_signature language other image_other no_image queued compaction
    budget_exceeded max_messages steered reasoning_deadline_exceeded""".split()


def ending(reason: Any, is_bad: bool = False) -> Signals:
    """With `is_bad`, a reason that is not known here is a failure, and not just a warning."""
    if not reason or not isinstance(reason, str):
        return
    name = reason.partition(":")[0].strip().lower().replace("-", "_")
    if repeated := re.fullmatch(r"(\w{3,40}?)\1+", name):  # LangChain adds up its chunks' reasons.
        name = repeated[1]
    stopped = f"the provider stopped the reply: {reason}"
    if name in _LIMITS:
        yield signal("error", MESSAGES["length"], "length")
    elif name in _FILTERS:
        yield signal("error", stopped, "refusal")
    elif name in _FAILURES or is_bad:
        yield signal("error", stopped)
    elif name in _WHOLE:
        yield STOPPED
    else:
        reason = f"the stop reason {reason[:80]} is unknown, and taken for a normal one"
        yield from (signal("warning", reason), DONE)


def endings_in(fields: Object) -> Signals:
    """How a reply ended, from what a library has kept of any provider's response."""
    if error := error_in(fields):
        yield signal("error", error)
    yield signal("refusal", fields.get("refusal"))
    for name in ("finish_reason", "stop_reason", "stopReason", "finishReason", "done_reason"):
        yield from ending(fields.get(name))
    yield from ending(
        dig(fields, "incomplete_details", "reason") or (not error and fields.get("status"))
    )


def is_limit(reason: Any) -> bool:
    return any(meaning.cause == "length" for meaning in ending(reason))


def trouble(reason: Any) -> Signals:
    """`ending` for a format in which something other than the reason ends the turn."""
    return (meaning for meaning in ending(reason) if meaning.type != "done")
