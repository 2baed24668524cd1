//! HTTP servers on free loopback ports, for tests that are themselves synchronous.

use std::{fmt::Debug, sync::LazyLock};

use axum::{Router, response::Html, routing::get, serve::Listener};
use tokio::{net::TcpListener, runtime::Runtime, task::JoinHandle};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.block_on(future)
}

/// Serves until it is dropped.
pub struct Server {
    /// `127.0.0.1:PORT`
    pub host: String,
    task: JoinHandle<()>,
}

impl Server {
    pub fn start(routes: Router) -> Server {
        Server::start_on("127.0.0.1", routes)
    }

    pub(crate) fn start_on(ip: &str, routes: Router) -> Server {
        let listener = block_on(TcpListener::bind((ip, 0))).unwrap();
        Server::serve(listener.local_addr().unwrap().to_string(), listener, routes)
    }

    pub(crate) fn start_on_socket(path: &std::path::Path, routes: Router) -> Server {
        let listener = block_on(async { tokio::net::UnixListener::bind(path) }).unwrap();
        Server::serve(String::new(), listener, routes)
    }

    fn serve(host: String, listener: impl Listener<Addr: Debug>, routes: Router) -> Server {
        let task = RUNTIME.spawn(async { axum::serve(listener, routes).await.unwrap() });
        Server { host, task }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A web site of one page.
pub fn site(path: &str, html: &'static str) -> Server {
    Server::start(Router::new().route(path, get(Html(html))))
}
