//! The list of a module's contributions.

use crate::{Call, Data, Field, Instance, Json, Outcome, Reply, Result};

pub(crate) type Handler = Box<dyn Fn(&Json, &Call) -> Result<Option<Reply>> + Send + Sync>;
pub(crate) type Init = Box<dyn FnOnce(&Instance, &mut Module) -> Result<()>>;

/// A handler is a `Fn(Input, &Call) -> Result<Output>`. Its input is [`Data`], and its output an [`Outcome`].
#[derive(Default)]
pub struct Module {
    pub(crate) declared: Vec<Declaration>,
    pub(crate) inits: Vec<Init>,
}

pub struct Declaration {
    pub(crate) descriptor: Json,
    pub(crate) tool_name: Option<String>,
    pub(crate) handler: Option<Handler>,
    /// Adds what derives from the handler's types. Only a description needs it, so a boot does not pay.
    add_types: fn(&mut Json),
}

macro_rules! declares {
    ($(#[$doc:meta])* $kind:ident) => {
        $(#[$doc])*
        pub fn $kind<I: Data, O: Outcome>(
            &mut self,
            name: &str,
            description: &str,
            handler: impl Fn(I, &Call) -> Result<O> + Send + Sync + 'static,
        ) -> &mut Declaration {
            let declaration = self.contribute(stringify!($kind), name, handler);
            declaration.add_types = add_types::<I, O>;
            declaration.set("description", description)
        }
    };
}

impl Module {
    declares!(
        /// A command, for staff unless it says otherwise. Its name may have several words.
        verb
    );
    declares!(tool);
    declares!(
        /// For the modules that require this one. Its name is the module's, a dot, and more.
        service
    );

    /// A verb for all and a tool at once. The verb `weather hello` is the tool `weather_hello`.
    pub fn action<I: Data, O: Outcome>(
        &mut self,
        name: &str,
        description: &str,
        handler: impl Fn(I, &Call) -> Result<O> + Send + Sync + 'static,
    ) -> &mut Declaration {
        let verb = self.verb(name, description, handler).set("audience", "all");
        verb.tool_name(&name.replace([' ', '-'], "_"))
    }

    /// A contribution of any kind, such as "hook", "job" or "route". docs/abi.md has their descriptors.
    pub fn contribute<I: Data, O: Outcome>(
        &mut self,
        kind: &str,
        name: &str,
        handler: impl Fn(I, &Call) -> Result<O> + Send + Sync + 'static,
    ) -> &mut Declaration {
        let declaration = self.data(kind, name);
        let run = move |input: &Json, call: &Call| handler(I::from_json(input)?, call).map(O::into_reply);
        declaration.handler = Some(Box::new(run));
        declaration.set("handler", true)
    }

    /// One that is plain data.
    pub fn data(&mut self, kind: &str, name: &str) -> &mut Declaration {
        let descriptor = Json::object([("kind", kind.into()), ("name", name.into())]);
        let place = self.declared.len();
        self.declared.push(Declaration { descriptor, tool_name: None, handler: None, add_types: |_| () });
        &mut self.declared[place]
    }

    /// A section of AGENTS.md. Lower priorities come first.
    pub fn fragment(&mut self, title: &str, priority: i32, text: &str) -> &mut Declaration {
        self.data("agentsMd", title).set("title", title).set("priority", priority).set("text", text)
    }

    /// What an agent should do instead of writing the paths that match `glob`.
    pub fn ro_hint(&mut self, glob: &str, hint: &str) -> &mut Declaration {
        self.data("roHint", glob).set("path", glob).set("hint", hint)
    }

    /// A step of the module's tables, from 1 on.
    pub fn migration(&mut self, version: i32, sql: &str) -> &mut Declaration {
        self.data("migration", &version.to_string()).set("version", version).set("sql", sql)
    }

    /// Runs at boot. It may declare more, of the kinds that the manifest lists as "dynamic".
    pub fn init(&mut self, work: impl FnOnce(&Instance, &mut Module) -> Result<()> + 'static) {
        self.inits.push(Box::new(work));
    }
}

impl Declaration {
    /// It changes nothing, so it may run beside other calls and in a read-only run.
    pub fn read_only(&mut self) -> &mut Self {
        self.set("readOnly", true)
    }

    pub fn needs_approval(&mut self) -> &mut Self {
        self.set("needsApproval", true)
    }

    /// For an action whose tool is not named like its verb.
    pub fn tool_name(&mut self, name: &str) -> &mut Self {
        self.tool_name = Some(name.into());
        self
    }

    /// Any other member of its descriptor.
    pub fn set(&mut self, key: &str, value: impl Into<Json>) -> &mut Self {
        self.descriptor.set(key, value);
        self
    }

    pub(crate) fn describe(&self, into: &mut Vec<Json>) {
        let mut descriptor = Json::object([]);
        (self.add_types)(&mut descriptor);
        if let (Json::Object(derived), Json::Object(given)) = (&mut descriptor, &self.descriptor) {
            derived.extend(given.clone());
        }
        if let Some(name) = &self.tool_name {
            let mut tool = descriptor.clone();
            tool.set("kind", "tool");
            tool.set("name", name.as_str());
            tool.set("twin", descriptor["name"].clone());
            descriptor.set("twin", name.as_str());
            into.push(without_flags(tool, &["audience", "customerFacing", "output"]));
        }
        let is_typed = matches!(descriptor["kind"].as_str(), Some("tool" | "service"));
        into.push(if is_typed { without_flags(descriptor, &[]) } else { descriptor });
    }
}

fn without_flags(mut descriptor: Json, more: &[&str]) -> Json {
    // MCP wants a tool's schema to be an object's.
    let has_rows = descriptor["outputSchema"]["type"].as_str() == Some("array");
    if let Json::Object(members) = &mut descriptor {
        let dropped = ["positionals", "shortFlags", "columns", if has_rows { "outputSchema" } else { "" }];
        members.retain(|key, _| !dropped.contains(&key.as_str()) && !more.contains(&key.as_str()));
    }
    descriptor
}

fn add_types<I: Data, O: Outcome>(descriptor: &mut Json) {
    let names = |fields: Vec<&Field>| Json::Array(fields.iter().map(|it| it.name.into()).collect());
    let (mut schema, fields) = (I::schema(), I::fields());
    schema.set("type", "object");
    descriptor.set("inputSchema", schema);
    descriptor.set("positionals", names(fields.iter().filter(|it| it.positional).collect()));
    let flags = fields.iter().filter_map(|it| Some((it.short?.to_string(), it.name.into())));
    descriptor.set("shortFlags", Json::Object(flags.collect()));
    let (schema, columns) = O::shape();
    if !columns.is_empty() {
        descriptor.set("outputSchema", schema);
        descriptor.set("columns", names(columns.iter().collect()));
    }
}
