//! The table that the host calls. No panic crosses it.

use std::ffi::c_void;
use std::mem::size_of;
use std::panic::{catch_unwind, AssertUnwindSafe};

use super::{abi, Call, Code, Error, Json, Module, Outcome};

struct Instance {
    host: *const abi::Host,
    setup: Json,
    module: Module,
}

#[no_mangle]
pub extern "C" fn tenon_module_entry() -> &'static abi::Module {
    static TABLE: abi::Module = abi::Module {
        size: size_of::<abi::Module>() as u32,
        abi_major: abi::MAJOR,
        abi_level: abi::LEVEL,
        describe,
        create,
        invoke,
        destroy,
        get_extension: None,
    };
    &TABLE
}

fn defined() -> Module {
    let mut module = Module::default();
    crate::define(&mut module);
    module
}

/// Gives the outcome of `work` to `finish`. A panic becomes an `internal` error.
fn answer(work: impl FnOnce() -> Outcome, finish: impl FnOnce(i32, &abi::Payload)) {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or_else(|| panic.downcast_ref::<&str>().copied());
        let message = format!("it panicked: {}", cause.unwrap_or("no cause given"));
        Err(Error::new(Code::Internal, message).hint("Report this to the module's author."))
    });
    match outcome {
        Ok(result) => finish(abi::OK, &abi::Payload::of(&result.to_string())),
        Err(error) => finish(abi::ERROR, &abi::Payload::of(&error.to_json().to_string())),
    }
}

unsafe fn read(json: abi::Bytes, empty: Json) -> Outcome {
    match json.text().as_ref() {
        "" => Ok(empty),
        text => Json::parse(text).ok_or_else(|| Error::new(Code::Validation, "invalid JSON")),
    }
}

/// The outcome that `send` finishes its sink with before it returns.
pub(super) fn capture(send: impl FnOnce(&abi::Sink)) -> Outcome {
    unsafe extern "C" fn keep(context: *mut c_void, status: i32, payload: &abi::Payload) {
        *context.cast::<Outcome>() = match read(payload.json, Json::Null) {
            Ok(error) if status < abi::OK => Err(Error::from_json(&error)),
            outcome => outcome,
        };
    }
    let mut outcome: Outcome = Err(Error::new(Code::Internal, "there was no answer"));
    send(&abi::Sink {
        size: size_of::<abi::Sink>() as u32,
        context: std::ptr::addr_of_mut!(outcome).cast(),
        finish: keep,
        event: None,
        started: None,
        answer: None,
    });
    outcome
}

unsafe extern "C" fn describe(out: &abi::Sink) {
    let list = || {
        let descriptors = defined().declared.into_iter().map(|it| it.descriptor);
        let list = Json::Array(descriptors.collect());
        Ok(Json::object([("contributions", list)]))
    };
    answer(list, |status, it| (out.finish)(out.context, status, it));
}

unsafe extern "C" fn create(
    host: *const abi::Host,
    setup: abi::Bytes,
    out: &abi::Sink,
) -> *mut c_void {
    let mut instance = std::ptr::null_mut();
    let boot = || {
        instance = Box::into_raw(Box::new(Instance {
            host,
            setup: read(setup, Json::Null)?,
            module: defined(),
        }));
        Ok(Json::Null)
    };
    answer(boot, |status, it| (out.finish)(out.context, status, it));
    instance.cast()
}

unsafe extern "C" fn invoke(instance: *mut c_void, id: u64, request: &abi::Request) {
    let instance = &*instance.cast::<Instance>();
    let (host, setup) = (instance.host, &instance.setup);
    let run = || {
        let (kind, name) = (request.kind.text(), request.name.text());
        let declared = instance.module.declared.iter().find(|it| {
            it.descriptor["kind"].as_str() == Some(&kind)
                && it.descriptor["name"].as_str() == Some(&name)
        });
        let handler = declared.and_then(|it| it.handler.as_ref()).ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("no handler for the {kind} '{name}'"),
            )
        })?;
        let input = read(request.input.json, Json::object([]))?;
        handler(&input, &Call { host, id, setup })
    };
    answer(run, |status, it| ((*host).finish)(host, id, status, it));
}

unsafe extern "C" fn destroy(instance: *mut c_void) {
    let instance = Box::from_raw(instance.cast::<Instance>());
    let _ = catch_unwind(AssertUnwindSafe(|| drop(instance)));
}
