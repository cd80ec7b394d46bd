//! The demo's server. It listens on loopback and answers from memory, so it can serve nothing but
//! the site.

use anyhow::{Result, anyhow};
use tiny_http::{Header, Request, Response, Server};

use crate::site::Site;

pub fn listen(port: u16) -> Result<Server> {
    Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("cannot listen on port {port} ({error}): choose another with --port"))
}

pub fn forever(server: &Server, site: &Site) {
    std::thread::scope(|scope| {
        for request in server.incoming_requests() {
            // A browser that hangs up early is no fault of the server's.
            scope.spawn(|| respond(request, site).ok());
        }
    });
}

fn respond(request: Request, site: &Site) -> std::io::Result<()> {
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let Some((path, bytes)) = site.get_key_value(if path.is_empty() { "index.html" } else { path }) else {
        return request.respond(Response::from_string("not found").with_status_code(404));
    };
    let media_type = mime_guess::from_path(path).first_or_octet_stream();
    let headers = Header::from_bytes("Content-Type", media_type.as_ref()).into_iter().collect();
    request.respond(Response::new(200.into(), headers, &bytes[..], Some(bytes.len()), None))
}
