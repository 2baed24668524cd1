//! The page that says what the product is, and how it differs from the last snapshot.

use anyhow::Result;
use proto::TickReport;
use similar::TextDiff;
use text::{abridge, fenced};
use web::Fetcher;
use worker::ActiveClaim;

use crate::rules::Facts;

const SNAPSHOT_BYTES_MAX: usize = 256 * 1024;

pub(super) struct Product {
    /// The page's text, or why it could not be had.
    page: Result<String, String>,
    snapshot: Option<String>,
}

pub(super) async fn read(
    claim: &ActiveClaim,
    fetcher: &Fetcher,
    facts: &Facts,
) -> Result<Option<Product>> {
    let Some(source) = &facts.charter.product_source else {
        return Ok(None);
    };
    let page = match fetcher.fetch(source).await {
        Ok(page) if !(200..300).contains(&page.status) => {
            Err(format!("it answered {}", page.status))
        }
        Ok(page) if page.text.trim().is_empty() => Err("it has no text".to_owned()),
        Ok(page) => {
            let text = claim.masker.mask(page.text.trim());
            Ok(abridge(&text, SNAPSHOT_BYTES_MAX) + "\n")
        }
        Err(error) => Err(text::one_line(&error.to_string(), 160)),
    };
    let snapshot = match facts.state.product_blob.as_str() {
        "" => None,
        blob => Some(String::from_utf8_lossy(&claim.board.blob(blob).await?).into_owned()),
    };
    Ok(Some(Product { page, snapshot }))
}

impl Product {
    pub(super) fn describe(&self, bytes: usize) -> String {
        let quoted = |text: &str, bytes| fenced(&abridge(text, bytes));
        match (&self.page, &self.snapshot) {
            (Ok(page), Some(snapshot)) if page != snapshot => {
                let diff = TextDiff::from_lines(snapshot.as_str(), page.as_str());
                let diff = quoted(
                    &diff.unified_diff().context_radius(0).to_string(),
                    bytes / 2,
                );
                let page = quoted(page, bytes.saturating_sub(diff.len()));
                format!(
                    "{page}\n\nIt has changed since you last saw it. Does the plan still fit?\n\n{diff}"
                )
            }
            (Ok(page), _) => quoted(page, bytes),
            (Err(why), Some(snapshot)) => {
                let snapshot = quoted(snapshot, bytes);
                format!("The page is down ({why}). This is its last snapshot.\n\n{snapshot}")
            }
            (Err(why), None) => {
                format!("The page is down ({why}) and has no snapshot yet. Go by the charter.")
            }
        }
    }

    /// Puts a new snapshot, and any news of the page, in the tick's report.
    pub(super) async fn record(self, claim: &ActiveClaim, report: &mut TickReport) -> Result<()> {
        let news = match (&self.page, &self.snapshot) {
            (Ok(page), Some(snapshot)) if page == snapshot => return Ok(()),
            (Ok(_), None) => String::new(),
            (Ok(_), Some(_)) => "The product page changed. ".to_owned(),
            (Err(why), Some(_)) => {
                format!("The product page was down ({why}); its snapshot stood in. ")
            }
            (Err(why), None) => format!("The product page was down ({why}). "),
        };
        report.note.insert_str(0, &news);
        if let Ok(page) = self.page {
            report.product_blob = claim.board.put_blob(page.as_bytes()).await?;
        }
        Ok(())
    }
}
