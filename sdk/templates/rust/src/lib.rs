#![deny(unsafe_code)]

#[allow(unsafe_code)]
pub mod tenon;

use tenon::{Call, Code, Error, Json, Module};

const HELLO: &str = r#"{
    "description": "Greet someone",
    "readOnly": true,
    "positionals": ["name"],
    "inputSchema": {
        "type": "object",
        "required": ["name"],
        "additionalProperties": false,
        "properties": {"name": {"type": "string", "description": "Who to greet"}}
    }
}"#;

fn hello(input: &Json, _call: &Call) -> Result<Json, Error> {
    match input["name"].as_str() {
        Some(name) if !name.is_empty() => Ok(format!("Hello, {name}!").into()),
        _ => Err(Error::new(Code::Validation, "the name is empty").hint("Say who to greet.")),
    }
}

/// Runs at build time and at each boot, so it only declares.
fn define(module: &mut Module) {
    // A verb and a tool at once.
    module
        .action("module-name hello", "module-name_hello", HELLO, hello)
        .set("audience", "all");

    // A section of AGENTS.md.
    let guidance = "Greet people with `tenon module-name hello`.";
    module.fragment("module-name", 200, guidance);

    // What an agent is told when it may not write such a path.
    module.ro_hint("greetings/**", "Run `tenon module-name hello` instead.");
}

#[cfg(test)]
mod tests {
    use super::tenon::testing::call;

    #[test]
    fn the_verb_and_the_tool_greet_by_name() {
        let greeting = call("verb", "module-name hello", r#"{"name": "Ada"}"#);
        assert_eq!(greeting, Ok("Hello, Ada!".into()));
        let greeting = call("tool", "module-name_hello", r#"{"name": "\"Zo\u00eb\""}"#);
        assert_eq!(greeting, Ok("Hello, \"Zoë\"!".into()));
    }

    #[test]
    fn an_empty_name_is_refused() {
        let error = call("tool", "module-name_hello", r#"{"name": ""}"#).unwrap_err();
        assert_eq!(error.code, super::Code::Validation);
    }
}
