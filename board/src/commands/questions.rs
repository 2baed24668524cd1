//! Steps that wait for the owner. A question lives on its claim, so it never outlasts the work.

use proto::{AnswerRequest, AskRequest, CardEvent, Empty, Question, Questions, Role};

use crate::{
    error::Result,
    rules::{
        Refusal,
        limits::{COMMENT_BYTES_MAX, at_most},
    },
    txn::Txn,
};

impl Txn<'_> {
    pub(crate) fn ask(&mut self, request: AskRequest) -> Result<Question> {
        let (mut claim, card) = self.own_claim(request.token)?;
        let AskRequest {
            tool,
            arguments,
            why,
            ..
        } = request;
        at_most(
            "the question, in bytes,",
            arguments.len() + why.len(),
            COMMENT_BYTES_MAX,
        )?;
        let id = self.card_event(&card, CardEvent::Asked, &format!("{tool} {arguments}"))?;
        let (card_id, run_id) = (card.id, card.run_id);
        let question = Question {
            id,
            card_id,
            run_id,
            tool,
            arguments,
            why,
            approved: None,
        };
        claim.question = Some(question.clone());
        self.tables.save_claim(&claim)?;
        Ok(question)
    }

    pub(crate) fn list_questions(&mut self, _: Empty) -> Result<Questions> {
        let claims = self.tables.claims()?.into_iter();
        Ok(Questions {
            questions: claims.filter_map(|claim| claim.question).collect(),
        })
    }

    pub(crate) fn answer(&mut self, request: AnswerRequest) -> Result<Question> {
        self.only(&[Role::Owner], "answer a question")?;
        for mut claim in self.tables.claims()? {
            let open = claim
                .question
                .take()
                .filter(|question| question.approved.is_none());
            if let Some(question) = open.filter(|question| question.id == request.id) {
                let question = Question {
                    approved: Some(request.approve),
                    ..question
                };
                claim.question = Some(question.clone());
                self.tables.save_claim(&claim)?;
                let what = if request.approve {
                    CardEvent::Approved
                } else {
                    CardEvent::Denied
                };
                self.card_event(&self.tables.card(claim.card_id)?, what, &question.tool)?;
                return Ok(question);
            }
        }
        let id = request.id;
        Err(Refusal::NoSuch(format!("open question {id}; `pushloop status` lists them")).into())
    }
}
