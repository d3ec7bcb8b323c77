"""Tenon's SDK for modules in Python. docs/scripts.md is its manual.

from tenon import Module

module = Module()

@module.action("hello", read_only=True)
def greet(name: str) -> str:
    "Greet someone"
    return f"Hello, {name}!"
"""

from ._call import AsyncCall, Call, Instance
from ._module import Field, Module
from ._request import Request
from ._results import Content, Error, Reply, Response

__all__ = ["AsyncCall", "Call", "Content", "Error", "Field", "Instance", "Module", "Reply", "Request", "Response"]
