//! Ceilings: per run and its phases, per card and per day.

use std::time::Duration;

use proto::{Phase, Share, Spend};
use serde::Deserialize;

use super::table::{HOUR, table};

table!(BudgetConfig {
    steps: u64 = 2_000,
    tokens: u64 = 50_000_000,
    #[serde(with = "humantime_serde")]
    time: Duration = 12 * HOUR,
    usd: f64 = 5.0,
    shares: Shares = Shares::default(),
    card: CardBudget = CardBudget::default(),
    day: DayBudget = DayBudget::default(),
});

table!(Shares {
    research: u8 = 10,
    prd: u8 = 10,
    implement: u8 = 35,
    test: u8 = 15,
    ship: u8 = 20,
    buffer: u8 = 10,
});

table!(CardBudget {
    steps: u64 = 300,
    tokens: u64 = 10_000_000,
    #[serde(with = "humantime_serde")]
    time: Duration = 4 * HOUR,
    usd: f64 = 2.0,
});

table!(DayBudget {
    steps: u64 = 5_000,
    tokens: u64 = 150_000_000,
    #[serde(with = "humantime_serde")]
    time: Duration = 24 * HOUR,
    usd: f64 = 10.0,
});

fn ceiling(steps: u64, tokens: u64, time: Duration, usd: f64) -> Spend {
    let millis = u64::try_from(time.as_millis()).unwrap_or(u64::MAX);
    Spend {
        steps,
        tokens,
        millis,
        usd: Some(usd),
    }
}

impl BudgetConfig {
    pub fn per_run(&self) -> Spend {
        ceiling(self.steps, self.tokens, self.time, self.usd)
    }

    pub fn per_card(&self) -> Spend {
        let card = &self.card;
        ceiling(card.steps, card.tokens, card.time, card.usd)
    }

    pub fn per_day(&self) -> Spend {
        ceiling(self.day.steps, self.day.tokens, self.day.time, self.day.usd)
    }

    /// Each phase's part of the run. Parts round down, so together they never reach the buffer.
    pub fn shares(&self) -> Vec<Share> {
        let whole = self.per_run();
        let share = |(phase, percent): (Phase, u8)| {
            let part = |amount: u64| (u128::from(amount) * u128::from(percent) / 100) as u64;
            let budget = Spend {
                steps: part(whole.steps),
                tokens: part(whole.tokens),
                millis: part(whole.millis),
                usd: Some(self.usd * f64::from(percent) / 100.0),
            };
            Share {
                phase: phase.into(),
                budget: Some(budget),
            }
        };
        Phase::WORKING
            .into_iter()
            .zip(self.shares.working())
            .map(share)
            .collect()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let all = self
            .shares
            .working()
            .into_iter()
            .chain([self.shares.buffer]);
        let total: u32 = all.map(u32::from).sum();
        if total != 100 {
            return Err(format!(
                "budget.shares add up to {total}; make them add up to 100"
            ));
        }
        let amounts = [self.usd, self.card.usd, self.day.usd];
        if !amounts.iter().all(|usd| usd.is_finite() && *usd >= 0.0) {
            return Err("a budget's `usd` must be an amount of 0 or more".to_owned());
        }
        Ok(())
    }
}

impl Shares {
    fn working(&self) -> [u8; 5] {
        [
            self.research,
            self.prd,
            self.implement,
            self.test,
            self.ship,
        ]
    }
}
