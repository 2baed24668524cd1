//! Plain gRPC, with health and reflection, on a socket that only the owner can reach.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use proto::{Role, board_server::BoardServer};
use tokio::net::UnixListener;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::{Request, transport::Server};

use crate::rpc::Rpc;

struct Unlink<'a>(&'a Path);

impl Drop for Unlink<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.0);
    }
}

pub(crate) async fn serve(path: &Path, rpc: Rpc) -> Result<()> {
    // We hold the board's slot, so a socket that is there belongs to a board that died.
    let _ = fs::remove_file(path);
    let listener =
        UnixListener::bind(path).with_context(|| format!("cannot listen on {}", path.display()))?;
    let _unlink = Unlink(path);
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_serving::<BoardServer<Rpc>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let board = BoardServer::with_interceptor(rpc, |mut request: Request<()>| {
        request.extensions_mut().insert(Role::Owner);
        Ok(request)
    });
    Server::builder()
        .add_service(board)
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .serve_with_incoming(UnixListenerStream::new(listener))
        .await?;
    Ok(())
}
