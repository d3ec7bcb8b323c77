//! A booted module: its name, folders, settings and state.

use std::any::Any;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::link::lock;
use crate::{Data, Json, Link, Result};

/// As a [`Link`] it makes the module's own calls, outside any other. In a handler, use the call instead.
pub struct Instance {
    pub(crate) link: Link,
    pub(crate) setup: Json,
    pub(crate) states: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl std::ops::Deref for Instance {
    type Target = Link;

    fn deref(&self) -> &Link {
        &self.link
    }
}

impl Instance {
    /// All that docs/abi.md lists under Setup.
    pub fn setup(&self) -> &Json {
        &self.setup
    }

    pub fn name(&self) -> &str {
        self.setup["name"].as_str().unwrap_or_default()
    }

    /// The project's.
    pub fn root(&self) -> PathBuf {
        path_in(&self.setup["root"])
    }

    /// That of module.json.
    pub fn folder(&self) -> PathBuf {
        path_in(&self.setup["folder"])
    }

    /// For what must last. Create it before use.
    pub fn state_folder(&self) -> PathBuf {
        path_in(&self.setup["hostFolders"]["state"]).join("modules").join(self.name())
    }

    /// For what can be made again. Create it before use.
    pub fn cache_folder(&self) -> PathBuf {
        path_in(&self.setup["hostFolders"]["cache"]).join("modules").join(self.name())
    }

    /// The value at a dotted path that the manifest declares. It has passed its schema, and has its defaults.
    pub fn setting<T: Data>(&self, path: &str) -> Result<T> {
        T::from_json(path.split('.').fold(&self.setup["settings"], |value, key| &value[key]))
    }

    /// What to put into a header in place of a secret of the manifest's. It becomes the value on its way out.
    pub fn secret(&self, name: &str) -> String {
        format!("tenon-secret-{name}-stand-in")
    }

    /// Adds state, one value a type. It is dropped at shutdown, newest first.
    pub fn keep(&self, state: impl Any + Send + Sync) {
        lock(&self.states).push(Arc::new(state));
    }

    /// # Panics
    /// Unless an init function has kept one.
    pub fn state<T: Any + Send + Sync>(&self) -> Arc<T> {
        let found = lock(&self.states).iter().find_map(|it| it.clone().downcast().ok());
        found.expect("this module has no state of that type: add it with instance.keep()")
    }
}

fn path_in(json: &Json) -> PathBuf {
    json.as_str().unwrap_or_default().into()
}
