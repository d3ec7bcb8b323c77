//! The conformance module as a library, which has the ABI in place of the link.

use std::io::Read;
use std::sync::{mpsc, Arc, Mutex};

use tenon::{Call, Code, Content, Data, Error, HandleOptions, Json, Later, Level, Module, Reply, Request, Result};

#[derive(Data)]
struct Echo {
    /// What to repeat
    #[tenon(positional)]
    text: String,
    #[tenon(minimum = 0)]
    times: Option<usize>,
}

#[derive(Data)]
enum How {
    Error,
    Crash,
}

#[derive(Data)]
struct Failing {
    how: How,
}

#[derive(Data)]
struct Relay {
    kind: String,
    name: String,
    input: Json,
}

#[derive(Data)]
struct Relayed {
    value: Option<Json>,
    bytes: String,
    status: u8,
    heard: String,
}

#[derive(Data)]
struct Peek {
    #[tenon(default)]
    handle: u64,
    take: bool,
}

type Released = Mutex<Vec<bool>>;

fn fail(input: Failing, _: &Call) -> Result<()> {
    let error = Error::new(Code::NotFound, "no such thing").hint("Try another.");
    match input.how {
        How::Error => Err(Error { detail: Json::object([("reason", "absent".into())]), ..error }),
        How::Crash => panic!("boom"),
    }
}

fn noisy(_: (), call: &Call) -> Result<String> {
    println!(r#"{{"op": "reply"}}"#);
    call.log(Level::Warning, "a warning");
    Ok("done".into())
}

fn copy(_: (), mut call: &Call) -> Result<()> {
    let mut piece = vec![0; 65536];
    loop {
        match call.read(&mut piece)? {
            0 => return Ok(()),
            size => call.print(&piece[..size]),
        }
    }
}

fn reverse(_: (), call: &Call) -> Result<Reply> {
    let json = Json::object([("size", call.bytes().len().to_json())]);
    Ok(Reply { json, bytes: call.bytes().iter().rev().copied().collect(), status: 3 })
}

fn picture(_: (), _: &Call) -> Result<Content> {
    let dots = Json::object([("dots", 1.into())]);
    Ok(Content::default().text("A dot").picture(b"\x89PNG\r\n\x1a\n", "image/png").structure(&dots))
}

fn facts(_: (), call: &Call) -> Result<Json> {
    let (name, word) = (call.instance().name().into(), call.instance().setting("conform.word")?);
    Ok(Json::object([("name", name), ("word", word), ("caller", call.info()?["caller"].clone())]))
}

fn wait(_: (), call: &Call) -> Result<Later> {
    let (pending, later) = call.finish_later();
    let (cancel, cancelled) = mpsc::channel();
    call.on_cancel(move || cancel.send(()).unwrap_or_default());
    call.emit(&Json::object([("type", "waiting".into())]), &[]);
    std::thread::spawn(move || {
        let outcome = cancelled.recv().map_or(Ok(()), |()| pending.proceed());
        pending.finish(outcome);
    });
    Ok(later)
}

fn relay(input: Relay, call: &Call) -> Result<Relayed> {
    let mut heard = String::new();
    let request = Request::new(&input.kind, &input.name, &input.input)
        .bytes("xyz")
        .stream(&b"abcdef"[..])
        .on_event(|_, bytes| heard += &String::from_utf8_lossy(bytes))
        .on_question(|question| (question["type"].as_str() == Some("riddle")).then(|| 42.into()));
    let Reply { json, bytes, status } = call.call(request)?;
    Ok(Relayed { value: Some(json), bytes: String::from_utf8_lossy(&bytes).into(), status, heard })
}

fn open(_: (), call: &Call) -> Result<u64> {
    let released = call.instance().state::<Released>();
    let options = HandleOptions { for_caller: true, exclusive: false };
    call.hold("kept", options, move |succeeded| released.lock().unwrap().push(succeeded))
}

fn peek(input: Peek, call: &Call) -> Result<String> {
    let found: Arc<&str> = if input.take { call.take(input.handle) } else { call.held(input.handle) }?;
    Ok(found.to_string())
}

fn handles(input: Peek, call: &Call) -> Result<String> {
    call.service("conform.peek", &Peek { handle: call.service("conform.open", &())?, ..input })
}

fn define(module: &mut Module) {
    module.action("conform echo", "Repeat a text", |it: Echo, _| Ok(it.text.repeat(it.times.unwrap_or(1)))).read_only();
    module.tool("conform_fail", "", fail);
    module.tool("conform_noisy", "", noisy);
    module.verb("conform copy", "", copy).set("output", "raw");
    module.service("conform.reverse", "", reverse);
    module.tool("conform_picture", "", picture);
    module.tool("conform_facts", "", facts);
    module.tool("conform_wait", "", wait);
    module.tool("conform_approve", "", |(), call| call.approve("Go on?").map(|()| String::from("approved")));
    module.tool("conform_relay", "", relay);
    module.service("conform.open", "", open);
    module.service("conform.peek", "", peek);
    module.tool("conform_handles", "", handles);
    module.tool("conform_released", "", |(), call| Ok(call.instance().state::<Released>().lock().unwrap().clone()));
    module.fragment("Conform", 200, "Follow the link.");
    module.init(|instance, more| {
        instance.keep(Released::default());
        let word: String = instance.setting("conform.word")?;
        more.tool("conform_late", "", move |(), _| Ok(word.clone()));
        Ok(())
    });
}

tenon::module!(define);
