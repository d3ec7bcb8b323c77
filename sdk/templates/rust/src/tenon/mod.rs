//! A safe wrapper over Tenon's C ABI. It calls `crate::define` to learn what the module offers.

mod abi;
mod entry;
mod error;
mod json;
#[cfg(test)]
pub mod testing;

pub use error::{Code, Error};
pub use json::Json;

pub type Outcome = Result<Json, Error>;
type Handler = Box<dyn Fn(&Json, &Call) -> Outcome + Send + Sync>;

/// What a module offers. Each boot has its own, so a handler keeps state by capturing it.
#[derive(Default)]
pub struct Module {
    declared: Vec<Declaration>,
}

pub struct Declaration {
    descriptor: Json,
    handler: Option<Handler>,
}

impl Module {
    /// A contribution of any kind, such as "verb", "tool" or "service". `descriptor` is a JSON object.
    pub fn contribute(
        &mut self,
        kind: &str,
        name: &str,
        descriptor: &str,
        handler: impl Fn(&Json, &Call) -> Outcome + Send + Sync + 'static,
    ) -> &mut Declaration {
        let declaration = self.data(kind, name, descriptor);
        declaration.handler = Some(Box::new(handler));
        declaration.set("handler", true)
    }

    /// A verb and a tool at once. What is set on the result applies to the verb.
    pub fn action(
        &mut self,
        verb: &str,
        tool: &str,
        descriptor: &str,
        handler: impl Fn(&Json, &Call) -> Outcome + Clone + Send + Sync + 'static,
    ) -> &mut Declaration {
        self.contribute("tool", tool, descriptor, handler.clone())
            .set("twin", verb);
        self.contribute("verb", verb, descriptor, handler)
            .set("twin", tool)
    }

    /// A section of AGENTS.md. Lower priorities come first.
    pub fn fragment(&mut self, title: &str, priority: i32, text: &str) -> &mut Declaration {
        self.data("agentsMd", title, "{}")
            .set("title", title)
            .set("priority", priority)
            .set("text", text)
    }

    /// What an agent should do instead of writing the paths that match `glob`.
    pub fn ro_hint(&mut self, glob: &str, hint: &str) -> &mut Declaration {
        self.data("roHint", glob, "{}")
            .set("path", glob)
            .set("hint", hint)
    }

    /// A contribution that is plain data.
    pub fn data(&mut self, kind: &str, name: &str, descriptor: &str) -> &mut Declaration {
        let descriptor = match Json::parse(descriptor) {
            Some(object @ Json::Object(_)) => object,
            _ => panic!("the descriptor of the {kind} '{name}' is no JSON object"),
        };
        let place = self.declared.len();
        self.declared.push(Declaration {
            descriptor,
            handler: None,
        });
        self.declared[place].set("kind", kind).set("name", name)
    }
}

impl Declaration {
    /// A member of its descriptor.
    pub fn set(&mut self, key: &str, value: impl Into<Json>) -> &mut Self {
        if let Json::Object(members) = &mut self.descriptor {
            members.insert(key.into(), value.into());
        }
        self
    }
}

pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

/// A call as its handler sees it.
pub struct Call<'a> {
    host: *const abi::Host,
    id: u64,
    setup: &'a Json,
}

// SAFETY, for all that follows: the host's table outlasts the instance, any thread may use it, and it
// borrows its arguments only until it returns.
unsafe impl Sync for Call<'_> {}

impl Call<'_> {
    /// The instance's "name", "settings", "root", "folder" and so on.
    pub fn setup(&self) -> &Json {
        self.setup
    }

    /// Fails once the call should stop. In long work, use `call.proceed()?` often.
    pub fn proceed(&self) -> Result<(), Error> {
        match unsafe { ((*self.host).cancelled)(self.host, self.id) } {
            0 => Ok(()),
            _ => Err(Error::new(Code::Cancelled, "the call was cancelled")),
        }
    }

    pub fn log(&self, level: Level, text: &str) {
        unsafe { ((*self.host).log)(self.host, level as u32, abi::Bytes::of(text)) }
    }

    /// Sends an event: an object with a "type". The command line shows its "message".
    pub fn emit(&self, event: &Json) {
        let text = event.to_string();
        unsafe { ((*self.host).emit)(self.host, self.id, &abi::Payload::of(&text)) }
    }

    /// Calls a tool, a verb, or a service of a module that this one requires.
    pub fn call(&self, kind: &str, name: &str, input: &Json) -> Outcome {
        let text = input.to_string();
        let request = abi::Request::of(kind, name, &text);
        entry::capture(|sink| unsafe { ((*self.host).call)(self.host, self.id, &request, sink) })
    }
}
