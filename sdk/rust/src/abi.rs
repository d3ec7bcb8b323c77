//! tenon/abi.h, level 0. That header says which thread calls each function, and who owns what.

use std::ffi::c_void;

pub const MAJOR: u32 = 1;
pub const LEVEL: u32 = 0;
pub const OK: i32 = 0;
pub const ERROR: i32 = -1;
pub const WANTS_TEXT: u32 = 1;
pub const HANDLE_FOR_CALLER: u32 = 1;
pub const HANDLE_EXCLUSIVE: u32 = 2;

pub type Context = *mut c_void;

pub const fn size_of<T>() -> u32 {
    std::mem::size_of::<T>() as u32
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    data: *const u8,
    size: usize,
}

impl Bytes {
    pub fn of(bytes: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        let (data, size) = (bytes.as_ref().as_ptr(), bytes.as_ref().len());
        Self { data, size }
    }

    /// # Safety
    /// What it points to must still be there.
    pub unsafe fn slice(&self) -> &[u8] {
        match self.size {
            0 => &[],
            size => std::slice::from_raw_parts(self.data, size),
        }
    }
}

#[repr(C)]
pub struct Payload {
    pub json: Bytes,
    pub bytes: Bytes,
}

impl Payload {
    pub fn of(json: &str, bytes: &[u8]) -> Self {
        let (json, bytes) = (Bytes::of(json), Bytes::of(bytes));
        Self { json, bytes }
    }
}

#[repr(C)]
pub struct Sink {
    pub size: u32,
    pub context: Context,
    pub finish: unsafe extern "C" fn(Context, i32, &Payload),
    pub event: Option<unsafe extern "C" fn(Context, &Payload)>,
    pub started: Option<unsafe extern "C" fn(Context, u64)>,
    pub answer: Option<unsafe extern "C" fn(Context, &Payload, &Sink) -> i32>,
}

#[repr(C)]
pub struct Source {
    pub size: u32,
    pub context: Context,
    pub read: unsafe extern "C" fn(Context, *mut u8, usize) -> i64,
    pub close: Option<unsafe extern "C" fn(Context)>,
}

#[repr(C)]
pub struct Request {
    pub size: u32,
    pub flags: u32,
    pub kind: Bytes,
    pub name: Bytes,
    pub input: Payload,
    pub options: Bytes,
    pub stream: *const Source,
}

pub type Release = unsafe extern "C" fn(Context, i32);

#[repr(C)]
pub struct Host {
    pub size: u32,
    pub abi_level: u32,
    pub context: Context,
    pub log: unsafe extern "C" fn(&Host, u32, Bytes),
    pub finish: unsafe extern "C" fn(&Host, u64, i32, &Payload),
    pub emit: unsafe extern "C" fn(&Host, u64, &Payload),
    pub info: unsafe extern "C" fn(&Host, u64, &Sink),
    pub read: unsafe extern "C" fn(&Host, u64, *mut u8, usize) -> i64,
    pub close_input: unsafe extern "C" fn(&Host, u64),
    pub cancelled: unsafe extern "C" fn(&Host, u64) -> i32,
    pub on_cancel: unsafe extern "C" fn(&Host, u64, Option<unsafe extern "C" fn(Context)>, Context),
    pub call: unsafe extern "C" fn(&Host, u64, &Request, &Sink),
    pub start: unsafe extern "C" fn(&Host, u64, &Request, &Sink),
    pub cancel: unsafe extern "C" fn(&Host, u64),
    pub open_handle: unsafe extern "C" fn(&Host, u64, u32, Context, Release) -> u64,
    pub resolve_handle: unsafe extern "C" fn(&Host, u64, u64) -> Context,
    pub take_handle: unsafe extern "C" fn(&Host, u64, u64) -> Context,
    pub get_extension: unsafe extern "C" fn(&Host, Bytes) -> *const c_void,
}

#[repr(C)]
pub struct Module {
    pub size: u32,
    pub abi_major: u32,
    pub abi_level: u32,
    pub describe: unsafe extern "C" fn(&Sink),
    pub create: unsafe extern "C" fn(*const Host, Bytes, &Sink) -> Context,
    pub invoke: unsafe extern "C" fn(Context, u64, &Request),
    pub destroy: unsafe extern "C" fn(Context),
    pub get_extension: Option<unsafe extern "C" fn(Bytes) -> *const c_void>,
}
