//! Ceilings. A call is booked at its worst case before it is made.

use std::time::Duration;

use proto::Spend;

/// The ceiling that a call would cross.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Ceiling {
    #[error("its ceiling of {0} steps")]
    Steps(u64),
    #[error("its ceiling of {limit} tokens ({spent} spent, and the next call may take {next})")]
    Tokens { limit: u64, spent: u64, next: u64 },
    #[error("its time ceiling of {}", humantime::format_duration(*.0))]
    Time(Duration),
    #[error(
        "its usd ceiling of ${limit:.4} (${spent:.4} spent, and the next call may cost ${next:.4})"
    )]
    Usd { limit: f64, spent: f64, next: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Room {
    /// The most used part of any ceiling, with the call: 0 to 1.
    pub(crate) used: f64,
    pub(crate) millis_left: u64,
}

/// Time has no worst case to book. The call is given what is left, and is cut off there.
pub(crate) fn admit(limit: Spend, spent: Spend, call: Spend) -> Result<Room, Ceiling> {
    let after = plus(spent, call);
    if after.steps > limit.steps {
        return Err(Ceiling::Steps(limit.steps));
    }
    if after.tokens > limit.tokens {
        return Err(Ceiling::Tokens {
            limit: limit.tokens,
            spent: spent.tokens,
            next: call.tokens,
        });
    }
    if after.millis >= limit.millis {
        return Err(Ceiling::Time(Duration::from_millis(limit.millis)));
    }
    let usd = after.usd.zip(limit.usd);
    if let Some((_, limit)) = usd.filter(|(after, limit)| after > limit) {
        let (spent, next) = (spent.usd.unwrap_or(0.0), call.usd.unwrap_or(0.0));
        return Err(Ceiling::Usd { limit, spent, next });
    }
    Ok(Room {
        used: after.part_of(&limit),
        millis_left: limit.millis - after.millis,
    })
}

pub(crate) fn plus(a: Spend, b: Spend) -> Spend {
    Spend {
        steps: a.steps.saturating_add(b.steps),
        tokens: a.tokens.saturating_add(b.tokens),
        millis: a.millis.saturating_add(b.millis),
        usd: a.usd.into_iter().chain(b.usd).reduce(|a, b| a + b),
    }
}

pub(crate) fn minus(a: Spend, b: Spend) -> Spend {
    Spend {
        steps: a.steps.saturating_sub(b.steps),
        tokens: a.tokens.saturating_sub(b.tokens),
        millis: a.millis.saturating_sub(b.millis),
        usd: a.usd.map(|usd| (usd - b.usd.unwrap_or(0.0)).max(0.0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: Spend = Spend {
        steps: 10,
        tokens: 1_000,
        millis: 60_000,
        usd: Some(1.0),
    };
    const CALL: Spend = Spend {
        steps: 1,
        tokens: 100,
        millis: 0,
        usd: None,
    };

    fn spent(steps: u64, tokens: u64, millis: u64) -> Spend {
        Spend {
            steps,
            tokens,
            millis,
            usd: None,
        }
    }

    #[test]
    fn a_call_may_reach_a_ceiling_and_not_cross_it() {
        let room = Room {
            used: 1.0,
            millis_left: 1,
        };
        assert_eq!(admit(LIMIT, spent(9, 900, 59_999), CALL), Ok(room));
        assert_eq!(admit(LIMIT, spent(10, 0, 0), CALL), Err(Ceiling::Steps(10)));
        assert!(matches!(
            admit(LIMIT, spent(0, 901, 0), CALL),
            Err(Ceiling::Tokens { .. })
        ));
        assert!(matches!(
            admit(LIMIT, spent(0, 0, 60_000), CALL),
            Err(Ceiling::Time(_))
        ));
    }

    #[test]
    fn dollars_count_only_where_a_price_is_known() {
        assert_eq!(plus(CALL, CALL).usd, None);
        let priced = Spend {
            usd: Some(0.6),
            ..CALL
        };
        assert!(admit(LIMIT, CALL, priced).is_ok());
        assert!(matches!(
            admit(LIMIT, priced, priced),
            Err(Ceiling::Usd { .. })
        ));
    }
}
