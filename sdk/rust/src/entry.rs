//! The table that the host calls.

use std::sync::{Arc, Mutex};

use crate::link::{lock, Door};
use crate::reply::{caught, json_in, send};
use crate::{abi, Call, Code, Declaration, Error, Instance, Json, Link, Module, Reply, Result};

static DEFINE: Mutex<fn(&mut Module)> = Mutex::new(|_| ());

struct Booted {
    instance: Arc<Instance>,
    declared: Vec<Declaration>,
}

impl Drop for Booted {
    fn drop(&mut self) {
        let _ = caught(|| {
            self.declared.clear();
            let states = std::mem::take(&mut *lock(&self.instance.states));
            states.into_iter().rev().for_each(drop);
            Ok(())
        });
        self.instance.door.close();
    }
}

pub fn table(define: fn(&mut Module)) -> *const std::ffi::c_void {
    static TABLE: abi::Module = abi::Module {
        size: abi::size_of::<abi::Module>(),
        abi_major: abi::MAJOR,
        abi_level: abi::LEVEL,
        describe,
        create,
        invoke,
        destroy,
        get_extension: None,
    };
    *lock(&DEFINE) = define;
    (&TABLE as *const abi::Module).cast()
}

fn defined() -> Module {
    let (mut module, define) = (Module::default(), *lock(&DEFINE));
    define(&mut module);
    module
}

fn description(declared: &[Declaration]) -> Result<Reply> {
    let mut list = Vec::new();
    declared.iter().for_each(|it| it.describe(&mut list));
    Ok(Reply { json: Json::object([("contributions", list.into())]), ..Reply::default() })
}

unsafe extern "C" fn describe(out: &abi::Sink) {
    send(caught(|| description(&defined().declared)), |status, it| (out.finish)(out.context, status, it));
}

unsafe extern "C" fn create(host: *const abi::Host, setup: abi::Bytes, out: &abi::Sink) -> abi::Context {
    let mut made = std::ptr::null_mut();
    let outcome = caught(|| {
        let link = Link { door: Arc::new(Door::new(host)), id: 0 };
        let instance = Arc::new(Instance { link, setup: json_in(setup)?, states: Mutex::default() });
        let mut booted = Booted { instance, declared: Vec::new() };
        let mut module = defined();
        let fixed = module.declared.len();
        for init in std::mem::take(&mut module.inits) {
            init(&booted.instance, &mut module)?;
        }
        let added = &module.declared[fixed..];
        let reply = if added.is_empty() { Reply::default() } else { description(added)? };
        booted.declared = module.declared;
        made = Box::into_raw(Box::new(booted));
        Ok(reply)
    });
    send(outcome, |status, it| (out.finish)(out.context, status, it));
    made.cast()
}

unsafe extern "C" fn invoke(booted: abi::Context, id: u64, request: &abi::Request) {
    let Booted { instance, declared } = &*booted.cast::<Booted>();
    let call = Call {
        link: Link { door: instance.door.clone(), id },
        instance: instance.clone(),
        bytes: request.input.bytes.slice().into(),
        wants_text: request.flags & abi::WANTS_TEXT != 0,
        callbacks: Arc::new(Mutex::new(Some(Vec::new()))),
    };
    let outcome = caught(|| {
        let [kind, name] = [&request.kind, &request.name].map(|it| std::str::from_utf8(it.slice()).ok());
        let found = declared.iter().find(|it| {
            (it.descriptor["kind"].as_str(), it.descriptor["name"].as_str()) == (kind, name)
                || (Some("tool"), it.tool_name.as_deref()) == (kind, name)
        });
        let missing = || Error::new(Code::NotFound, format!("no handler for '{}'", name.unwrap_or_default()));
        let handler = found.and_then(|it| it.handler.as_ref()).ok_or_else(missing)?;
        match json_in(request.input.json)? {
            Json::Null => handler(&Json::object([]), &call),
            input => handler(&input, &call),
        }
    });
    if let Some(outcome) = outcome.transpose() {
        call.finish(outcome);
    }
}

unsafe extern "C" fn destroy(booted: abi::Context) {
    drop(Box::from_raw(booted.cast::<Booted>()));
}
