//! A layout as arguments for bubblewrap 0.8 or later.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::layout::{Access, Layout};

const ISOLATION: &[&str] = &[
    "--unshare-all",
    "--new-session",
    // The parent is the lifeline's shell, not one of our threads.
    "--die-with-parent",
    // No command can kill process 1, and all of them end with it.
    "--as-pid-1",
    "--cap-drop",
    "ALL",
];

/// Writable, in memory, and private to one sandbox.
const SCRATCH: [&str; 2] = ["/tmp", "/dev/shm"];

pub(crate) fn arguments(layout: &Layout, network: bool) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = ISOLATION.iter().map(OsString::from).collect();
    if network {
        arguments.push("--share-net".into());
    }
    let mut add = |option: &str, paths: &[&Path]| {
        arguments.push(option.into());
        arguments.extend(paths.iter().map(OsString::from));
    };

    add("--proc", &[Path::new("/proc")]);
    add("--dev", &[Path::new("/dev")]);
    for scratch in SCRATCH {
        add("--tmpfs", &[Path::new(scratch)]);
    }
    let mut sealed = scaffolds(layout);
    for scaffold in &sealed {
        add("--tmpfs", &[scaffold]);
    }

    for (path, access) in &layout.rules {
        match access {
            Access::Read => add("--ro-bind", &[path, path]),
            Access::Write => add("--bind", &[path, path]),
            _ if !layout.shows_parent_of(path) => {}
            Access::HiddenFile => add("--ro-bind", &[Path::new("/dev/null"), path]),
            Access::HiddenFolder => {
                add("--tmpfs", &[path]);
                sealed.insert(path.clone());
            }
        }
    }
    for (link, target) in &layout.links {
        if !layout.shows(link) {
            add("--symlink", &[target, link]);
        }
    }

    // Last, since mount points had to be made in them.
    sealed.extend(["/", "/dev"].map(PathBuf::from));
    for folder in &sealed {
        add("--remount-ro", &[folder]);
    }
    arguments.push("--".into());
    arguments
}

/// The folders directly under a scratch folder that stand for real ones. Left writable, they would
/// swallow a write that the command believes has reached the real folder.
fn scaffolds(layout: &Layout) -> BTreeSet<PathBuf> {
    let is_in_scratch = |path: &&Path| {
        let parent = path.parent();
        SCRATCH.iter().any(|it| parent == Some(Path::new(it)))
    };
    let mut scaffolds = BTreeSet::new();
    for (path, access) in &layout.rules {
        if let Some(top) = path.ancestors().find(is_in_scratch)
            && !layout.shows(top)
            && (top != path || *access == Access::HiddenFolder)
        {
            scaffolds.insert(top.to_owned());
        }
    }
    scaffolds
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(layout: &Layout, network: bool) -> String {
        let joined = arguments(layout, network).join(" ".as_ref());
        joined.into_string().unwrap()
    }

    #[test]
    fn a_hidden_folder_is_covered_then_opened_then_sealed() {
        let mut layout = Layout::of(&[
            ("/opt/state/tree/.git", Access::Read),
            ("/opt/state/tree", Access::Write),
            ("/opt/state", Access::HiddenFolder),
            ("/opt", Access::Read),
            ("/srv/checkout", Access::HiddenFolder),
        ]);
        layout.links.insert("/tools".into(), "opt".into());
        layout.links.insert("/opt/latest".into(), "v2".into());
        let want = "--unshare-all --new-session --die-with-parent --as-pid-1 --cap-drop ALL \
            --proc /proc --dev /dev --tmpfs /tmp --tmpfs /dev/shm \
            --ro-bind /opt /opt --tmpfs /opt/state --bind /opt/state/tree /opt/state/tree \
            --ro-bind /opt/state/tree/.git /opt/state/tree/.git --symlink opt /tools \
            --remount-ro / --remount-ro /dev --remount-ro /opt/state --";
        assert_eq!(line(&layout, false), want);
    }

    #[test]
    fn only_stand_ins_under_tmp_are_sealed() {
        let layout = Layout::of(&[
            ("/tmp/a/tree", Access::Write),
            ("/tmp/b", Access::HiddenFolder),
            ("/tmp/c", Access::Write),
        ]);
        let want = ["/tmp/a", "/tmp/b"].map(PathBuf::from);
        assert_eq!(scaffolds(&layout), BTreeSet::from(want));
    }

    #[test]
    fn the_network_is_shared_only_on_request() {
        assert!(line(&Layout::default(), true).contains("--share-net"));
        assert!(!line(&Layout::default(), false).contains("--share-net"));
    }
}
