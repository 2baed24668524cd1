//! The browser runs in the sandbox, so it can reach no more than a command can.

use anyhow::Error;
use files::Tree;
use proto::{Artifact, Step};
use url::Url;

use crate::{Arguments, Failure, Outcome, kit::Kit, outcome::seen};

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 800;
const PICTURE_BYTES_MAX: usize = 8 * 1024 * 1024;

impl Kit<'_> {
    pub(crate) async fn screenshot(&self, arguments: Arguments<'_>) -> Outcome {
        let browser = self
            .browser
            .as_ref()
            .ok_or(Failure::Mistake("there is no browser".into()))?;
        let url = self.address(arguments.text("url")?)?;
        let temp = &self.workspace.temp;
        let name = format!("screenshot-{}.png", proto::random_hex(4));
        let (picture, profile) = (temp.join(&name), temp.join("browser"));
        let command =
            web::screenshot_command(browser, url.as_str(), &picture, &profile, WIDTH, HEIGHT);
        let output = self
            .workspace
            .sandbox
            .run(&command)
            .await
            .map_err(Error::from)?;
        // The browser exits 0 on a dead page, so only the file tells.
        let Ok(png) = Tree::open(temp)?.read_bytes(&name, PICTURE_BYTES_MAX) else {
            let said = text::abridge(output.text.trim(), 400);
            return Err(Failure::Mistake(format!(
                "no picture of {url}; is it being served? {said}"
            )));
        };
        let _ = std::fs::remove_file(picture);
        let blob = self.claim.board.put_blob(&png).await.map_err(Error::from)?;
        Ok(Step {
            evidence: vec![Artifact {
                name: "screenshot.png".to_owned(),
                blob: blob.clone(),
            }],
            picture: blob,
            ..seen(format!(
                "Took a {WIDTH}x{HEIGHT} screenshot and kept it as evidence."
            ))
        })
    }

    fn address(&self, asked: &str) -> Result<Url, Failure> {
        if let Some(url) = Url::parse(asked)
            .ok()
            .filter(|url| url.scheme().starts_with("http"))
        {
            return Ok(url);
        }
        let root = self.workspace.worktree.path();
        let path = Tree::open(root)?.resolve(asked.trim_start_matches("file://"))?;
        Url::from_file_path(root.join(path))
            .map_err(|()| Failure::Mistake("give an http URL or a file's path".to_owned()))
    }
}
