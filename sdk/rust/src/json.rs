//! A JSON value, so that a module builds without any crate.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    /// Holds every whole number that the host can send.
    Integer(i128),
    Float(f64),
    String(String),
    Array(Vec<Json>),
    Object(BTreeMap<String, Json>),
}

impl Json {
    pub fn parse(text: &str) -> Option<Json> {
        let mut parser = Parser { rest: text };
        let value = parser.value(0)?;
        parser.rest.trim_start().is_empty().then_some(value)
    }

    pub fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
        Json::Object(members.map(|(key, value)| (key.into(), value)).into())
    }

    /// Sets a member of an object.
    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        if let Json::Object(members) = self {
            members.insert(key.into(), value.into());
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Json::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Json::Integer(number) => number.try_into().ok(),
            // A schema's "integer" lets 2.0 pass.
            Json::Float(number) if number.fract() == 0.0 => (number as i128).try_into().ok(),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Json::Integer(number) => Some(number as f64),
            Json::Float(number) => Some(number),
            _ => None,
        }
    }
}

/// A missing member is `Json::Null`.
impl std::ops::Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        match self {
            Json::Object(members) => members.get(key).unwrap_or(&Json::Null),
            _ => &Json::Null,
        }
    }
}

macro_rules! json_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Json {
            fn from(value: $from) -> Json {
                Json::$variant(value.into())
            }
        }
    )*};
}
json_from!(bool => Bool, i32 => Integer, i64 => Integer, u64 => Integer, f64 => Float);
json_from!(&str => String, String => String, Vec<Json> => Array);

impl Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let comma = |place| if place == 0 { "" } else { "," };
        match self {
            Json::Bool(value) => write!(out, "{value}"),
            Json::Integer(number) => write!(out, "{number}"),
            Json::Float(number) if number.is_finite() => write!(out, "{number:?}"),
            Json::Null | Json::Float(_) => out.write_str("null"),
            Json::String(text) => write_string(out, text),
            Json::Array(items) => {
                out.write_char('[')?;
                for (place, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", comma(place))?;
                }
                out.write_char(']')
            }
            Json::Object(members) => {
                out.write_char('{')?;
                for (place, (key, value)) in members.iter().enumerate() {
                    out.write_str(comma(place))?;
                    write_string(out, key)?;
                    write!(out, ":{value}")?;
                }
                out.write_char('}')
            }
        }
    }
}

fn write_string(out: &mut fmt::Formatter, text: &str) -> fmt::Result {
    out.write_char('"')?;
    for letter in text.chars() {
        match letter {
            '"' | '\\' => write!(out, "\\{letter}")?,
            '\0'..='\x1f' => write!(out, "\\u{:04x}", u32::from(letter))?,
            _ => out.write_char(letter)?,
        }
    }
    out.write_char('"')
}

/// As deep as the host lets JSON be.
const MAX_DEPTH: usize = 256;

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let after = self.rest.strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn letter(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn value(&mut self, depth: usize) -> Option<Json> {
        if depth > MAX_DEPTH {
            None
        } else if self.take("null") {
            Some(Json::Null)
        } else if self.take("true") {
            Some(Json::Bool(true))
        } else if self.take("false") {
            Some(Json::Bool(false))
        } else if self.take("\"") {
            self.string().map(Json::String)
        } else if self.take("[") {
            let mut items = Vec::new();
            while !self.take("]") {
                (items.is_empty() || self.take(",")).then_some(())?;
                items.push(self.value(depth + 1)?);
            }
            Some(Json::Array(items))
        } else if self.take("{") {
            let mut members = BTreeMap::new();
            while !self.take("}") {
                ((members.is_empty() || self.take(",")) && self.take("\"")).then_some(())?;
                let key = self.string()?;
                self.take(":").then_some(())?;
                members.insert(key, self.value(depth + 1)?);
            }
            Some(Json::Object(members))
        } else {
            self.number()
        }
    }

    fn number(&mut self) -> Option<Json> {
        let end = self.rest.find(|it| !"0123456789+-.eE".contains(it));
        let (digits, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        let integer = digits.parse().map(Json::Integer);
        integer.or_else(|_| digits.parse().map(Json::Float)).ok()
    }

    /// After the opening quote.
    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text.push(match self.letter()? {
                '"' => return Some(text),
                '\\' => self.escape()?,
                letter => letter,
            });
        }
    }

    fn escape(&mut self) -> Option<char> {
        match self.letter()? {
            'b' => Some('\x08'),
            'f' => Some('\x0c'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'u' => {
                let first = self.unit()?;
                char::from_u32(first.into()).or_else(|| {
                    self.rest = self.rest.strip_prefix("\\u")?;
                    char::decode_utf16([first, self.unit()?]).next()?.ok()
                })
            }
            letter => "\"\\/".contains(letter).then_some(letter),
        }
    }

    fn unit(&mut self) -> Option<u16> {
        let unit = u16::from_str_radix(self.rest.get(..4)?, 16).ok()?;
        self.rest = &self.rest[4..];
        Some(unit)
    }
}
