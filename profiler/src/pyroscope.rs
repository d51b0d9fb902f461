//! Sends pprof profiles to Grafana Pyroscope's `POST /ingest`.

use std::collections::{BTreeMap, VecDeque};
use std::env;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ureq::http::{HeaderValue, Uri};
use ureq::tls::{RootCerts, TlsConfig};

/// Five minutes of profiles at the usual pace. Beyond that, the oldest are dropped.
const QUEUED_PROFILES: usize = 30;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(60);

/// How long the end of a run waits for its last profiles to be sent.
const LAST_CHANCE: Duration = Duration::from_secs(3);

/// The label that Pyroscope takes from before the braces of a name.
const SERVICE_NAME: &str = "service_name";

/// Why nothing can be pushed. No message holds the URL or a credential.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--push needs the server's address, such as http://localhost:4040")]
    BadUrl,
    #[error(
        "other users can see a password in the URL of --push; put it in PYROSCOPE_BASIC_AUTH_USER \
         and PYROSCOPE_BASIC_AUTH_PASSWORD"
    )]
    CredentialsInUrl,
    #[error("{0} holds characters that an HTTP header cannot")]
    BadCredential(&'static str),
    #[error(
        "the label {0:?} is not KEY=VALUE, with letters, digits and _ in the key, and none of \
         {{ }} , = in the value"
    )]
    BadLabel(String),
}

/// Where profiles go, and under what name.
pub struct Server {
    agent: ureq::Agent,
    url: String,
    name: String,
    headers: Vec<(&'static str, HeaderValue)>,
}

/// A gzipped pprof profile, and the time that it covers.
pub struct Upload {
    pub pprof: Vec<u8>,
    pub span: Range<SystemTime>,
}

enum Failure {
    Passing(String),
    /// The same profile would be refused again.
    Refusal(String),
}

impl Server {
    /// Reads credentials from the environment. `labels` are `KEY=VALUE`, and may replace `service`.
    pub fn new(url: &str, service: &str, labels: &[String]) -> Result<Self, Error> {
        if url.contains('@') {
            return Err(Error::CredentialsInUrl);
        }
        let is_fit =
            |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none();
        if !url.parse().is_ok_and(is_fit) {
            return Err(Error::BadUrl);
        }
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but AWS-LC takes minutes to build"
        )]
        let ciphers = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(ciphers))
            .root_certs(RootCerts::PlatformVerifier);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("tickscope/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // A redirect would take the profile and the credentials elsewhere.
            .max_redirects(0)
            .timeout_global(Some(REQUEST_TIMEOUT));
        Ok(Self {
            agent: config.build().new_agent(),
            url: format!(
                "{}/ingest",
                url.trim_end_matches('/').trim_end_matches("/ingest")
            ),
            name: name(service, labels)?,
            headers: headers()?,
        })
    }

    fn send(&self, upload: &Upload) -> Result<(), Failure> {
        let seconds = |time: SystemTime| {
            let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH);
            since_epoch.unwrap_or_default().as_secs()
        };
        let from = seconds(upload.span.start);
        let until = seconds(upload.span.end).max(from + 1);
        let mut request = self
            .agent
            .post(&self.url)
            .query("name", &self.name)
            .query("from", from.to_string())
            .query("until", until.to_string())
            .query("format", "pprof")
            .query("spyName", "tickscope")
            .content_type("application/octet-stream");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let answer = request.send(&upload.pprof[..]);
        let status = answer
            .map_err(|error| Failure::Passing(error.to_string()))?
            .status();
        let answered = format!("the server answered {status}");
        match status.as_u16() {
            200..300 => Ok(()),
            408 | 429 | 500.. => Err(Failure::Passing(answered)),
            401 | 403 => Err(Failure::Refusal(
                answered + "; check the PYROSCOPE_ variables",
            )),
            _ => Err(Failure::Refusal(answered)),
        }
    }
}

/// `service{key=value,…}`
fn name(service: &str, labels: &[String]) -> Result<String, Error> {
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    let mut all = BTreeMap::from([(SERVICE_NAME, service), ("hostname", host.trim())]);
    for label in labels {
        let is_fit = |(key, value): &(&str, &str)| {
            key.starts_with(|c: char| c.is_ascii_alphabetic())
                && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !value.contains(['{', '}', ',', '='])
        };
        let pair = label.split_once('=').filter(is_fit);
        all.extend([pair.ok_or_else(|| Error::BadLabel(label.clone()))?]);
    }
    all.retain(|_, value| !value.is_empty());
    let service = all.remove(SERVICE_NAME).unwrap_or(service);
    let service = service.replace(
        |c: char| !c.is_ascii_alphanumeric() && !"_.-/".contains(c),
        "_",
    );
    let pairs: Vec<_> = all
        .iter()
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    Ok(format!("{service}{{{}}}", pairs.join(",")))
}

/// The variables have the names that Pyroscope's own clients give them.
fn headers() -> Result<Vec<(&'static str, HeaderValue)>, Error> {
    const TOKEN: &str = "PYROSCOPE_AUTH_TOKEN";
    const TENANT: &str = "PYROSCOPE_TENANT_ID";
    let variable = |name| {
        let value = env::var(name).ok()?;
        // A secret that was read from a file ends in a line feed.
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    let basic = variable("PYROSCOPE_BASIC_AUTH_USER").map(|user| {
        let password = variable("PYROSCOPE_BASIC_AUTH_PASSWORD").unwrap_or_default();
        format!("Basic {}", STANDARD.encode(format!("{user}:{password}")))
    });
    let authorization = basic.or(variable(TOKEN).map(|token| format!("Bearer {token}")));
    let mut headers = Vec::new();
    for (name, value, source) in [
        ("Authorization", authorization, TOKEN),
        ("X-Scope-OrgID", variable(TENANT), TENANT),
    ] {
        if let Some(value) = value {
            headers.push((
                name,
                value.try_into().map_err(|_| Error::BadCredential(source))?,
            ));
        }
    }
    Ok(headers)
}

/// Sends profiles from a thread of its own, so that a slow server holds nothing up.
pub struct Uploader {
    uploads: SyncSender<Upload>,
    /// Has an entry for each profile that the server took.
    receipts: Receiver<()>,
    tally: Tally,
}

/// What became of a run's profiles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub made: u64,
    pub sent: u64,
}

impl Uploader {
    /// `warn` is told why sending fails, each time that it begins to.
    pub fn start(server: Server, warn: impl Fn(&str) + Send + 'static) -> Self {
        let (uploads, inbox) = mpsc::sync_channel(QUEUED_PROFILES);
        let (receipt, receipts) = mpsc::channel();
        thread::spawn(move || deliver(&server, &inbox, || receipt.send(()).unwrap_or(()), warn));
        Self {
            uploads,
            receipts,
            tally: Tally::default(),
        }
    }

    /// Never waits.
    pub fn queue(&mut self, upload: Upload) {
        self.tally.made += 1;
        self.tally.sent += self.receipts.try_iter().count() as u64;
        let _ = self.uploads.try_send(upload);
    }

    /// Gives what is queued one short chance to be sent.
    pub fn finish(mut self) -> Tally {
        drop(self.uploads);
        let asked = Instant::now();
        while self
            .receipts
            .recv_timeout(LAST_CHANCE.saturating_sub(asked.elapsed()))
            .is_ok()
        {
            self.tally.sent += 1;
        }
        self.tally
    }
}

fn deliver(server: &Server, inbox: &Receiver<Upload>, sent: impl Fn(), warn: impl Fn(&str)) {
    let mut queue = VecDeque::new();
    let (mut retry_at, mut delay) = (Instant::now(), FIRST_RETRY);
    let (mut is_ending, mut is_failing) = (false, false);
    loop {
        while !is_ending {
            let wait = if queue.is_empty() {
                Duration::MAX
            } else {
                retry_at.saturating_duration_since(Instant::now())
            };
            match inbox.recv_timeout(wait) {
                Ok(upload) => queue.push_back(upload),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => is_ending = true,
            }
            if queue.len() > QUEUED_PROFILES {
                queue.pop_front();
            }
        }
        let Some(upload) = queue.pop_front() else {
            return;
        };
        let outcome = server.send(&upload);
        if let Err(Failure::Passing(reason) | Failure::Refusal(reason)) = &outcome
            && !is_failing
        {
            warn(reason);
        }
        is_failing = outcome.is_err();
        match outcome {
            Ok(()) => {
                sent();
                delay = FIRST_RETRY;
            }
            Err(Failure::Refusal(_)) => {}
            Err(Failure::Passing(_)) if is_ending => return,
            Err(Failure::Passing(_)) => {
                queue.push_front(upload);
                retry_at = Instant::now() + delay;
                delay = SLOWEST_RETRY.min(delay * 2);
            }
        }
    }
}
