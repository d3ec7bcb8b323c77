//! tenon/abi.h, level 0. That header says which thread calls each function, and who owns what.

use std::ffi::c_void;

pub const MAJOR: u32 = 1;
pub const LEVEL: u32 = 0;
pub const OK: i32 = 0;
pub const ERROR: i32 = -1;

/// A function that this wrapper neither calls nor offers.
pub type Unused = Option<unsafe extern "C" fn()>;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    data: *const u8,
    size: usize,
}

impl Bytes {
    pub fn of(text: &str) -> Self {
        let (data, size) = (text.as_ptr(), text.len());
        Self { data, size }
    }

    /// # Safety
    /// What it points to must still be there.
    pub unsafe fn text(&self) -> std::borrow::Cow<'_, str> {
        match self.size {
            0 => "".into(),
            size => String::from_utf8_lossy(std::slice::from_raw_parts(self.data, size)),
        }
    }
}

#[repr(C)]
pub struct Payload {
    pub json: Bytes,
    pub bytes: Bytes,
}

impl Payload {
    pub fn of(json: &str) -> Self {
        let (json, bytes) = (Bytes::of(json), Bytes::of(""));
        Self { json, bytes }
    }
}

#[repr(C)]
pub struct Sink {
    pub size: u32,
    pub context: *mut c_void,
    pub finish: unsafe extern "C" fn(*mut c_void, i32, &Payload),
    pub event: Unused,
    pub started: Unused,
    pub answer: Unused,
}

#[repr(C)]
pub struct Request {
    pub size: u32,
    pub flags: u32,
    pub kind: Bytes,
    pub name: Bytes,
    pub input: Payload,
    pub options: Bytes,
    pub stream: *const c_void,
}

impl Request {
    pub fn of(kind: &str, name: &str, input: &str) -> Self {
        Self {
            size: std::mem::size_of::<Self>() as u32,
            flags: 0,
            kind: Bytes::of(kind),
            name: Bytes::of(name),
            input: Payload::of(input),
            options: Bytes::of(""),
            stream: std::ptr::null(),
        }
    }
}

/// The start of the host's table, as far as this wrapper uses it.
#[repr(C)]
pub struct Host {
    pub size: u32,
    pub abi_level: u32,
    pub context: *mut c_void,
    pub log: unsafe extern "C" fn(*const Host, u32, Bytes),
    pub finish: unsafe extern "C" fn(*const Host, u64, i32, &Payload),
    pub emit: unsafe extern "C" fn(*const Host, u64, &Payload),
    pub info: Unused,
    pub read: Unused,
    pub close_input: Unused,
    pub cancelled: unsafe extern "C" fn(*const Host, u64) -> i32,
    pub on_cancel: Unused,
    pub call: unsafe extern "C" fn(*const Host, u64, &Request, &Sink),
}

#[repr(C)]
pub struct Module {
    pub size: u32,
    pub abi_major: u32,
    pub abi_level: u32,
    pub describe: unsafe extern "C" fn(&Sink),
    pub create: unsafe extern "C" fn(*const Host, Bytes, &Sink) -> *mut c_void,
    pub invoke: unsafe extern "C" fn(*mut c_void, u64, &Request),
    pub destroy: unsafe extern "C" fn(*mut c_void),
    pub get_extension: Unused,
}
