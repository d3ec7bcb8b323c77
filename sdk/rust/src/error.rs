//! Expected failures: a code for programs, a cause and a fix for people.

use crate::Json;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    NotFound,
    Unauthorized,
    Forbidden,
    Conflict,
    Validation,
    DbBusy,
    ReadOnly,
    ApprovalRequired,
    Timeout,
    Cancelled,
    Unavailable,
    Internal,
}

/// In the order of `Code`.
const CODES: [(Code, &str); 12] = [
    (Code::NotFound, "not_found"),
    (Code::Unauthorized, "unauthorized"),
    (Code::Forbidden, "forbidden"),
    (Code::Conflict, "conflict"),
    (Code::Validation, "validation"),
    (Code::DbBusy, "db_busy"),
    (Code::ReadOnly, "read_only"),
    (Code::ApprovalRequired, "approval_required"),
    (Code::Timeout, "timeout"),
    (Code::Cancelled, "cancelled"),
    (Code::Unavailable, "unavailable"),
    (Code::Internal, "internal"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub code: Code,
    /// The cause.
    pub message: String,
    /// The fix.
    pub hint: String,
    /// Null, or what programs branch on: "reason", "field" and more.
    pub detail: Json,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: String::new(), detail: Json::Null }
    }

    /// Refuses one field of the input, so that a form can mark it. `field` is a JSON pointer, such as /zone.
    pub fn at(field: &str, message: impl Into<String>) -> Self {
        let detail = Json::object([("reason", "invalid_value".into()), ("field", field.into())]);
        Self { detail, ..Self::new(Code::Validation, message) }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = hint.into();
        self
    }

    pub(crate) fn to_json(&self) -> Json {
        crate::derived::write([
            ("code", CODES[self.code as usize].1.into()),
            ("message", self.message.as_str().into()),
            ("hint", self.hint.as_str().into()),
            ("detail", self.detail.clone()),
        ])
    }

    pub(crate) fn from_json(error: &Json) -> Self {
        let text = |key| error[key].as_str().unwrap_or_default();
        let known = CODES.iter().find(|(_, name)| *name == text("code"));
        let own = Self::new(known.map_or(Code::Internal, |it| it.0), text("message"));
        Self { detail: error["detail"].clone(), ..own.hint(text("hint")) }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let code = match error.kind() {
            std::io::ErrorKind::NotFound => Code::NotFound,
            std::io::ErrorKind::PermissionDenied => Code::Forbidden,
            _ => Code::Unavailable,
        };
        let own = error.get_ref().and_then(|it| it.downcast_ref::<Self>());
        own.cloned().unwrap_or_else(|| Self::new(code, error.to_string()))
    }
}
