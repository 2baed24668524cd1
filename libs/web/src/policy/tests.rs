use assert_matches::assert_matches;

use super::*;

fn reach(allow_hosts: &[&str], url: &str) -> Result<Reach, Error> {
    let entries: Vec<String> = allow_hosts.iter().map(|entry| entry.to_string()).collect();
    Policy::new(&entries)?.reach(&url.parse().unwrap())
}

#[test]
fn reserved_ranges_are_not_public() {
    let addresses = "0.0.0.0 127.0.0.1 127.255.0.9 10.1.2.3 172.16.0.0 172.31.255.255 192.168.1.1
        169.254.1.1 100.64.0.0 100.127.255.255 192.0.0.8 198.19.0.1 203.0.113.5
        224.0.0.1 240.0.0.1 255.255.255.255
        :: ::1 fe80::1 fec0::1 fd00::1 ff02::1 2001::1 2001:db8::1 64:ff9b:1::1
        ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:c0a8:101::1";
    for address in addresses.split_whitespace() {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn their_neighbours_are_public() {
    let addresses = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0
        223.255.255.255 2001:200::1 2a00::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1";
    for address in addresses.split_whitespace() {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn no_spelling_hides_a_private_address() {
    for host in [
        "127.1",
        "2130706433",
        "0x7f.1",
        "0177.0.0.1",
        "[::ffff:7f00:1]",
        "a.org@10.0.0.1",
    ] {
        let result = reach(&[], &format!("http://{host}/"));
        assert_matches!(result, Err(Error::Refused { .. }), "{host}");
    }
}

#[test]
fn an_entry_allows_exactly_its_host_and_port() {
    let allowed = ["127.0.0.1:8090", "NAS.example", "::1", "[fd00::1]:443"];
    for url in [
        "http://127.0.0.1:8090/a",
        "http://nas.example:5",
        "http://[::1]",
        "https://[fd00::1]",
    ] {
        assert_eq!(reach(&allowed, url), Ok(Reach::Anywhere), "{url}");
    }
    for url in [
        "http://127.0.0.1:8091",
        "http://127.0.0.2:8090",
        "http://[fd00::1]",
    ] {
        assert!(reach(&allowed, url).is_err(), "{url}");
    }
    let subdomain = reach(&allowed, "http://a.nas.example");
    assert_eq!(subdomain, Ok(Reach::PublicOnly));
}

#[test]
fn other_schemes_and_malformed_entries_are_refused() {
    for url in [
        "file:///notes.txt",
        "ftp://nas.example/",
        "data:text/plain,hi",
    ] {
        let result = reach(&["nas.example"], url);
        assert_matches!(result, Err(Error::BadUrl(_)), "{url}");
    }
    for entry in [
        "",
        "http://a.example",
        "a.example:port",
        "a.example/path",
        "*.example",
    ] {
        let result = reach(&[entry], "http://a.example");
        assert_matches!(result, Err(Error::Setup(_)), "{entry}");
    }
}
