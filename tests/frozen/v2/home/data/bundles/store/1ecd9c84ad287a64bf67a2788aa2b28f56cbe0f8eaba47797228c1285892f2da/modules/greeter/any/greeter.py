from tenon import Module

module = Module()


@module.action("hello", read_only=True)
def greet(name: str) -> str:
    return f"Hello, {name}!"
