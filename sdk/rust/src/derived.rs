//! What the code of `#[derive(Data)]` calls.

use std::cell::RefCell;

use crate::{Data, Error, Json, Result};

pub fn schema<T: Data>() -> Json {
    thread_local!(static OPEN: RefCell<Vec<&'static str>> = RefCell::default());
    let mut schema = Json::object([("type", "object".into())]);
    // Within a type that holds itself, the decoder checks the rest.
    let name = std::any::type_name::<T>();
    if OPEN.with(|open| open.borrow().contains(&name)) {
        return schema;
    }
    OPEN.with(|open| open.borrow_mut().push(name));
    let fields = T::fields();
    OPEN.with(|open| open.borrow_mut().pop());
    let required = fields.iter().filter(|it| it.required).map(|it| it.name.into());
    schema.set("required", Json::Array(required.collect()));
    schema.set("additionalProperties", false);
    let properties = fields.into_iter().map(|it| (it.name.into(), it.schema));
    schema.set("properties", Json::Object(properties.collect()));
    schema
}

pub fn choice(names: &[&str]) -> Json {
    let names = names.iter().map(|&it| it.into()).collect();
    Json::object([("type", "string".into()), ("enum", Json::Array(names))])
}

/// A field that is `None` is left out.
pub fn write<const N: usize>(members: [(&str, Json); N]) -> Json {
    let given = members.into_iter().filter(|(_, it)| *it != Json::Null);
    Json::Object(given.map(|(key, it)| (key.into(), it)).collect())
}

pub fn read<T: Data>(object: &Json, key: &str, usual: Option<fn() -> T>) -> Result<T> {
    match (&object[key], usual) {
        (Json::Null, Some(usual)) => Ok(usual()),
        (member, _) => T::from_json(member).map_err(|it| within(key, it)),
    }
}

pub fn mismatch(wanted: &str) -> Error {
    Error::at("", format!("expected {wanted}")).hint("Correct that value.")
}

pub(crate) fn within(key: &str, inner: Error) -> Error {
    let below = inner.detail["field"].as_str().unwrap_or_default();
    let message = format!("{key}{}{}", if below.is_empty() { ": " } else { "." }, inner.message);
    Error::at(&format!("/{key}{below}"), message).hint(inner.hint)
}
