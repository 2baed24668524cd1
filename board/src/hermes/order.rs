//! Puts parents before their children.

/// `parents[n]` are the parents of card `n`. Returns the cards in an order that otherwise keeps
/// theirs, and takes out and returns each link, as parent and child, that closes a circle.
pub(super) fn parents_first(parents: &mut [Vec<usize>]) -> (Vec<usize>, Vec<(usize, usize)>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        NotYet,
        UnderWay,
        Over,
    }
    let mut visits = vec![Visit::NotYet; parents.len()];
    let (mut order, mut circular) = (Vec::new(), Vec::new());
    // Each card with the number of its parents that have been seen to. A chain can be too long
    // for recursion.
    let mut stack: Vec<(usize, usize)> = (0..parents.len()).rev().map(|card| (card, 0)).collect();
    while let Some((card, seen)) = stack.pop() {
        if visits[card] == Visit::Over {
            continue;
        }
        visits[card] = Visit::UnderWay;
        match parents[card].get(seen) {
            None => {
                visits[card] = Visit::Over;
                order.push(card);
            }
            Some(&parent) if visits[parent] == Visit::UnderWay => {
                parents[card].remove(seen);
                circular.push((parent, card));
                stack.push((card, seen));
            }
            Some(&parent) => stack.extend([(card, seen + 1), (parent, 0)]),
        }
    }
    (order, circular)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diamond_keeps_its_links_and_a_circle_loses_one() {
        let mut diamond = [vec![1, 2], vec![3], vec![3], vec![]];
        assert_eq!(parents_first(&mut diamond), (vec![3, 1, 2, 0], vec![]));

        let mut circles = [vec![1], vec![0], vec![2]];
        let cut = vec![(0, 1), (2, 2)];
        assert_eq!(parents_first(&mut circles), (vec![1, 0, 2], cut));
        assert_eq!(circles, [vec![1], vec![], vec![]]);
    }

    #[test]
    fn a_long_chain_needs_no_deep_stack() {
        let mut chain: Vec<Vec<usize>> = (1..100_000).map(|parent| vec![parent]).collect();
        chain.push(Vec::new());
        assert!(
            parents_first(&mut chain)
                .0
                .into_iter()
                .eq((0..100_000).rev())
        );
    }
}
