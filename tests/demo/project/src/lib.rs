//! Checks the numbers that a bookshop types in.

/// Whether the text is an ISBN with the right check digit. Hyphens and spaces are ignored.
pub fn is_valid_isbn(text: &str) -> bool {
    let symbols: Vec<char> = text.chars().filter(|c| !matches!(c, '-' | ' ')).collect();
    match symbols.len() {
        10 => is_valid_isbn10(&symbols),
        _ => false,
    }
}

fn is_valid_isbn10(symbols: &[char]) -> bool {
    let mut sum = 0;
    for (weight, symbol) in (1..=10).rev().zip(symbols) {
        match symbol.to_digit(10) {
            Some(digit) => sum += weight * digit,
            None if weight == 1 && *symbol == 'X' => sum += 10,
            None => return false,
        }
    }
    sum % 11 == 0
}
