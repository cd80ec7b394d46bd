//! An HTTP server on the loopback interface that answers as a test tells it to.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

/// A reply's status, its header lines, and its body.
#[derive(Clone)]
pub struct Reply(u16, String, Vec<u8>);

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self(status, String::new(), body.into())
    }

    /// A `content-length` larger than the body makes a connection that breaks.
    pub fn with(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.1 += &format!("{name}: {value}\r\n");
        self
    }
}

pub struct MockServer {
    pub address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl MockServer {
    /// `answer` gets each request's head, in lower case.
    pub fn new(mut answer: impl FnMut(&str) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request =
                    Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n").to_lowercase();
                let Reply(status, mut headers, body) = answer(&request);
                if !headers.contains("content-length") {
                    headers += &format!("content-length: {}\r\n", body.len());
                }
                let body = if request.starts_with("head") { vec![] } else { body };
                log.lock().unwrap().push(request);
                let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n");
                stream.write_all(&[head.into_bytes(), body].concat()).ok();
            }
        });
        Self { address, requests }
    }

    /// Gives the replies in order, and then the last one for ever.
    pub fn replying(mut replies: Vec<Reply>) -> Self {
        Self::new(move |_| if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() })
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
