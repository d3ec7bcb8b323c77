//! The way to the host, and nested calls.

use std::io::Read;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::reply::{caught, json_in, received, send};
use crate::{abi, Code, Data, Error, Json, Reply, Result};

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The host's table. A thread may keep this past the instance's end, and then finds it closed.
pub(crate) struct Door {
    /// Its address, or 0 once closed, and how many are using it.
    state: Mutex<(usize, usize)>,
    unused: Condvar,
}

impl Door {
    pub fn new(host: *const abi::Host) -> Self {
        Self { state: Mutex::new((host as usize, 0)), unused: Condvar::new() }
    }

    /// `work` must not panic.
    pub fn with<T>(&self, work: impl FnOnce(&abi::Host) -> T) -> Option<T> {
        let mut state = lock(&self.state);
        // SAFETY: the table is valid until close() returns, which waits for its users.
        let host = unsafe { (state.0 as *const abi::Host).as_ref() }?;
        state.1 += 1;
        drop(state);
        let result = work(host);
        let mut state = lock(&self.state);
        state.1 -= 1;
        if *state == (0, 0) {
            self.unused.notify_all();
        }
        Some(result)
    }

    pub fn close(&self) {
        let mut state = lock(&self.state);
        state.0 = 0;
        drop(self.unused.wait_while(state, |it| it.1 > 0));
    }
}

type Slot<F> = Mutex<Option<Box<F>>>;
type OnEvent<'a> = dyn FnMut(&Json, &[u8]) + Send + 'a;
type OnQuestion<'a> = dyn FnMut(&Json) -> Option<Json> + Send + 'a;

/// A nested call to make.
#[derive(Default)]
pub struct Request<'a> {
    kind: String,
    name: String,
    input: Json,
    bytes: Vec<u8>,
    options: Json,
    flags: u32,
    on_event: Slot<OnEvent<'a>>,
    on_question: Slot<OnQuestion<'a>>,
    on_start: Slot<dyn FnOnce(u64) + Send + 'a>,
    on_finish: Slot<dyn FnOnce(Result<Reply>) + Send + 'a>,
    stream: Slot<dyn Read + Send + 'a>,
}

impl<'a> Request<'a> {
    pub fn new(kind: &str, name: &str, input: &impl Data) -> Self {
        let input = Some(input.to_json()).filter(|it| *it != Json::Null).unwrap_or_else(|| Json::object([]));
        Self { kind: kind.into(), name: name.into(), input, options: Json::object([]), ..Self::default() }
    }

    /// Raw bytes beside the input.
    pub fn bytes(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), ..self }
    }

    /// One of those in docs/abi.md, such as "timeoutMs".
    pub fn option(mut self, name: &str, value: impl Into<Json>) -> Self {
        self.options.set(name, value);
        self
    }

    /// A verb may then put its text for people into the reply's bytes.
    pub fn wants_text(self) -> Self {
        Self { flags: abi::WANTS_TEXT, ..self }
    }

    pub fn on_event(self, take: impl FnMut(&Json, &[u8]) + Send + 'a) -> Self {
        Self { on_event: Mutex::new(Some(Box::new(take))), ..self }
    }

    /// `None` passes the question on.
    pub fn on_question(self, answer: impl FnMut(&Json) -> Option<Json> + Send + 'a) -> Self {
        Self { on_question: Mutex::new(Some(Box::new(answer))), ..self }
    }

    /// Gets the number that [`Link::cancel`] takes.
    pub fn on_start(self, take: impl FnOnce(u64) + Send + 'a) -> Self {
        Self { on_start: Mutex::new(Some(Box::new(take))), ..self }
    }

    /// The call's streamed input. The call cannot end while a read blocks.
    pub fn stream(self, source: impl Read + Send + 'a) -> Self {
        Self { stream: Mutex::new(Some(Box::new(source))), ..self }
    }
}

// SAFETY, for these five: the context is a Request that only `finish` frees, and the host calls that last.
unsafe extern "C" fn finish(context: abi::Context, status: i32, outcome: &abi::Payload) {
    let request = Box::from_raw(context.cast::<Request>());
    let take = lock(&request.on_finish).take();
    let _ = caught(move || {
        drop(request);
        Ok(())
    });
    let _ = caught(|| Ok(take.map(|take| take(received(status, outcome)))));
}

unsafe extern "C" fn event(context: abi::Context, event: &abi::Payload) {
    if let Some(take) = lock(&(*context.cast::<Request>()).on_event).as_mut() {
        let _ = caught(|| json_in(event.json).map(|json| take(&json, event.bytes.slice())));
    }
}

unsafe extern "C" fn started(context: abi::Context, call: u64) {
    let _ = caught(|| Ok(lock(&(*context.cast::<Request>()).on_start).take().map(|take| take(call))));
}

unsafe extern "C" fn answer(context: abi::Context, question: &abi::Payload, out: &abi::Sink) -> i32 {
    let mut slot = lock(&(*context.cast::<Request>()).on_question);
    let given = caught(|| json_in(question.json).map(|json| slot.as_mut().and_then(|answer| answer(&json))));
    given.transpose().map_or(0, |given| {
        let reply = given.map(|json| Reply { json, ..Reply::default() });
        send(reply, |status, it| (out.finish)(out.context, status, it));
        1
    })
}

unsafe extern "C" fn read(context: abi::Context, buffer: *mut u8, capacity: usize) -> i64 {
    buffer.write_bytes(0, capacity);
    let buffer = std::slice::from_raw_parts_mut(buffer, capacity);
    let mut slot = lock(&(*context.cast::<Request>()).stream);
    let count = caught(|| Ok(slot.as_mut().and_then(|source| source.read(buffer).ok())));
    count.ok().flatten().filter(|&it| it <= capacity).map_or(-1, |it| it as i64)
}

pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

/// Makes calls: those of a [`Call`](crate::Call) keep its caller, deadline and cancellation. Any thread may use it.
#[derive(Clone)]
pub struct Link {
    pub(crate) door: Arc<Door>,
    pub(crate) id: u64,
}

impl Link {
    /// Calls a service of a module that this one requires.
    pub fn service<T: Data>(&self, name: &str, input: &impl Data) -> Result<T> {
        T::from_json(&self.call(Request::new("service", name, input))?.json)
    }

    pub fn call(&self, request: Request) -> Result<Reply> {
        let mut outcome = Err(closed());
        self.launch(request, |it| outcome = it, |host| host.call);
        outcome
    }

    /// Returns once the handler does, which may be before the call has ended.
    pub fn start(&self, request: Request<'static>, on_finish: impl FnOnce(Result<Reply>) + Send + 'static) {
        self.launch(request, on_finish, |host| host.start);
    }

    pub fn cancel(&self, nested: u64) {
        self.door.with(|host| unsafe { (host.cancel)(host, nested) });
    }

    pub fn log(&self, level: Level, text: &str) {
        self.door.with(|host| unsafe { (host.log)(host, level as u32, abi::Bytes::of(text)) });
    }

    /// A further table of the host's, or null.
    pub fn extension(&self, name: &str) -> *const std::ffi::c_void {
        let found = self.door.with(|host| unsafe { (host.get_extension)(host, abi::Bytes::of(name)) });
        found.unwrap_or(std::ptr::null())
    }

    pub(crate) fn info(&self) -> Result<Json> {
        let mut outcome = Err(closed());
        let sink = sink_for(Request::default(), |it| outcome = it);
        if self.door.with(|host| unsafe { (host.info)(host, self.id, &sink) }).is_none() {
            send(Err(closed()), |status, it| unsafe { finish(sink.context, status, it) });
        }
        outcome.map(|it| it.json)
    }

    fn launch(
        &self,
        mut request: Request,
        on_finish: impl FnOnce(Result<Reply>) + Send,
        way: fn(&abi::Host) -> unsafe extern "C" fn(&abi::Host, u64, &abi::Request, &abi::Sink),
    ) {
        use std::mem::take;
        let (kind, name, bytes) = (take(&mut request.kind), take(&mut request.name), take(&mut request.bytes));
        let (input, options) = (request.input.to_string(), request.options.to_string());
        let (flags, has_stream) = (request.flags, lock(&request.stream).is_some());
        let sink = sink_for(request, on_finish);
        let source = abi::Source { size: abi::size_of::<abi::Source>(), context: sink.context, read, close: None };
        let handed = abi::Request {
            size: abi::size_of::<abi::Request>(),
            flags,
            kind: abi::Bytes::of(&kind),
            name: abi::Bytes::of(&name),
            input: abi::Payload::of(&input, &bytes),
            options: abi::Bytes::of(&options),
            stream: if has_stream { &source } else { std::ptr::null() },
        };
        // SAFETY: `call` finishes the sink before it returns, and all that `start` keeps is 'static.
        if self.door.with(|host| unsafe { way(host)(host, self.id, &handed, &sink) }).is_none() {
            send(Err(closed()), |status, it| unsafe { finish(sink.context, status, it) });
        }
    }
}

fn sink_for(request: Request, on_finish: impl FnOnce(Result<Reply>) + Send) -> abi::Sink {
    // SAFETY: its callers see to it that the sink is finished within both lifetimes.
    let on_finish: Box<dyn FnOnce(Result<Reply>) + Send + '_> = Box::new(on_finish);
    let on_finish: Box<dyn FnOnce(Result<Reply>) + Send> = unsafe { std::mem::transmute(on_finish) };
    *lock(&request.on_finish) = Some(on_finish);
    let (has_events, has_answers) = (lock(&request.on_event).is_some(), lock(&request.on_question).is_some());
    abi::Sink {
        size: abi::size_of::<abi::Sink>(),
        finish,
        event: has_events.then_some(event as _),
        started: Some(started),
        answer: has_answers.then_some(answer as _),
        context: Box::into_raw(Box::new(request)).cast(),
    }
}

pub(crate) fn closed() -> Error {
    Error::new(Code::Cancelled, "the module has shut down")
}
