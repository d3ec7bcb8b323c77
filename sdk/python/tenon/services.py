"""The services of other modules: `call.use(kv.get(key="a"))`. services.pyi has their types."""

from ._request import Services


def __getattr__(name: str) -> Services:
    if name.startswith("__"):
        raise AttributeError(name)
    return Services(name.replace("_", "-"))
