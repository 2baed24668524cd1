//! The usual conventions for options. `valued` lists the options that take the next word.

/// The arguments that are not options or their values.
pub fn operands<'a>(arguments: &'a [String], valued: &[&str]) -> Vec<&'a str> {
    let mut operands = Vec::new();
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        if word == "--" {
            operands.extend(words.by_ref());
        } else if valued.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            operands.push(word);
        }
    }
    operands
}

/// The leading options, and all from the first operand on.
pub(crate) fn split_options<'a>(
    arguments: &'a [String],
    valued: &[&str],
) -> (&'a [String], &'a [String]) {
    let mut count = 0;
    while let Some(option) = arguments.get(count).filter(|it| it.starts_with('-')) {
        count += if valued.contains(&option.as_str()) {
            2
        } else {
            1
        };
    }
    arguments.split_at(count.min(arguments.len()))
}

/// The value in `-o value` or `--output=value`.
pub fn option_value<'a>(arguments: &'a [String], names: &[&str]) -> Option<&'a str> {
    arguments.iter().enumerate().find_map(|(index, word)| {
        if names.contains(&word.as_str()) {
            return arguments.get(index + 1).map(String::as_str);
        }
        let (name, value) = word.split_once('=')?;
        names.contains(&name).then_some(value)
    })
}

/// Whether a one-letter flag is given, alone or in a group such as `-rf`.
pub fn has_flag(arguments: &[String], letter: char) -> bool {
    let mut groups = arguments.iter().filter_map(|word| word.strip_prefix('-'));
    groups.any(|group| !group.starts_with('-') && group.contains(letter))
}
