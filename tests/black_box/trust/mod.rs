//! Knowing whether to trust the work: `explain`, `calibrate` and `replay`.

mod calibrate;
mod explain;
mod replay;

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use pushloop_tests::*;

/// The HTML at a path of the live page.
fn page(world: &World, path: &str) -> String {
    let url = world.page_url();
    let (host, token) = url["http://".len()..].split_once("/?token=").unwrap();
    let mut stream = TcpStream::connect(host).unwrap();
    let headers = format!("Host: {host}\r\nAuthorization: Bearer {token}\r\nConnection: close");
    write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}
