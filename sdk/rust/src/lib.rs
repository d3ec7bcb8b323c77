//! Tenon's SDK for modules in Rust. It has all of the ABI behind safe types, and needs no other crate.
//!
//! ```
//! use tenon::{Call, Data, Module, Result};
//!
//! #[derive(Data)]
//! struct Greet {
//!     /// Who to greet
//!     #[tenon(positional)]
//!     name: String,
//! }
//!
//! fn greet(input: Greet, _call: &Call) -> Result<String> {
//!     Ok(format!("Hello, {}!", input.name))
//! }
//!
//! tenon::module!(|module: &mut Module| {
//!     module.action("hello", "Greet someone", greet).read_only();
//! });
//! ```

mod abi;
mod call;
mod data;
pub mod db;
#[doc(hidden)]
pub mod derived;
#[doc(hidden)]
pub mod entry;
mod error;
mod instance;
mod json;
mod link;
mod module;
mod reply;
pub mod testing;

extern crate self as tenon;

pub use call::{Call, Handle, HandleOptions, Pending};
pub use data::{Data, Field};
pub use error::{Code, Error, Result};
pub use instance::Instance;
pub use json::Json;
pub use link::{Level, Link, Request};
pub use module::{Declaration, Module};
pub use reply::{Content, Later, Outcome, Reply};
/// Gives a struct with named fields, or an enum without fields, a schema and a JSON form.
///
/// A field's doc comment is its help. It is required unless it is an `Option`, a `bool` or `#[tenon(default)]`.
/// `#[tenon(...)]` also takes `rename = "NAME"`, and each method of [`Field`], as in `#[tenon(path, short = 'f')]`.
/// A variant is named in snake case.
pub use tenon_derive::Data;

/// Exports the module. Its function runs at build time and at each boot, so it only declares.
#[macro_export]
macro_rules! module {
    ($define:expr) => {
        #[allow(unsafe_code)]
        #[no_mangle]
        pub extern "C" fn tenon_module_entry() -> *const ::std::ffi::c_void {
            $crate::entry::table($define)
        }
    };
}
