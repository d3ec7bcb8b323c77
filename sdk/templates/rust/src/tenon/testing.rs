//! Calls the module as a host would, through the C ABI.

use super::abi::{self, Bytes, Host, Payload, Request, Sink};
use super::{entry, Code, Error, Outcome};

/// Boots the module, makes one call and shuts it down. Whatever the module calls is `NotFound`.
pub fn call(kind: &str, name: &str, input: &str) -> Outcome {
    unsafe extern "C" fn log(_: *const Host, _: u32, text: Bytes) {
        println!("{}", text.text());
    }
    unsafe extern "C" fn emit(_: *const Host, _: u64, event: &Payload) {
        println!("{}", event.json.text());
    }
    unsafe extern "C" fn finish(host: *const Host, _: u64, status: i32, outcome: &Payload) {
        let sink = &*(*host).context.cast::<Sink>();
        (sink.finish)(sink.context, status, outcome);
    }
    unsafe extern "C" fn cancelled(_: *const Host, _: u64) -> i32 {
        0
    }
    unsafe extern "C" fn call(_: *const Host, _: u64, _: &Request, sink: &Sink) {
        let error = Error::new(Code::NotFound, "a test has no other module");
        let text = error.to_json().to_string();
        (sink.finish)(sink.context, abi::ERROR, &Payload::of(&text));
    }

    // SAFETY: the sink, the host and the texts all outlast the instance.
    entry::capture(|sink| unsafe {
        let host = Host {
            size: std::mem::size_of::<Host>() as u32,
            abi_level: abi::LEVEL,
            context: sink as *const Sink as *mut _,
            log,
            finish,
            emit,
            info: None,
            read: None,
            close_input: None,
            cancelled,
            on_cancel: None,
            call,
        };
        let table = entry::tenon_module_entry();
        let instance = (table.create)(&host, Bytes::of("{}"), sink);
        if !instance.is_null() {
            (table.invoke)(instance, 1, &Request::of(kind, name, input));
            (table.destroy)(instance);
        }
    })
}
