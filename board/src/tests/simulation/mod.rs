//! Workers on a network that loses, repeats and reorders, and a clock that jumps.
//!
//! Each episode starts from its seed, ends by mending the network, and must then finish its work.

mod promises;
mod requests;

use std::env;

use fastrand::Rng;

use super::*;
use promises::Promises;
use requests::{Ask, Request, perform};

const MOVES_PER_EPISODE: u64 = 1_000;
const STEPS_PER_CARD: u64 = 4;

struct Client {
    role: Role,
    token: u64,
    has_accepted: bool,
    /// Sent again and again until it is answered.
    waiting: Option<Request>,
}

#[derive(Debug, Default)]
struct Tally {
    moves: u64,
    lost: u64,
    repeats: u64,
    stale: u64,
    crashes: u64,
    done: u64,
}

struct Episode<'a> {
    bench: Bench,
    rng: Rng,
    clients: Vec<Client>,
    in_flight: Vec<Request>,
    keys: u64,
    promises: Promises,
    tally: &'a mut Tally,
}

impl<'a> Episode<'a> {
    fn new(seed: u64, tally: &'a mut Tally) -> Self {
        let mut bench = runs::bench_with_run();
        let limit = |txn: &mut Txn| {
            txn.settings.per_card.steps = STEPS_PER_CARD;
            Ok(())
        };
        bench.ok(Role::Board, limit);
        use Role::{Builder, Critic, Owner};
        let clients = [Owner, Builder, Builder, Critic, Critic].map(|role| Client {
            role,
            token: 0,
            has_accepted: false,
            waiting: None,
        });
        Episode {
            bench,
            rng: Rng::with_seed(seed),
            clients: clients.into(),
            in_flight: Vec::new(),
            keys: 0,
            promises: Promises::default(),
            tally,
        }
    }

    fn choose(&mut self, index: usize, is_calm: bool) -> Ask {
        let client = &self.clients[index];
        // Card 1 is the run's trial, which no list shows.
        let any_card = self.rng.u64(2..self.promises.added.len() as u64 + 7);
        let roll = if is_calm { 99 } else { self.rng.u8(0..100) };
        match (client.role, roll) {
            (Role::Owner, 0..10) => Ask::Archive(any_card),
            (Role::Owner, 10..70) => Ask::Unblock(any_card),
            (Role::Owner, 70..75) => Ask::Add { parent: any_card },
            (Role::Owner, _) => Ask::Add { parent: 0 },
            _ if client.token == 0 => Ask::Claim,
            (_, 0..3) => Ask::Release(Cause::Failed),
            (_, 3..6) => Ask::Release(Cause::Shutdown),
            (_, 6..10) => Ask::Release(Cause::Stalled),
            // Too early, or by the wrong role.
            (_, 10..14) => Ask::Land,
            (Role::Builder, 14..17) => Ask::Accept,
            (Role::Builder, 17..60) => Ask::Reserve,
            (Role::Builder, _) => Ask::Submit,
            _ if client.has_accepted => Ask::Land,
            (_, 14..35) => Ask::Reject,
            _ => Ask::Accept,
        }
    }

    fn next_request(&mut self, client: usize, is_calm: bool) -> Request {
        self.keys += 1;
        let (key, token) = (self.keys, self.clients[client].token);
        let fresh = Request {
            key,
            client,
            token,
            ask: self.choose(client, is_calm),
        };
        self.clients[client].waiting.get_or_insert(fresh).clone()
    }

    fn deliver(&mut self, request: &Request) -> Option<u64> {
        self.tally.moves += 1;
        let mut took_effect = false;
        let answer = self.bench.call(self.clients[request.client].role, |txn| {
            txn.once(&request.key.to_string(), |txn| {
                let before = txn.tables.changes();
                let token = perform(txn, request)?;
                took_effect = txn.tables.changes() != before;
                Ok(Token { token })
            })
        });
        let answer = match answer {
            Ok(answer) => Some(answer.token),
            Err(Error::Refused(refusal)) => {
                self.tally.stale += u64::from(refusal == Refusal::StaleToken);
                None
            }
            Err(error) => panic!("{request:?}: {error}"),
        };
        if let Some(first) = self.promises.answers.get(&request.key) {
            self.tally.repeats += 1;
            assert!(
                !took_effect && answer == Some(*first),
                "{request:?} was done twice"
            );
        } else if let Some(answer) = answer.filter(|_| took_effect) {
            self.note_effect(request, answer);
        }
        answer
    }

    fn reply(&mut self, request: &Request, answer: Option<u64>) {
        let client = &mut self.clients[request.client];
        if client
            .waiting
            .take_if(|waiting| waiting.key == request.key)
            .is_none()
        {
            return;
        }
        (client.token, client.has_accepted) = match (request.ask, answer) {
            (Ask::Claim, Some(token)) => (token, false),
            (Ask::Reserve, Some(1)) => (client.token, false),
            (Ask::Accept, Some(_)) => (client.token, true),
            _ => (0, false),
        };
    }

    fn storm_once(&mut self) {
        let client = self.rng.usize(..self.clients.len());
        match self.rng.u16(0..1000) {
            0..2 => self.bench.wait(5 * HOUR),
            2..20 => self.bench.wait(HOUR / 60),
            20..22 => self.bench.now -= HOUR.as_millis() as i64,
            22..32 => {
                self.tally.crashes += 1;
                (self.clients[client].token, self.clients[client].waiting) = (0, None);
            }
            32..480 => {
                let request = self.next_request(client, false);
                self.in_flight.push(request);
            }
            _ if self.in_flight.is_empty() => {}
            roll => {
                let request = self
                    .in_flight
                    .swap_remove(self.rng.usize(..self.in_flight.len()));
                match roll % 10 {
                    0 => self.tally.lost += 1,
                    1 => self.in_flight.extend([request.clone(), request]),
                    // The answer is lost.
                    2 => drop(self.deliver(&request)),
                    _ => {
                        let answer = self.deliver(&request);
                        self.reply(&request, answer);
                    }
                }
            }
        }
    }

    /// Until no worker finds anything to do, and no card is put off until later.
    fn calm(&mut self) {
        for _ in 0..1_000 {
            let effects = self.promises.answers.len();
            for client in (1..self.clients.len()).flat_map(|client| [client; 3]) {
                let request = self.next_request(client, true);
                let answer = self.deliver(&request);
                self.reply(&request, answer);
            }
            if self.promises.answers.len() == effects {
                let now = self.bench.now;
                if self.cards().iter().all(|card| card.retry_at <= now) {
                    return;
                }
                self.bench.wait(HOUR);
            }
        }
        panic!("the work never ends");
    }

    fn cards(&mut self) -> Vec<Card> {
        let all = ListCardsRequest::default();
        self.bench.ok(Role::Board, |txn| txn.tables.cards(&all))
    }
}

#[test]
fn the_rules_hold_on_a_bad_network_and_the_work_then_finishes() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let (mut seed, moves) = (number("SEED", 1), number("MOVES", 10_000));
    let mut tally = Tally::default();
    while tally.moves < moves {
        println!("episode with SEED={seed}");
        let until = tally.moves + MOVES_PER_EPISODE;
        let mut episode = Episode::new(seed, &mut tally);
        while episode.tally.moves < until {
            episode.storm_once();
        }
        episode.calm();
        episode.check_the_end();
        seed += 1;
    }
    println!("{tally:?}");
    assert!(tally.done > 0 && tally.stale > 0 && tally.repeats > 0);
}
