//! A connection to Node's inspector, which speaks the Chrome DevTools protocol.

use std::io;
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const READ_TIMEOUT: Duration = Duration::from_millis(50);

/// The URL of the code that we have the target evaluate.
pub(super) const OWN_URL: &str = "tickscope:attach";

/// The session of a worker, or `None` for the main thread.
pub(super) type Session = Option<String>;

/// An answer, which has an `id`, or an event, which has a `method`.
#[derive(Deserialize)]
pub(super) struct Incoming {
    pub(super) id: Option<u64>,
    #[serde(default)]
    pub(super) method: String,
    #[serde(alias = "result", alias = "error")]
    params: Option<Box<RawValue>>,
}

impl Incoming {
    pub(super) fn content<'a, T: Deserialize<'a>>(&'a self) -> io::Result<T> {
        let json = self.params.as_ref().map_or("null", |params| params.get());
        Ok(serde_json::from_str(json)?)
    }
}

pub(super) struct Inspector {
    socket: WebSocket<TcpStream>,
    last_id: u64,
}

impl Inspector {
    /// The inspector has a thread of its own, and so answers while the program is busy.
    pub(super) fn connect(address: SocketAddr) -> io::Result<Self> {
        let id = target_id(address)?;
        let stream = TcpStream::connect_timeout(&address, CONNECT_TIMEOUT)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(CONNECT_TIMEOUT))?;
        stream.set_write_timeout(Some(CONNECT_TIMEOUT))?;
        let config = WebSocketConfig::default()
            .max_frame_size(None)
            .max_message_size(None);
        let url = format!("ws://{address}/{id}");
        let (socket, _) = tungstenite::client::client_with_config(url, stream, Some(config))
            .map_err(|error| io::Error::other(error.to_string()))?;
        socket.get_ref().set_read_timeout(Some(READ_TIMEOUT))?;
        Ok(Self { socket, last_id: 0 })
    }

    /// Returns the id that the answer will have.
    pub(super) fn call(
        &mut self,
        session: &Session,
        method: &str,
        params: Value,
    ) -> io::Result<u64> {
        self.last_id += 1;
        let id = self.last_id;
        let message = json!({ "id": id, "method": method, "params": params }).to_string();
        if session.is_some() {
            let wrapped = json!({ "sessionId": session, "message": message });
            self.call(&None, "NodeWorker.sendMessageToWorker", wrapped)?;
        } else {
            self.socket
                .send(Message::text(message))
                .map_err(io::Error::other)?;
        }
        Ok(id)
    }

    /// The code may use `require`.
    pub(super) fn evaluate(&mut self, session: &Session, code: &str) -> io::Result<u64> {
        let params = json!({
            "expression": format!("{code}\n//# sourceURL={OWN_URL}"),
            "includeCommandLineAPI": true,
            "returnByValue": true,
            "silent": true,
        });
        self.call(session, "Runtime.evaluate", params)
    }

    /// `None` if nothing comes for a moment.
    pub(super) fn receive(&mut self) -> io::Result<Option<(Session, Incoming)>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct FromWorker {
            session_id: String,
            message: String,
        }
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
        let incoming: Incoming = match self.socket.read() {
            Ok(Message::Text(text)) => serde_json::from_str(&text)?,
            Ok(_) => return Ok(None),
            Err(tungstenite::Error::Io(error)) => match error.kind() {
                WouldBlock | TimedOut | Interrupted => return Ok(None),
                _ => return Err(error),
            },
            Err(error) => return Err(io::Error::other(error)),
        };
        if incoming.method != "NodeWorker.receivedMessageFromWorker" {
            return Ok(Some((None, incoming)));
        }
        let FromWorker {
            session_id,
            message,
        } = incoming.content()?;
        Ok(Some((Some(session_id), serde_json::from_str(&message)?)))
    }

    /// Asks Node to stop listening, and waits for it to hang up.
    pub(super) fn close_port(mut self, patience: Duration) {
        let asked = Instant::now();
        if self
            .evaluate(&None, "require('process')._debugEnd()")
            .is_ok()
        {
            while asked.elapsed() < patience && self.receive().is_ok() {}
        }
    }
}

pub(super) fn is_at(address: SocketAddr) -> bool {
    target_id(address).is_ok()
}

/// The secret path under which an inspector takes connections.
fn target_id(address: SocketAddr) -> io::Result<String> {
    #[derive(Deserialize)]
    struct Listed {
        id: String,
    }
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .timeout_global(Some(CONNECT_TIMEOUT));
    let request = config
        .build()
        .new_agent()
        .get(format!("http://{address}/json/list"));
    let list = request
        .call()
        .and_then(|mut answer| answer.body_mut().read_to_vec());
    let list: Vec<Listed> = serde_json::from_slice(&list.map_err(io::Error::other)?)?;
    Ok(list.into_iter().next().ok_or(io::ErrorKind::NotFound)?.id)
}
