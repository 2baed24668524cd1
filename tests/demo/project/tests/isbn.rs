use shelf::is_valid_isbn;

#[test]
fn accepts_a_ten_digit_isbn() {
    assert!(is_valid_isbn("0-306-40615-2"));
    assert!(is_valid_isbn("080442957X"));
}

#[test]
fn rejects_a_wrong_check_digit() {
    assert!(!is_valid_isbn("0-306-40615-3"));
}
