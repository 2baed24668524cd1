//! The tools with which the driver's model changes the board.

use client::{Answer, Refused};
use model::ToolSpec;
use proto::{
    AddNoteRequest, AdmitRequest, Card, CardId, CardSpec, Finish, Status, Step, finish::Kind,
};
use serde_json::{Value, json};
use tools::{Arguments, Failure, Outcome, Parameter, RoleTools, tool};
use worker::Lease;

use super::{make_move, opening::next_steps, read_facts};
use crate::rules::{Facts, Refusal, imports, moves, proposal};

pub(super) struct MoveTools<'a> {
    lease: &'a Lease,
    /// As the tick began. Each move is judged on facts that are read anew.
    start: &'a Facts,
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        Failure::Mistake(refusal.to_string())
    }
}

fn refused(refusal: Refused) -> Failure {
    match refusal.is_stale() {
        true => Failure::Broken(refusal.into()),
        false => Failure::Mistake(refusal.to_string()),
    }
}

fn done(output: String) -> Step {
    Step {
        output,
        verified: true,
        ..Step::default()
    }
}

impl RoleTools for MoveTools<'_> {
    fn specs(&self) -> Vec<ToolSpec> {
        use Parameter::{Number, OptionalText, Text};
        let rewrite = [
            Number("id"),
            Text("body"),
            OptionalText("title"),
            OptionalText("check"),
        ];
        let mut specs = vec![
            self.add_card_spec(),
            tool(
                "rewrite_card",
                "Replace a blocked card's body with a new approach.",
                &rewrite,
            ),
        ];
        if self.start.with_status(Status::Blocked).next().is_some() {
            specs.push(split_card_spec());
        }
        if !imports::waiting(self.start).is_empty() {
            specs.push(self.admit_card_spec());
        }
        if self.start.owner_spoke() {
            let about = "Take a waiting card off the board, where the owner's words rule it out.";
            specs.push(tool("drop_card", about, &[Number("id")]));
        }
        let decide = [Text("question"), Text("answer")];
        specs.push(tool(
            "decide",
            "Record a decision for the owner and later ticks.",
            &decide,
        ));
        let about =
            "End the tick. The note goes in the ledger: the biggest unknown, and why this move.";
        specs.push(tool("finish_tick", about, &[Text("note")]));
        specs
    }

    async fn call(&mut self, tool: &str, arguments: Arguments<'_>) -> Outcome {
        match tool {
            "add_card" => self.add_card(arguments).await,
            "admit_card" => self.admit_card(arguments).await,
            "rewrite_card" => self.replace(arguments, vec![arguments.0.clone()]).await,
            "split_card" => self.replace(arguments, parts(arguments)?).await,
            "drop_card" => self.drop_card(arguments).await,
            "decide" => {
                let (question, answer) = (arguments.text("question")?, arguments.text("answer")?);
                self.record_decision(format!("{question} Decided: {answer}"))
                    .await?;
                Ok(done("Recorded.".to_owned()))
            }
            _ => {
                let note = proto::one_line(arguments.text("note")?, 500);
                let kind = Some(Kind::TickNote(note));
                Ok(Step {
                    finish: Some(Finish { kind }),
                    ..done("Recorded.".to_owned())
                })
            }
        }
    }
}

impl<'a> MoveTools<'a> {
    pub(super) fn new(lease: &'a Lease, start: &'a Facts) -> Self {
        Self { lease, start }
    }

    fn add_card_spec(&self) -> ToolSpec {
        let about = format!(
            "Add a card. kind: {} or premortem. parents: cards that must be done first. \
             wait_hours: a delay, as for an experiment's result. \
             may_change_tests: globs of existing tests that it has to edit.",
            charter::KINDS.join(", ")
        );
        let required = ["title", "body", "kind", "check"].map(Parameter::Text);
        let mut spec = tool("add_card", &about, &required);
        let charter = &self.start.charter;
        let pillars: Vec<&String> = charter.pillars.iter().map(|it| &it.name).collect();
        let phases: Vec<&String> = charter.phases.iter().map(|it| &it.name).collect();
        let properties = &mut spec.parameters["properties"];
        for (key, names) in [("pillar", &pillars), ("phase", &phases)] {
            if !names.is_empty() {
                properties[key] = json!({"type": "string", "enum": names});
            }
        }
        properties["parents"] = json!({"type": "array", "items": {"type": "integer"}});
        properties["wait_hours"] = json!({"type": "number"});
        properties["may_change_tests"] = json!({"type": "array", "items": {"type": "string"}});
        if pillars.len() > 1 {
            spec.parameters["required"] = json!(["title", "body", "kind", "check", "pillar"]);
        }
        spec
    }

    fn admit_card_spec(&self) -> ToolSpec {
        use Parameter::{Number, OptionalText, Text};
        let about = "Give an imported card a check, which lets it start. It counts as a new card. \
                     note: what its builder must know besides, such as the files to write.";
        let parameters = [
            Number("id"),
            Text("check"),
            Text("kind"),
            OptionalText("note"),
        ];
        let mut spec = tool("admit_card", about, &parameters);
        let of_new_card = &self.add_card_spec().parameters["properties"];
        for key in ["pillar", "phase", "may_change_tests"] {
            if let Some(schema) = of_new_card.get(key) {
                spec.parameters["properties"][key] = schema.clone();
            }
        }
        spec
    }

    async fn admit_card(&self, arguments: Arguments<'_>) -> Outcome {
        let facts = self.facts().await?;
        let card = imports::admissible(&facts, proposal::card_id(arguments)?)?;
        let spec = proposal::admitted(&facts, arguments, card.spec())?;
        let request = AdmitRequest {
            id: card.id,
            spec: Some(imports::admit(&facts, card, spec)?),
            token: self.lease.token,
        };
        let admitted = self.lease.board.rpc().admit(request).await;
        let line = confirm(&facts, &admitted.answer().map_err(refused)?);
        Ok(done(line + &next_steps(&self.facts().await?)))
    }

    async fn facts(&self) -> Result<Facts, Failure> {
        Ok(read_facts(self.lease, &self.start.charter).await?)
    }

    async fn add_card(&self, arguments: Arguments<'_>) -> Outcome {
        let facts = self.facts().await?;
        moves::room_for_card(&facts)?;
        let card = moves::add(&facts, proposal::new_card(&facts, arguments)?)?;
        self.put_on_board(facts, vec![card], 0).await
    }

    async fn replace(&self, arguments: Arguments<'_>, parts: Vec<Value>) -> Outcome {
        let facts = self.facts().await?;
        let original = moves::replaceable(&facts, proposal::card_id(arguments)?)?;
        let mut inherited = original.spec().clone();
        if parts.len() > 1 {
            // No part could pass the checks of the whole.
            (inherited.title, inherited.checks) = (String::new(), Vec::new());
        }
        let heir = |part| proposal::reworded(&facts, Arguments(part), inherited.clone());
        let heirs = parts.iter().map(heir).collect::<Result<_, _>>()?;
        let (heirs, id) = (moves::replace(&facts, original, heirs)?, original.id);
        self.put_on_board(facts, heirs, id).await
    }

    async fn put_on_board(&self, mut facts: Facts, cards: Vec<CardSpec>, replaces: u64) -> Outcome {
        let added = make_move(self.lease, self.start.override_ids(), cards, replaces)
            .await
            .map_err(refused)?;
        let lines: String = added.iter().map(|card| confirm(&facts, card)).collect();
        facts.cards.extend(added);
        Ok(done(lines + &next_steps(&facts)))
    }

    async fn drop_card(&self, arguments: Arguments<'_>) -> Outcome {
        let facts = self.facts().await?;
        let card = moves::droppable(&facts, proposal::card_id(arguments)?)?;
        let id = card.id;
        let archived = self.lease.board.rpc().archive(CardId { id }).await;
        archived.answer().map_err(refused)?;
        let mut text = format!(
            "Dropped card {id} \"{}\" on the owner's word.",
            card.spec().title
        );
        self.record_decision(text.clone()).await?;
        let waiting = facts.with_status(Status::Todo);
        for child in waiting.filter(|child| child.spec().parents.contains(&id)) {
            text += &format!(
                " Card {} waits for it and can never start; drop it too.",
                child.id
            );
        }
        Ok(done(text))
    }

    async fn record_decision(&self, text: String) -> Result<(), Failure> {
        let request = AddNoteRequest {
            token: self.lease.token,
            text: self.lease.masker.mask(&text),
        };
        let added = self.lease.board.rpc().add_decision(request).await;
        added.answer().map(drop).map_err(refused)
    }
}

/// Says how the checks were understood, so that a wrong label shows.
fn confirm(facts: &Facts, card: &Card) -> String {
    let checks = &card.spec().checks;
    let described: Vec<String> = checks.iter().map(checks::describe).collect();
    let described = proto::one_line(&described.join("; "), 300);
    let warning = match checks.iter().all(|check| facts.holds(check)) {
        true => " That holds already, so it will prove nothing.",
        false => "",
    };
    format!("Added card {}, done when: {described}.{warning}\n", card.id)
}

fn split_card_spec() -> ToolSpec {
    let about = "Replace a blocked card with 2 or 3 smaller ones that can be done in any order.";
    let mut spec = tool(
        "split_card",
        about,
        &[Parameter::Number("id"), Parameter::Texts("parts")],
    );
    let part = tool("", "", &["title", "body", "check"].map(Parameter::Text));
    spec.parameters["properties"]["parts"]["items"] = part.parameters;
    spec
}

fn parts(arguments: Arguments) -> Result<Vec<Value>, Refusal> {
    let parts = match &arguments.0["parts"] {
        Value::String(quoted) => serde_json::from_str(quoted).unwrap_or_default(),
        parts => parts.as_array().cloned().unwrap_or_default(),
    };
    match parts.len() > 1 && parts.iter().all(Value::is_object) {
        true => Ok(parts),
        false => Err(Refusal::BadSplit),
    }
}
