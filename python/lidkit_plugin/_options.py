"""Options, which a plugin declares as attributes of its class and reads as plain values."""

import math
import re
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class Option(Generic[Value]):
    """`default` is written as in a config, or as a number. Without one the option is required."""

    type: int  # an LkOptionType
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float, bool] = (0, 0, False)

    def __init__(self, help: str, default: str | float | None = None) -> None:
        if not isinstance(default, str | int | float | None):
            raise TypeError(f"write the default as in a config, such as '1, 2', not {default!r}")
        self.help = help
        self.required = default is None
        self.default = None if default in (None, "") else self.spell(default)

    def __get__(self, plugin: object, owner: object = None) -> Value:
        """Serves type checkers: the value in the plugin's own attributes comes before this."""
        return cast(Value, self)

    def spell(self, default: object) -> str:
        return str(default).lower() if isinstance(default, bool) else str(default)

    def read(self, parsed: Any) -> Value:
        return cast(Value, parsed)

    def row(self, name: str) -> tuple[object, ...]:
        """The fields of an LkOption."""
        return (name, self.help, self.type, self.default, *self.bounds, self.required, self.choices)


class Numeric(Option[Value]):
    """`min` and `max` are inclusive bounds on each number, and `above` an exclusive one."""

    def __init__(
        self,
        help: str,
        default: str | float | None = None,
        *,
        min: float = -math.inf,
        above: float | None = None,
        max: float = math.inf,
    ) -> None:
        super().__init__(help, default)
        if above is not None:
            self.bounds = (above, max, True)
        elif min > -math.inf or max < math.inf:
            self.bounds = (min, max, False)


def numbers(parsed: Any) -> list[float]:
    return cast(list[float], memoryview(parsed[1]).cast("d").tolist())


class Boolean(Option[bool]):
    type = 0

    def read(self, parsed: Any) -> bool:
        return bool(parsed)


class Integer(Numeric[int]):
    type = 1


class Real(Numeric[float]):
    type = 2


class Text(Option[str]):
    type = 3

    def spell(self, default: object) -> str:
        text = str(default)
        if not re.search(r"""[#;|]|^[\s"']|\s$""", text):
            return text
        return f"'{text}'" if '"' in text else f'"{text}"'


class Choice(Option[str]):
    type = 4

    def __init__(self, help: str, default: str | None = None, *, choices: list[str]) -> None:
        super().__init__(help, default)
        self.choices = tuple(choices)

    def read(self, parsed: Any) -> str:
        return self.choices[int(parsed)]


class Range(Numeric[tuple[int, int]]):
    """Such as 1-5, read as (1, 5)."""

    type = 5


class Names(Option[list[str]]):
    type = 6

    def read(self, parsed: Any) -> list[str]:
        return list(parsed[0])


class Integers(Numeric[list[int]]):
    type = 7

    def read(self, parsed: Any) -> list[int]:
        return list(map(int, numbers(parsed)))


class Reals(Numeric[list[float]]):
    type = 8

    def read(self, parsed: Any) -> list[float]:
        return numbers(parsed)


class Weights(Numeric[dict[str, float]]):
    """Such as "en=3, de", where a bare name weighs 1."""

    type = 9

    def read(self, parsed: Any) -> dict[str, float]:
        return dict(zip(parsed[0], numbers(parsed), strict=True))


class Paths(Names):
    """Files for `fit` to read. A saved model holds no path, so there the list is empty."""

    type = 10
