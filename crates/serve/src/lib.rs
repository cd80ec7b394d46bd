//! The demo's server. It listens on loopback and answers from memory, so it can serve nothing but
//! the site.

use std::{collections::BTreeMap, fs, io, path::Path};

use tiny_http::{Header, Request, Response};

/// The contents of each file, by its path in the site.
pub type Site = BTreeMap<String, Vec<u8>>;

/// Reads the files in a folder and its subfolders, and puts `prefix` before each path. Symbolic links are
/// left out.
pub fn read_folder(folder: &Path, prefix: &str) -> io::Result<Site> {
    let mut site = Site::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if kind.is_dir() {
            site.extend(read_folder(&entry.path(), &format!("{path}/"))?);
        } else if kind.is_file() {
            site.insert(path, fs::read(entry.path())?);
        }
    }
    Ok(site)
}

/// An HTTP server that listens on 127.0.0.1.
pub struct Server(tiny_http::Server);

impl Server {
    /// Starts to listen on a port. If `port` is 0, the system chooses a free one.
    pub fn listen(port: u16) -> io::Result<Self> {
        let cannot_listen = |error| {
            io::Error::other(format!("cannot listen on port {port} ({error}): choose another with --port"))
        };
        tiny_http::Server::http(("127.0.0.1", port)).map(Self).map_err(cannot_listen)
    }

    /// The address of the site.
    pub fn url(&self) -> String {
        format!("http://{}/", self.0.server_addr())
    }

    /// Serves a site until the process ends.
    pub fn serve(&self, site: &Site) {
        self.serve_with(|path| site.get(path).map(Vec::as_slice));
    }

    /// Serves whatever `file_at` gives for each path, until the process ends. Each request has a thread,
    /// so `file_at` may take its time.
    pub fn serve_with<'a>(&self, file_at: impl Fn(&str) -> Option<&'a [u8]> + Sync) {
        std::thread::scope(|scope| {
            for request in self.0.incoming_requests() {
                // An error here means that the browser closed the connection early, so it is ignored.
                scope.spawn(|| respond(request, &file_at).ok());
            }
        });
    }
}

fn respond<'a>(request: Request, file_at: impl Fn(&str) -> Option<&'a [u8]>) -> io::Result<()> {
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let path = if path.is_empty() { "index.html" } else { path };
    let Some(bytes) = file_at(path) else {
        return request.respond(Response::from_string("not found").with_status_code(404));
    };
    let media_type = mime_guess::from_path(path).first_or_octet_stream();
    let content_type =
        Header::from_bytes("Content-Type", media_type.as_ref()).expect("a media type is ASCII");
    request.respond(Response::new(200.into(), vec![content_type], bytes, Some(bytes.len()), None))
}
