//! The one downloader, which serves the Hugging Face hub and `polyaspect data fetch`.
//!
//! `ureq` speaks HTTP and reads the proxy variables, `NO_PROXY` among them. This module adds the
//! retries and the resumption, and follows redirects itself so that a token reaches one server only.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, SystemTime},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::{
    Agent, Body,
    http::{self, Method, StatusCode},
    tls::{RootCerts, TlsConfig},
};
use url::{Origin, Url};

type Response = http::Response<Body>;

/// The pause before each retry, in seconds, where the server names none.
const PAUSES: [u64; 5] = [1, 2, 4, 8, 8];
/// We do not wait for a server that asks for more. The hub's rate limits last five minutes.
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
const MAX_REDIRECTS: usize = 10;

/// Why a download failed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the server answered {status}")]
    Status { status: StatusCode, pause: Option<Duration> },
    #[error("the server is busy, and asks for a pause of {} seconds", .0.as_secs())]
    Busy(Duration),
    #[error("the connection broke: {0}")]
    Broken(io::Error),
    #[error("{0}")]
    Unreachable(ureq::Error),
    #[error("{0}")]
    WrongReply(String),
    #[error("{0}")]
    Disk(#[from] io::Error),
}

impl Failure {
    /// Whether the same request may well succeed a little later.
    fn is_transient(&self) -> bool {
        match self {
            Self::Status { status, .. } => {
                *status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error()
            }
            other => matches!(other, Self::Broken(_)),
        }
    }

    /// The cause, and whether to try again.
    pub fn with_advice(&self) -> String {
        if self.is_transient() || matches!(self, Self::Busy(_)) {
            format!("{self}; the same command resumes the download")
        } else {
            self.to_string()
        }
    }

    fn of_request(error: ureq::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        match &error {
            ureq::Error::Timeout(_) => Self::Broken(error.into_io()),
            ureq::Error::Io(cause)
                if matches!(
                    cause.kind(),
                    BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
                ) =>
            {
                Self::Broken(error.into_io())
            }
            _ => Self::Unreachable(error),
        }
    }
}

/// An HTTP client that retries and resumes.
pub struct Downloader {
    agent: Agent,
    /// A bearer token, with the only server that may see it.
    token: Option<(Origin, String)>,
}

impl Downloader {
    pub fn new(token: Option<(Origin, String)>) -> Self {
        #[allow(deprecated, reason = "rustls would rather have AWS-LC, which takes minutes longer to build")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("polyaspect/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_per_read(Some(Duration::from_secs(300)));
        Self { agent: config.build().into(), token }
    }

    /// The value of a header, from the first reply on the way to `url` that has it.
    pub fn header(&self, url: &str, name: &str) -> Result<Option<String>, Failure> {
        let has_it = |response: &Response| header_of(response, name).is_some();
        let response = with_retries(|| 0, || self.request(Method::HEAD, url, 0, has_it))?;
        Ok(header_of(&response, name).map(String::from))
    }

    /// Downloads a file of at most `max_bytes`, unless it is there. It grows as `PATH.part`, from
    /// which a later call goes on, and gets its name once `check` has accepted it.
    pub fn save(
        &self,
        url: &str,
        path: &Path,
        max_bytes: u64,
        check: impl FnOnce(&File) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if path.exists() {
            return Ok(());
        }
        let part_path = path.with_added_extension("part");
        let part = File::options().create(true).truncate(false).read(true).write(true).open(&part_path)?;
        // Another process may be downloading the same file, and then finishes it for us.
        part.lock()?;
        if path.exists() {
            return Ok(());
        }
        let length = || part.metadata().map_or(0, |metadata| metadata.len());
        let outcome = with_retries(length, || self.complete(url, &part, max_bytes));
        if outcome.is_err() && length() > 0 {
            return outcome;
        }
        match outcome.and_then(|()| Ok((&part).rewind()?)).and_then(|()| check(&part)) {
            Ok(()) => Ok(part.sync_all().and_then(|()| fs::rename(&part_path, path))?),
            Err(failure) => fs::remove_file(&part_path).map_err(Failure::Disk).and(Err(failure)),
        }
    }

    /// Adds to `part` the bytes that it lacks.
    fn complete(&self, url: &str, mut part: &File, max_bytes: u64) -> Result<(), Failure> {
        let present = part.seek(SeekFrom::End(0))?;
        let response = match self.request(Method::GET, url, present, |_| false) {
            // The part is no shorter than the file, so it cannot be trusted.
            Err(Failure::Status { status: StatusCode::RANGE_NOT_SATISFIABLE, .. }) => {
                self.request(Method::GET, url, 0, |_| false)?
            }
            other => other?,
        };
        // A server may ignore the range, or start before it.
        let start = first_byte(&response).filter(|&start| start <= present);
        let start = start.ok_or(Failure::WrongReply("the server sent another part of the file".into()))?;
        part.set_len(start)?;
        part.seek(SeekFrom::Start(start))?;

        let style = ProgressStyle::with_template("downloading {bytes}").expect("the template is valid");
        let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        let body = response.into_body().into_reader().take(max_bytes.saturating_sub(start));
        let mut body = progress.with_position(start).wrap_read(body);
        let mut buffer = vec![0; 1 << 16];
        loop {
            match body.read(&mut buffer).map_err(Failure::Broken)? {
                0 => return Ok(()),
                length => part.write_all(&buffer[..length])?,
            }
        }
    }

    /// Asks for a file from byte `start` on, and follows redirects until a reply `is_enough`.
    fn request(
        &self,
        method: Method,
        url: &str,
        start: u64,
        is_enough: impl Fn(&Response) -> bool,
    ) -> Result<Response, Failure> {
        let not_a_url = |error| Failure::WrongReply(format!("the address is not valid: {error}"));
        let mut url = Url::parse(url).map_err(not_a_url)?;
        for _ in 0..=MAX_REDIRECTS {
            let mut request = http::Request::builder().method(&method).uri(url.as_str());
            if start > 0 {
                request = request.header("Range", format!("bytes={start}-"));
            }
            if let Some((_, token)) = self.token.as_ref().filter(|(origin, _)| *origin == url.origin()) {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let request = request.body(()).map_err(|error| Failure::Unreachable(error.into()))?;
            let response = self.agent.run(request).map_err(Failure::of_request)?;
            let status = response.status();
            if status.is_success() || status.is_redirection() && is_enough(&response) {
                return Ok(response);
            }
            match header_of(&response, "location").filter(|_| status.is_redirection()) {
                Some(location) => url = url.join(location).map_err(not_a_url)?,
                None => return Err(Failure::Status { status, pause: asked_pause(&response) }),
            }
        }
        Err(Failure::WrongReply(format!("the server redirects more than {MAX_REDIRECTS} times")))
    }
}

/// Repeats `attempt` after a transient failure. The retries start afresh whenever `progress` reaches a new height.
fn with_retries<T>(
    progress: impl Fn() -> u64,
    attempt: impl Fn() -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut furthest = progress();
    let mut pauses = PAUSES.iter();
    loop {
        let failure = match attempt() {
            Err(failure) if failure.is_transient() => failure,
            outcome => return outcome,
        };
        if progress() > furthest {
            furthest = progress();
            pauses = PAUSES.iter();
        }
        let pause = match (pauses.next(), &failure) {
            (None, _) => return Err(failure),
            (_, Failure::Status { pause: Some(asked), .. }) => *asked,
            (Some(&seconds), _) => Duration::from_secs(seconds),
        };
        if pause > LONGEST_PAUSE {
            return Err(Failure::Busy(pause));
        }
        eprintln!("{failure}; trying again in {} s", pause.as_secs());
        thread::sleep(pause);
    }
}

fn header_of<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// Where in the file a reply's body starts. A part says so as in `Content-Range: bytes 5-9/10`.
fn first_byte(response: &Response) -> Option<u64> {
    if response.status() != StatusCode::PARTIAL_CONTENT {
        return Some(0);
    }
    header_of(response, "content-range")?.strip_prefix("bytes ")?.split('-').next()?.parse().ok()
}

/// `Retry-After` is a number of seconds or a date. The hub says `RateLimit: "resolvers";r=0;t=55` instead.
fn asked_pause(response: &Response) -> Option<Duration> {
    if let Some(after) = header_of(response, "retry-after") {
        let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
        return after.parse().map(Duration::from_secs).or(httpdate::parse_http_date(after).map(until)).ok();
    }
    let limit =
        header_of(response, "ratelimit").filter(|_| response.status() == StatusCode::TOO_MANY_REQUESTS)?;
    limit.split(';').find_map(|field| field.trim().strip_prefix("t=")?.parse().ok()).map(Duration::from_secs)
}
