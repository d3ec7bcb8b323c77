"""Calls services as another module would: the fixture `app`, confined like an installed one."""


def add_app(tenon, *requires, **permissions):
    tenon.fixture("app", requires=["db", *requires], permissions=permissions)
    tenon.env["TENON_MODULES_WORKERS"] = "app"


def use(tenon, service, value=None, status=0, **more):
    """The result, or the error. `end` is "commit" or "roll back" for a transaction, and `bytes` goes beside it."""
    result = tenon.tool("use", {"service": service, "input": value or {}, **more}, status=status)
    return result["error"] if status else result
