"""How the parts of a repair give up."""


class Refusal(Exception):
    """Mending this would lose data, or be a guess."""


def require(condition: object) -> None:
    if not condition:
        raise Refusal
