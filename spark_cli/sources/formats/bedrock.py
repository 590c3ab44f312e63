"""Amazon Bedrock Converse, as a whole body."""

from ...jsonio import Object, dig
from ...signals import BREAK, signal
from .base import Format, Signals, objects, usage
from .endings import ending, is_limit


class Reader(Format):
    first_members = (
        "metrics:{ output:{ stopReason usage ResponseMetadata additionalModelResponseFields"
    )

    @staticmethod
    def recognises(payload: Object) -> bool:
        return "stopReason" in payload and isinstance(dig(payload, "output", "message"), dict)

    def read(self, payload: Object) -> Signals:
        self.is_over, blocks = True, objects(dig(payload, "output", "message", "content"))
        for block in blocks:
            thought = block.get("reasoningContent")
            yield signal("reasoning", dig(thought, "reasoningText", "text") or dig(thought, "text"))
            for part in (block, *objects(dig(block, "citationsContent", "content"))):
                yield signal("text", part.get("text"))
            if (call := block.get("toolUse")) or block.get("toolResult"):
                yield BREAK
            if call and dig(call, "type") != "server_tool_use":
                is_cut = block is blocks[-1] and is_limit(payload.get("stopReason"))
                yield from self.whole_call(dig(call, "name"), dig(call, "input"), is_cut)
        yield from usage(payload.get("usage"), "inputTokens", "outputTokens")
        yield from ending(payload.get("stopReason"))
