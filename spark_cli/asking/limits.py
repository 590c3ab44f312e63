"""A provider's limits: what a failed call's message says of them, and how long to wait."""

import re
import threading
import time
from typing import Literal

Limit = Literal["busy", "quota", "too long"]

PATIENCE = 600
"""For how many seconds a busy model is waited for, since the last call that worked."""
_FIRST_WAIT = 1.0
_LONGEST_WAIT = 60.0

_STATUS = r"(?:^|(?:error|code|status|http[/\d.]*)\W{0,4})(?:%s)\b"
_SAYS_WHEN = r"retry ?(?:in|after|delay)|try again in|per.?minute"
_OVER_QUOTA = "exceeded your current quota|quota exceeded for"
# The first that matches decides. OpenAI gives all three the status 429.
_LIMITS: list[tuple[Limit, str]] = [
    (
        "too long",
        r"context_length_exceeded|maximum context|(?:prompt|input|string) (?:is )?too long"
        r"|exceed(?:s|ed)? [\w' ]{0,30}context|context (?:length|window|size) exceeded"
        r"|longer than the context"
        r"|request(?:_| | entity )too.large|input token count.{0,30} exceeds|" + _STATUS % "413",
    ),
    (
        "quota",
        r"insufficient.(?:quota|balance|credits|funds)|credit.balance|billing.hard.limit"
        r"|(?<!not your )usage limit|hit your (?!rate)[\w -]{0,20}limit|(?:-hour|weekly) limit"
        r"|per-?day|payment required|" + _STATUS % "402",
    ),
    # Gemini says this of a minute's allowance too, but then adds when to come back.
    ("quota", rf"^(?!.*(?:{_SAYS_WHEN})).*(?:{_OVER_QUOTA})"),
    (
        "busy",
        r"rate[ _-]limit|ratelimit(?:error|exceeded)|too many requests|overloaded|throttl"
        rf"|resource.(?:has been )?exhausted|{_OVER_QUOTA}|limiting requests"
        r"|server (?:is )?busy|service.?unavailable|high demand"
        r"|(?:at|over) capacity|" + _STATUS % "429|503|529",
    ),
]
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|s|m|h)[a-z]*"
_WAIT = rf"(?:again|retry|wait)[\W_]*(?:in|after|delay|for)?\W*((?:{_AMOUNT} ?)+)"
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}


def limit_in(message: str) -> Limit | None:
    """The words of a traceback's code, a path, a URL or a flag don't count."""
    text = re.sub(r"(?m)^(?:traceback .*)(?:\n[ \t].*)*", "", message.lower())
    text = " ".join(re.sub(r"(?<![\w/])(?:https?:/|\.{0,2}/|--)[\w./%-]+", "", text).split())
    return next((limit for limit, pattern in _LIMITS if re.search(pattern, text)), None)


def wait_in(message: str) -> float | None:
    """The seconds that a message asks for, as in `try again in 1m12.5s` or `Retry-After: 30`."""
    if asked := re.search(_WAIT, text := message.lower()):
        return sum(float(n) * _SECONDS[unit] for n, unit in re.findall(_AMOUNT, asked[1]))
    header = re.search(r"retry.after\W*(\d{1,9}(?:\.\d+)?)", text)
    return float(header[1]) if header else None


class Patience:
    """The wait for a busy model. All the jobs of a run share one."""

    def __init__(self) -> None:
        self.resume_at = 0.0
        """No call starts before this time, on the monotonic clock."""
        self._lock = threading.Lock()
        self._give_up_at: float | None = None
        self._wait = _FIRST_WAIT

    def renew(self) -> None:
        """A call has worked."""
        with self._lock:
            self._give_up_at, self._wait = None, _FIRST_WAIT

    def bear(self, message: str) -> bool:
        """Put off all calls, as this message asks. Returns False if that is too long to wait."""
        now, asked = time.monotonic(), wait_in(message)
        with self._lock:
            self._give_up_at = self._give_up_at or now + PATIENCE
            if now + (asked or 0) >= self._give_up_at:
                return False
            if now >= self.resume_at:  # The calls that fail during a wait don't lengthen the next.
                # A message that keeps asking for a few milliseconds is slowly believed less.
                wait = self._wait if asked is None else self._wait / 10
                self.resume_at = min(now + wait, self._give_up_at)
                self._wait = min(2 * self._wait, _LONGEST_WAIT)
            self.resume_at = max(self.resume_at, now + (asked or 0))
            return True
