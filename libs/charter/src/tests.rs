use crate::*;

#[test]
fn every_template_reads() {
    for (name, text) in templates() {
        let charter = Charter::parse(text).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(!charter.gate.is_empty());
        println!("{charter:#?}\n{}", charter.prose);
    }
}
