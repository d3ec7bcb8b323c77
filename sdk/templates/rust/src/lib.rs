#![deny(unsafe_code)]

use tenon::{Call, Code, Data, Error, Module, Result};

/// The schema, the flags and the help all come from this.
#[derive(Data)]
struct Hello {
    /// Who to greet
    #[tenon(positional)]
    name: String,
}

fn hello(input: Hello, _call: &Call) -> Result<String> {
    if input.name.is_empty() {
        return Err(Error::new(Code::Validation, "the name is empty").hint("Say who to greet."));
    }
    Ok(format!("Hello, {}!", input.name))
}

/// Runs at build time and at each boot, so it only declares.
fn define(module: &mut Module) {
    // A verb and a tool at once.
    module
        .action("module-name hello", "Greet someone", hello)
        .tool_name("module-name_hello")
        .read_only();

    // A section of AGENTS.md.
    let guidance = "Greet people with `tenon module-name hello`.";
    module.fragment("module-name", 200, guidance);

    // What an agent is told when it may not write such a path.
    module.ro_hint(
        ".agents/greetings/**",
        "Run `tenon module-name hello` instead.",
    );
}

tenon::module!(define);

#[cfg(test)]
mod tests {
    use tenon::{testing::Host, Code, Result};

    #[test]
    fn the_verb_and_the_tool_greet_by_name() -> Result<()> {
        let host = Host::new("{}")?;
        let greeting = host.run(&["module-name", "hello", "Ada"])?;
        assert_eq!(greeting, "Hello, Ada!".into());
        let greeting = host.tool("module-name_hello", r#"{"name": "\"Zo\u00eb\""}"#)?;
        assert_eq!(greeting, "Hello, \"Zoë\"!".into());
        Ok(())
    }

    #[test]
    fn an_empty_name_is_refused() -> Result<()> {
        let refusal = Host::new("{}")?.tool("module-name_hello", r#"{"name": ""}"#);
        assert_eq!(refusal.unwrap_err().code, Code::Validation);
        Ok(())
    }
}
