//! What a handler may return.

use std::panic::{catch_unwind, AssertUnwindSafe};

use crate::{abi, Code, Data, Error, Field, Json, Result};

/// A result with raw bytes beside it, or with a status that reports a failure.
/// A verb's bytes are its text for people, and the command line exits with the status.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub json: Json,
    pub bytes: Vec<u8>,
    pub status: u8,
}

/// Text, pictures and structure at once.
#[derive(Default)]
pub struct Content {
    blocks: Vec<Json>,
    structure: Option<Json>,
}

impl Content {
    pub fn text(mut self, words: &str) -> Self {
        self.blocks.push(Json::object([("type", "text".into()), ("text", words.into())]));
        self
    }

    /// Also for a sound.
    pub fn picture(mut self, bytes: &[u8], media_type: &str) -> Self {
        let kind = if media_type.starts_with("audio/") { "audio" } else { "image" };
        let block = [("type", kind.into()), ("mimeType", media_type.into()), ("data", base64(bytes).into())];
        self.blocks.push(Json::object(block));
        self
    }

    /// What programs read.
    pub fn structure(self, value: &impl Data) -> Self {
        Self { structure: Some(value.to_json()), ..self }
    }
}

fn base64(bytes: &[u8]) -> String {
    const LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::new();
    for group in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*group.get(at).unwrap_or(&0)));
        text.extend((0..4).map(|at| if at > group.len() { '=' } else { LETTERS[bits >> (18 - 6 * at) & 63].into() }));
    }
    text
}

/// What a handler returns once it has called [`Call::finish_later`](crate::Call::finish_later).
pub struct Later(pub(crate) ());

/// Any [`Data`], a [`Reply`], [`Content`] or [`Later`].
pub trait Outcome {
    #[doc(hidden)]
    fn into_reply(self) -> Option<Reply>;
    #[doc(hidden)]
    fn shape() -> (Json, Vec<Field>) {
        Default::default()
    }
}

impl<T: Data> Outcome for T {
    fn into_reply(self) -> Option<Reply> {
        Some(Reply { json: self.to_json(), ..Reply::default() })
    }

    fn shape() -> (Json, Vec<Field>) {
        (T::schema(), T::fields())
    }
}

impl Outcome for Reply {
    fn into_reply(self) -> Option<Reply> {
        Some(self)
    }
}

impl Outcome for Content {
    fn into_reply(self) -> Option<Reply> {
        let members = [("content", self.blocks.into()), ("structuredContent", self.structure.unwrap_or_default())];
        crate::derived::write(members).into_reply()
    }
}

impl Outcome for Later {
    fn into_reply(self) -> Option<Reply> {
        None
    }
}

/// A panic becomes an `internal` error, since none may cross the ABI.
pub(crate) fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or_else(|| panic.downcast_ref::<&str>().copied());
        let message = format!("it panicked: {}", cause.unwrap_or("no cause given"));
        Err(Error::new(Code::Internal, message).hint("Report this to the module's author."))
    })
}

pub(crate) fn send(outcome: Result<Reply>, finish: impl FnOnce(i32, &abi::Payload)) {
    match outcome {
        Ok(it) => finish(it.status.into(), &abi::Payload::of(&it.json.to_string(), &it.bytes)),
        Err(error) => finish(abi::ERROR, &abi::Payload::of(&error.to_json().to_string(), &[])),
    }
}

/// # Safety
/// The bytes must still be there.
pub(crate) unsafe fn json_in(bytes: abi::Bytes) -> Result<Json> {
    match String::from_utf8_lossy(bytes.slice()).as_ref() {
        "" => Ok(Json::Null),
        text => Json::parse(text).ok_or_else(|| Error::new(Code::Validation, "invalid JSON")),
    }
}

/// # Safety
/// The payload's bytes must still be there.
pub(crate) unsafe fn received(status: i32, payload: &abi::Payload) -> Result<Reply> {
    let json = json_in(payload.json)?;
    match u8::try_from(status) {
        Ok(status) => Ok(Reply { json, bytes: payload.bytes.slice().to_vec(), status }),
        Err(_) => Err(Error::from_json(&json)),
    }
}
