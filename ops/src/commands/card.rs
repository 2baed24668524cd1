use anyhow::Result;
use client::{Answer, Board};
use project::Project;
use proto::{AddCommentRequest, Card, CardId, CardSpec, ListCardsRequest};

use super::card_view;
use crate::{
    cli::{AddArgs, CardCommand},
    output, session,
};

pub(super) async fn card(project: &Project, command: CardCommand, json: bool) -> Result<()> {
    session::with_board(project, async |board| {
        act(project, board, command, json).await
    })
    .await
}

async fn act(project: &Project, board: &Board, command: CardCommand, json: bool) -> Result<()> {
    let mut rpc = board.rpc();
    let card = match command {
        CardCommand::List { status } => {
            let statuses = status.into_iter().map(i32::from).collect();
            let cards = board
                .cards(ListCardsRequest {
                    statuses,
                    ..Default::default()
                })
                .await?;
            return card_view::list(&cards, json);
        }
        CardCommand::Show { id } => return card_view::show(&board.card(id).await?, json),
        CardCommand::Add(arguments) => rpc.add_card(spec(project, arguments)?).await.answer()?,
        CardCommand::Unblock { id } => rpc.unblock(CardId { id }).await.answer()?,
        CardCommand::Archive { id } => rpc.archive(CardId { id }).await.answer()?,
        CardCommand::Comment { id, text } => {
            let text = project.masker().mask(&text);
            rpc.add_comment(AddCommentRequest { card_id: id, text })
                .await
                .answer()?;
            board.card(id).await?.card.unwrap_or_default()
        }
    };
    confirm(&card, json)
}

fn spec(project: &Project, arguments: AddArgs) -> Result<CardSpec> {
    let AddArgs {
        title,
        body,
        kind,
        checks,
        parents,
        priority,
        tags,
        may_change_tests,
    } = arguments;
    let checks = checks
        .iter()
        .map(|check| checks::parse(check))
        .collect::<Result<_, _>>()?;
    let masker = project.masker();
    let (title, body) = (masker.mask(&title), masker.mask(&body));
    Ok(CardSpec {
        title,
        body,
        kind,
        checks,
        parents,
        priority,
        tags,
        may_change_tests,
        ..Default::default()
    })
}

fn confirm(card: &Card, json: bool) -> Result<()> {
    if json {
        return output::json(&card_view::to_json(card));
    }
    say!(
        "Card {} is {}: {}",
        card.id,
        card.status(),
        proto::one_line(&card.spec().title, 100)
    );
    Ok(())
}
