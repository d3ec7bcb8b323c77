//! A call as its handler sees it.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::link::{closed, lock};
use crate::reply::{caught, send};
use crate::{abi, Code, Error, Instance, Json, Later, Link, Outcome, Reply, Result};

/// Names something that a call owns. It can travel in JSON.
pub type Handle = u64;

#[derive(Clone, Copy, Default)]
pub struct HandleOptions {
    /// The owner is the call that made this one: a `begin` service returns a transaction.
    pub for_caller: bool,
    /// Others wait while it is open, so nothing that can reach it may wait for an approval.
    pub exclusive: bool,
}

type Held = (Arc<dyn Any + Send + Sync>, Box<dyn FnOnce(bool) + Send>);
type Callbacks = Mutex<Option<Vec<Box<dyn FnOnce() + Send>>>>;

/// The host has numbers for these and no pointers, so a release on another thread frees nothing that is in use.
static HELD: Mutex<Option<BTreeMap<usize, Held>>> = Mutex::new(None);

/// As a [`Link`] it makes nested calls, and as a `Read` it gives its streamed input, such as a verb's stdin.
#[derive(Clone)]
pub struct Call {
    pub(crate) link: Link,
    pub(crate) instance: Arc<Instance>,
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) wants_text: bool,
    /// `None` once they have run.
    pub(crate) callbacks: Arc<Callbacks>,
}

impl std::ops::Deref for Call {
    type Target = Link;

    fn deref(&self) -> &Link {
        &self.link
    }
}

// SAFETY, for each use of the table: the host borrows its arguments only until it returns.
impl std::io::Read for &Call {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.door.with(|host| unsafe { (host.read)(host, self.id, buffer.as_mut_ptr(), buffer.len()) });
        let broken = |error| std::io::Error::new(std::io::ErrorKind::UnexpectedEof, error);
        // Input that a cancellation cut short must not pass for whole.
        self.proceed().map_err(broken)?;
        let count = count.and_then(|it| usize::try_from(it).ok());
        count.ok_or_else(|| broken(Error::new(Code::Unavailable, "the input stream broke")))
    }
}

impl Call {
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// The raw bytes beside the input.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether a person reads the result, rather than a program.
    pub fn wants_text(&self) -> bool {
        self.wants_text
    }

    /// "caller", "context", "traceId" and "remainingMs", as in docs/abi.md.
    pub fn info(&self) -> Result<Json> {
        self.link.info()
    }

    /// Sends an event: an object with a "type". The command line shows its "message".
    pub fn emit(&self, event: &Json, bytes: &[u8]) {
        let text = event.to_string();
        self.door.with(|host| unsafe { (host.emit)(host, self.id, &abi::Payload::of(&text, bytes)) });
    }

    /// A verb's stdout.
    pub fn print(&self, text: impl AsRef<[u8]>) {
        self.emit(&Json::object([("type", "stdout".into())]), text.as_ref());
    }

    pub fn print_error(&self, text: impl AsRef<[u8]>) {
        self.emit(&Json::object([("type", "stderr".into())]), text.as_ref());
    }

    /// Makes a read that blocks on another thread give the end.
    pub fn close_input(&self) {
        self.door.with(|host| unsafe { (host.close_input)(host, self.id) });
    }

    /// Fails once the call should stop. In long work, use `call.proceed()?` often.
    pub fn proceed(&self) -> Result<()> {
        match self.door.with(|host| unsafe { (host.cancelled)(host, self.id) }) {
            Some(0) => Ok(()),
            _ => Err(Error::new(Code::Cancelled, "the call was cancelled")),
        }
    }

    /// Runs `callback` on any thread when the call should stop, or now if it should. Keep it short.
    pub fn on_cancel(&self, callback: impl FnOnce() + Send + 'static) {
        unsafe extern "C" fn notify(context: abi::Context) {
            let callbacks = lock(&*context.cast::<Callbacks>()).take();
            for callback in callbacks.into_iter().flatten() {
                let _ = caught(|| {
                    callback();
                    Ok(())
                });
            }
        }
        let mut callbacks = lock(&self.callbacks);
        match callbacks.as_mut() {
            Some(waiting) => waiting.push(Box::new(callback)),
            None => {
                drop(callbacks);
                return callback();
            }
        }
        drop(callbacks);
        // SAFETY: whoever finishes the call keeps the list until then.
        let context = Arc::as_ptr(&self.callbacks) as abi::Context;
        self.door.with(|host| unsafe { (host.on_cancel)(host, self.id, Some(notify), context) });
    }

    /// Asks whether to go on, and fails after a no.
    pub fn approve(&self, reason: &str) -> Result<()> {
        self.service("host.approve", &Json::object([("reason", reason.into())]))
    }

    /// Keeps `value` until its owning call ends. `on_release` then learns whether that went well.
    pub fn hold(
        &self,
        value: impl Any + Send + Sync,
        options: HandleOptions,
        on_release: impl FnOnce(bool) + Send + 'static,
    ) -> Result<Handle> {
        unsafe extern "C" fn release(token: abi::Context, status: i32) {
            let _ = caught(|| Ok(forget(token).map(|(_, on_release)| on_release(status == abi::OK))));
        }
        static LAST: AtomicUsize = AtomicUsize::new(0);
        let token = LAST.fetch_add(1, Ordering::Relaxed) + 1;
        lock(&HELD).get_or_insert_with(BTreeMap::new).insert(token, (Arc::new(value), Box::new(on_release)));
        let flags = u32::from(options.for_caller) * abi::HANDLE_FOR_CALLER
            + u32::from(options.exclusive) * abi::HANDLE_EXCLUSIVE;
        let handle = self.door.with(|host| unsafe { (host.open_handle)(host, self.id, flags, token as _, release) });
        handle.filter(|&it| it != 0).ok_or_else(|| {
            forget(token as _);
            Error::new(Code::Conflict, "no running call can own this handle").hint("Open it from within a handler.")
        })
    }

    /// The value behind a handle that this call, or one above it, owns.
    pub fn held<T: Any + Send + Sync>(&self, handle: Handle) -> Result<Arc<T>> {
        let token =
            self.door.with(|host| unsafe { (host.resolve_handle)(host, self.id, handle) }).ok_or_else(closed)?;
        let found = lock(&HELD).as_ref().and_then(|all| all.get(&(token as usize))?.0.clone().downcast().ok());
        found.ok_or_else(|| {
            Error::new(Code::NotFound, format!("handle {handle} is not open in this call"))
                .hint("Use a handle only within the call that owns it.")
        })
    }

    /// Like `held`, and ends the handle without its `on_release`.
    pub fn take<T: Any + Send + Sync>(&self, handle: Handle) -> Result<Arc<T>> {
        let value = self.held(handle)?;
        self.door.with(|host| unsafe { (host.take_handle)(host, self.id, handle) }).map(forget);
        Ok(value)
    }

    /// The handler returns the `Later`, and any thread ends the call with the `Pending`.
    pub fn finish_later(&self) -> (Pending, Later) {
        (Pending(self.clone()), Later(()))
    }

    pub(crate) fn finish(&self, outcome: Result<Reply>) {
        send(outcome, |status, it| {
            self.door.with(|host| unsafe { (host.finish)(host, self.id, status, it) });
        });
    }
}

fn forget(token: abi::Context) -> Option<Held> {
    lock(&HELD).as_mut()?.remove(&(token as usize))
}

/// A call that is still to be finished. If it is dropped first, the call fails.
pub struct Pending(Call);

impl Pending {
    pub fn finish(self, outcome: Result<impl Outcome>) {
        if let Some(outcome) = outcome.map(Outcome::into_reply).transpose() {
            self.0.finish(outcome);
        }
    }
}

impl std::ops::Deref for Pending {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.0
    }
}

impl Drop for Pending {
    /// The host ignores a second finish.
    fn drop(&mut self) {
        let error = Error::new(Code::Internal, "the handler dropped the call without a result");
        self.0.finish(Err(error.hint("Report this to the module's author.")));
    }
}
