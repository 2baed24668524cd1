//! Tells which of the things in the candidate each thing of the base has become.

/// For each of `old`, its match if it has one, which is taken out of `new`. Each likeness is tried
/// on all before the next, so that a namesake elsewhere cannot take a close match's place.
pub(super) fn claim<T: Copy>(
    old: &[T],
    new: &mut Vec<T>,
    likenesses: &[impl Fn(T, T) -> bool],
) -> Vec<Option<T>> {
    let mut matches = vec![None; old.len()];
    for is_alike in likenesses {
        for (old, found) in old.iter().zip(&mut matches).filter(|(_, it)| it.is_none()) {
            let place = new.iter().position(|new| is_alike(*old, *new));
            *found = place.map(|at| new.remove(at));
        }
    }
    matches
}
