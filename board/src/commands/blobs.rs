//! Large things, stored in chunks under the hash of their content.

use proto::{BLOB_CHUNK_BYTES, BlobChunk, Empty, GetBlobRequest};

use crate::{
    error::{Result, invalid},
    rules::{
        Refusal,
        limits::{BLOB_BYTES_MAX, at_most},
    },
    txn::Txn,
};

impl Txn<'_> {
    pub(crate) fn put_blob(&mut self, chunk: BlobChunk) -> Result<Empty> {
        let BlobChunk {
            hash,
            size,
            offset,
            data,
        } = chunk;
        at_most("the blob, in bytes,", size as usize, BLOB_BYTES_MAX)?;
        let whole_chunk = BLOB_CHUNK_BYTES as u64;
        let expected = size.checked_sub(offset).map(|left| left.min(whole_chunk));
        if !offset.is_multiple_of(whole_chunk) || expected != Some(data.len() as u64) {
            let rule = format!("a blob comes in order, in chunks of {whole_chunk} bytes");
            return invalid(rule);
        }
        if self.tables.blob_size(&hash)?.is_some() {
            // Or it could be collected between now and the row that will name it.
            self.tables.touch_blob(&hash, self.now)?;
            return Ok(Empty {});
        }
        self.tables.save_chunk(&hash, offset, &data)?;
        if offset + data.len() as u64 == size {
            if proto::blob_hash(&self.tables.chunks(&hash)?.concat()) != hash {
                return invalid("the blob does not match its hash");
            }
            self.tables.insert_blob(&hash, size, self.now)?;
        }
        Ok(Empty {})
    }

    pub(crate) fn get_blob(&mut self, request: GetBlobRequest) -> Result<BlobChunk> {
        let GetBlobRequest { hash, offset } = request;
        match self
            .tables
            .blob_size(&hash)?
            .zip(self.tables.chunk(&hash, offset)?)
        {
            Some((size, data)) => Ok(BlobChunk {
                hash,
                size,
                offset,
                data,
            }),
            None => Err(Refusal::NoSuch(format!("blob {hash} with a chunk at {offset}")).into()),
        }
    }
}
