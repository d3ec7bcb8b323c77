//! Types that have a schema and a JSON form.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use crate::derived::{mismatch, within};
use crate::{Json, Result};

pub trait Data: Sized {
    /// As a field, it may be left out.
    const OPTIONAL: bool = false;

    fn schema() -> Json;
    fn to_json(&self) -> Json;
    fn from_json(json: &Json) -> Result<Self>;
    /// Of a struct, or of the structs in a list.
    fn fields() -> Vec<Field> {
        Vec::new()
    }
}

/// What is said of a struct's field.
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) schema: Json,
    pub(crate) required: bool,
    pub(crate) positional: bool,
    pub(crate) short: Option<char>,
}

impl Field {
    #[doc(hidden)]
    pub fn of<T: Data>(name: &'static str, doc: &[&str], has_default: bool) -> Self {
        let required = !T::OPTIONAL && !has_default;
        let field = Self { name, schema: T::schema(), required, positional: false, short: None };
        match doc.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ").as_str() {
            "" => field,
            text => field.with("description", text),
        }
    }

    /// On the command line it may also be given without its flag.
    pub fn positional(self) -> Self {
        Self { positional: true, ..self }
    }

    pub fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    pub fn minimum(self, least: impl Into<Json>) -> Self {
        self.with("minimum", least)
    }

    pub fn maximum(self, most: impl Into<Json>) -> Self {
        self.with("maximum", most)
    }

    pub fn pattern(self, regex: &str) -> Self {
        self.with("pattern", regex)
    }

    /// JSON Schema's, such as "email".
    pub fn format(self, name: &str) -> Self {
        self.with("format", name)
    }

    /// It names a file, as a `PathBuf` does. An agent's value has passed the path rules, and is absolute.
    pub fn path(self) -> Self {
        self.format("path")
    }

    fn with(mut self, keyword: &str, value: impl Into<Json>) -> Self {
        self.schema.set(keyword, value);
        self
    }
}

fn typed(name: &str) -> Json {
    Json::object([("type", name.into())])
}

macro_rules! data {
    ($($kind:ty),+: $schema:expr, |$own:ident| $write:expr, $wanted:literal, |$json:ident| $read:expr $(, $more:item)?) => {
        data!(@each [$($kind),+] { $schema, $own, $write, $wanted, $json, $read, [$($more)?] });
    };
    (@each [$($kind:ty),+] $parts:tt) => { $(data!(@one $kind $parts);)+ };
    (@one $kind:ty { $schema:expr, $own:ident, $write:expr, $wanted:literal, $json:ident, $read:expr, [$($more:item)?] }) => {
        impl Data for $kind {
            $($more)?
            fn schema() -> Json { $schema }
            fn to_json(&self) -> Json { let $own = self; $write }
            fn from_json($json: &Json) -> Result<Self> { $read.ok_or_else(|| mismatch($wanted)) }
        }
    };
}

fn whole(json: &Json) -> Option<i128> {
    match *json {
        Json::Integer(number) => Some(number),
        _ => json.as_i64().map(i128::from),
    }
}

fn with(mut schema: Json, keyword: &str, value: impl Into<Json>) -> Json {
    schema.set(keyword, value);
    schema
}

data!(Json: Json::object([]), |it| it.clone(), "JSON", |json| Some(json.clone()));
data!((): Json::object([]), |_it| Json::Null, "nothing", |_json| Some(()));
data!(String: typed("string"), |it| it.as_str().into(), "a string", |json| json.as_str().map(Into::into));
data!(PathBuf: with(typed("string"), "format", "path"), |it| it.to_string_lossy().as_ref().into(), "a path",
      |json| json.as_str().map(Into::into));
data!(f32, f64: typed("number"), |it| Json::Float(*it as _), "a number", |json| json.as_f64().map(|it| it as _));
data!(i8, i16, i32, i64, isize: typed("integer"), |it| Json::Integer(*it as _), "a whole number in its range",
      |json| whole(json).and_then(|it| it.try_into().ok()));
data!(u8, u16, u32, u64, usize: with(typed("integer"), "minimum", 0), |it| Json::Integer(*it as _),
      "a whole number in its range", |json| whole(json).and_then(|it| it.try_into().ok()));
// A database gives 1 or 0.
data!(bool: typed("boolean"), |it| Json::Bool(*it), "true or false", |json| match json {
    Json::Null => Some(false),
    Json::Bool(it) => Some(*it),
    other => other.as_i64().map(|it| it != 0),
}, const OPTIONAL: bool = true;);

impl<T: Data> Data for Option<T> {
    const OPTIONAL: bool = true;

    fn schema() -> Json {
        T::schema()
    }

    fn to_json(&self) -> Json {
        self.as_ref().map_or(Json::Null, T::to_json)
    }

    fn from_json(json: &Json) -> Result<Self> {
        (*json != Json::Null).then(|| T::from_json(json)).transpose()
    }
}

impl<T: Data> Data for Box<T> {
    fn schema() -> Json {
        T::schema()
    }

    fn to_json(&self) -> Json {
        T::to_json(self)
    }

    fn from_json(json: &Json) -> Result<Self> {
        T::from_json(json).map(Box::new)
    }
}

impl<T: Data> Data for Vec<T> {
    fn schema() -> Json {
        with(typed("array"), "items", T::schema())
    }

    fn to_json(&self) -> Json {
        Json::Array(self.iter().map(T::to_json).collect())
    }

    fn from_json(json: &Json) -> Result<Self> {
        let read = |(place, item)| T::from_json(item).map_err(|it| within(&format!("{place}"), it));
        match json {
            Json::Array(items) => items.iter().enumerate().map(read).collect(),
            _ => Err(mismatch("a list")),
        }
    }

    fn fields() -> Vec<Field> {
        T::fields()
    }
}

macro_rules! map_data {
    ($($map:ident),+) => {$(
        impl<T: Data> Data for $map<String, T> {
            fn schema() -> Json {
                with(typed("object"), "additionalProperties", T::schema())
            }

            fn to_json(&self) -> Json {
                Json::Object(self.iter().map(|(key, it)| (key.clone(), it.to_json())).collect())
            }

            fn from_json(json: &Json) -> Result<Self> {
                let read = |(key, it): (&String, _)| Ok((key.clone(), T::from_json(it).map_err(|it| within(key, it))?));
                match json {
                    Json::Object(members) => members.iter().map(read).collect(),
                    _ => Err(mismatch("an object")),
                }
            }
        }
    )+};
}
map_data!(BTreeMap, HashMap);
