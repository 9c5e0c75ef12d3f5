"""Functions that hand their `**options` on, with signatures that show which there are."""

from collections.abc import Callable, Container
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def with_keywords_of(
    *receivers: Callable[..., object], without: Container[str] = ()
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`help` lists the receivers' keywords as the function's own, and any other is refused."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        *own, _ = signature(function).parameters.values()
        handed_on = [
            parameter
            for receiver in receivers
            for name, parameter in signature(receiver).parameters.items()
            if parameter.kind is parameter.KEYWORD_ONLY and name not in without
        ]
        whole = signature(function).replace(parameters=[*own, *handed_on])

        @wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
            for name in keywords.keys() - whole.parameters.keys():
                raise TypeError(
                    f"{function.__name__}() got an unexpected keyword argument {name!r}"
                )
            return function(*arguments, **keywords)

        checked.__signature__ = whole  # type: ignore[attr-defined]
        return checked

    return decorate
