"""Errors in the shapes that the providers share."""

from typing import Any

from ...jsonio import Object, dig, dumps

FIRST_MEMBERS = 'error detail type:"error" object:" code:" request_id:" statusCode message:"'
MAY_BE_TEXT = " (if this is the model's own JSON, use --from text)"

_FIELDS = {
    "error",
    "type",
    "code",
    "message",
    "status",
    "param",
    "object",
    "request_id",
    "signin_url",
    "statusCode",
    "activityId",
}


def error_in(payload: Object) -> str | None:
    """The provider's own message, if a payload reports an error."""
    if payload.get("error"):
        return message_of(payload["error"])
    if "error" in (payload.get("type"), payload.get("object")):
        return message_of(payload)
    status, kind = payload.get("statusCode"), str(payload.get("type"))
    is_failure = (isinstance(status, int) and status >= 400) or (
        kind.endswith("_error") and payload.keys() >= {"code", "param"}
    )
    if is_failure and "message" in payload:
        return message_of(payload)
    return message_of(payload["detail"]) if payload.keys() == {"detail"} else None


def message_of(error: Any) -> str:
    message = dig(error, "message") or error
    return message if isinstance(message, str) else dumps(message).decode()


def is_error_body(payload: Object) -> bool:
    """Stricter than `error_in`, since a model's own object may have a field named error."""
    has_shape = payload.keys() <= _FIELDS or payload.keys() == {"detail"}
    return bool(error_in(payload) and (has_shape or dig(payload, "error", "message")))
