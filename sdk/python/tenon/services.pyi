# tools/contracts writes this file.
from builtins import list as _list
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from typing_extensions import NotRequired

from ._request import Request, Services


def __getattr__(name: str) -> Services: ...
