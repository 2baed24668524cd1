//! A loopback server for tests. It ends with the test's runtime.

use axum::Router;
use tokio::net::TcpListener;

/// Returns the server's `host:port`.
pub(crate) async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, router).into_future());
    address.to_string()
}
