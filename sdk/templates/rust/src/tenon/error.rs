//! Expected failures: a code for programs, a cause and a fix for people.

use super::Json;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    /// The cause.
    pub message: String,
    /// The fix.
    pub hint: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: String::new(),
        }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = hint.into();
        self
    }

    pub(super) fn to_json(&self) -> Json {
        Json::object([
            ("code", CODES[self.code as usize].1.into()),
            ("message", self.message.as_str().into()),
            ("hint", self.hint.as_str().into()),
        ])
    }

    pub(super) fn from_json(error: &Json) -> Self {
        let text = |key| error[key].as_str().unwrap_or_default();
        let known = CODES.iter().find(|(_, name)| *name == text("code"));
        Self::new(known.map_or(Code::Internal, |it| it.0), text("message")).hint(text("hint"))
    }
}
