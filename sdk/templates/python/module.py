from tenon import Error, Module

module = Module()


# A verb and a tool at once. The schema, the flags and the help come from the function.
@module.action("module-name hello", tool_name="module-name_hello", read_only=True)
def hello(name: str) -> str:
    """Greet someone

    Args:
        name: Who to greet
    """
    if not name:
        raise Error("validation", "the name is empty", "Say who to greet.")
    return f"Hello, {name}!"


# A section of AGENTS.md.
module.fragment("module-name", "Greet people with `tenon module-name hello`.")

# What an agent is told when it may not write such a path.
module.ro_hint(".agents/greetings/**", "Run `tenon module-name hello` instead.")
