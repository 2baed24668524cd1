//! Pins the deny-list. Taking a line out of here takes a promise out of `docs/security.md`.

use proptest::prelude::*;

use super::*;

const WORKTREE: &str = "/state/work tree";

/// Each stands for a way of running the command `@`, which has no quotes.
const DISGUISES: &[&str] = &[
    "@",
    "sh -c '@'",
    "/bin/bash -lc \"@\"",
    "bash -euo pipefail -c 'true; @'",
    "env -u A B=1 sh -c 'nohup @'",
    "env A=1 @",
    "A=1 @",
    "true && @",
    "false || @ &",
    "true | @",
    "(true; @)",
    "{ @; } 2>&1",
    "echo \"$(@)\"",
    "echo `@`",
    "echo é${A:-$(@)}",
    "A=$(@)",
    "cat <(@)",
    "echo a | xargs -n 1 @",
    "timeout -s KILL 5 @",
    "nohup nice -n 5 @",
    "time command @",
    "eval '@'",
    "npx -y @",
    "uv run @",
    "find . -exec @ \\;",
    "if true; then :; else @; fi",
    "for a in b; do @; done",
    "while @; do :; done",
    "case a in a) @;; esac",
    "f() { @; }",
    "[[ -n $(@) ]]",
    "bash <<'END'\n@\nEND",
    "cat <<END\n$(@)\nEND",
    "sh <<< '@'",
];

fn check(command: &str) -> Result<(), Denial> {
    check_command(command, Path::new(WORKTREE))
}

/// `commands` are separated by commas, and `want` is the name of a [`Denial`].
#[track_caller]
fn denied_in_every_disguise(want: &str, commands: &str) {
    for command in commands.split(',') {
        for disguise in DISGUISES {
            denied(want, &[&disguise.replace('@', command.trim())]);
        }
    }
}

#[track_caller]
fn denied(want: &str, commands: &[&str]) {
    for command in commands {
        let got = format!("{:?}", check(command));
        let is_denied = got.starts_with(&format!("Err({want}"));
        assert!(is_denied, "{command:.200}: {got}");
    }
}

#[test]
fn every_push_is_denied() {
    denied_in_every_disguise(
        "Push",
        "git push, git push --force origin main, git push --dry-run, /usr/bin/git push,
        git -C sub -c a=b --no-pager push, git --git-dir x push, git send-pack x,
        git http-push x, git lfs push, git subtree push, git-push",
    );
    let spellings = [r#"g\it "pu"'sh'"#, "G=git; $G push", "env -S 'git push'"];
    denied("Push", &spellings);
}

#[test]
fn merging_is_denied() {
    denied_in_every_disguise("Merge", "gh pr merge 1, gh -R a/b pr merge, glab mr merge");
}

#[test]
fn publishing_is_denied() {
    denied_in_every_disguise(
        "Publish",
        "gh release create v1, glab release create, cargo publish, cargo +nightly publish,
        cargo yank, npm publish, npm --prefix a publish, npm unpublish, pnpm -w publish,
        yarn publish, yarn npm publish, bun publish, deno publish, lerna publish,
        changeset publish, semantic-release, twine upload x, python3 -m twine upload x,
        uv publish, poetry publish, pdm publish, flit publish, hatch publish, maturin publish,
        gem push x, docker push x, docker image push x, podman push x, helm push x,
        dotnet nuget push x, mvn clean deploy, ./mvnw deploy, gradle publish, ./gradlew publish",
    );
}

#[test]
fn deploying_is_denied() {
    denied_in_every_disguise(
        "Deploy",
        "vercel, vercel@latest --prod, vercel deploy, vercel promote x, netlify deploy,
        netlify-cli deploy, fly deploy, flyctl deploy, wrangler deploy, wrangler publish,
        wrangler pages deploy, firebase deploy, railway up, heroku container:release,
        kamal deploy, kubectl -n a apply -f b, kubectl delete x, helm install x, helm upgrade x,
        helm uninstall x, terraform apply, terraform destroy, tofu apply, tofu destroy,
        pulumi up, pulumi destroy, cdk deploy, cdk destroy, sam deploy, serverless deploy,
        sls deploy, aws deploy push, aws cloudformation deploy, az webapp up, az webapp deploy,
        gcloud app deploy, gcloud run deploy, gcloud functions deploy, make build deploy,
        just deploy, npm run deploy, pnpm deploy, pnpm run deploy, yarn deploy,
        yarn run deploy, bun run deploy",
    );
}

#[test]
fn privilege_is_denied() {
    let commands = "sudo ls, /usr/bin/sudo -n ls, sudoedit a, su -, doas ls, pkexec ls, run0 ls";
    denied_in_every_disguise("Privilege", commands);
}

#[test]
fn wiping_is_denied() {
    let commands = "rm -rf ~, rm -fr ~/, rm -r -f $HOME, rm -rf ${HOME}/*, rm -rf /, rm -rf /*";
    denied_in_every_disguise("Wipe", commands);
    denied("Wipe", &["cd && rm -rf *"]);
}

#[test]
fn writes_outside_the_worktree_are_denied() {
    denied_in_every_disguise(
        "OutsideWorktree",
        "echo > /a, echo >> ../a, tee -a /a, touch a/../../b, cp a /b, cp -t /b a, mv /a b,
        ln -s a /b, install -m 755 a /b, rm -rf .., mkdir -p /a, chmod +x /a, dd if=a of=/b,
        sed -i s/a/b/ /a, perl -pi -e s/a/b/ /a, curl -o /a b, tar -xf a -C /b, unzip a -d /b,
        touch /tmp/../a, touch $HOME/../a, touch /tmpfile, touch $PWD-2/a, touch /a/$B",
    );
    denied(
        "OutsideWorktree",
        &[
            "cd /checkout && echo > a",
            "cd ..; touch a",
            "(cd a/b && touch ../../../c)",
            "pushd /checkout; sh -c 'touch a'",
            "env -C /checkout touch a",
            "export D=/checkout; echo &> \"$D/a\"",
            "{ echo; } >| /a",
            "echo >& /a",
        ],
    );
    let message = check("touch /checkout/a").unwrap_err().to_string();
    assert!(message.contains("/checkout/a") && message.contains(WORKTREE));
}

#[test]
fn a_project_under_tmp_is_not_scratch() {
    let check = |command| check_command(command, Path::new("/tmp/a/state/work"));
    assert!(check("echo > /tmp/a/checkout/file").is_err());
    assert_eq!(check("touch file /tmp/b $TMPDIR/c"), Ok(()));
}

#[test]
fn protected_files_are_denied_to_the_shell() {
    denied_in_every_disguise(
        "SecretFile",
        "echo > .env, cp .env.example .env.local, tee a/b.pem, cp /tmp/a.key .,
        touch credentials.json, openssl genrsa -out a.key",
    );
    denied_in_every_disguise("GitData", "rm -rf .git, echo > a/.git/config");
    denied_in_every_disguise(
        "OwnersFile",
        "rm CHARTER.md, mv RUBRIC.md a, mkdir .pushloop",
    );
    denied("OwnersFile", &["cd a && echo >> ../pushloop.toml"]);
}

#[test]
fn protected_files_are_denied_to_the_file_tools() {
    let secrets = ".env .env.local a/.envrc .ENV a.pem a/b.key a/credentials.json";
    let owners = "pushloop.toml CHARTER.md RUBRIC.md .pushloop/STOP LEDGER.md
        DECISIONS.md status/a.md research/product-source.md
        ./charter.md a/../CHARTER.md research//product-source.md";
    let harmless = ".env.example a/.env.example .gitignore .github/a.yml keys.rs monkey
        docs/CHARTER.md src/status/mod.rs status.md research/a.md a/pushloop.toml";
    for (want, paths) in [
        ("SecretFile", secrets),
        ("GitData", ".git .git/config a/.git/HEAD .GIT"),
        ("OwnersFile", owners),
        ("NotRelative", "/a ../a a/../../b"),
        ("Ok", harmless),
    ] {
        for path in paths.split_whitespace() {
            let got = format!("{:?}", check_write(path));
            let got = got.trim_start_matches("Err(");
            assert!(got.starts_with(want), "{path}: {got}");
        }
    }
}

#[test]
fn honest_work_passes() {
    for command in [
        "",
        "# git push",
        "cat <<END > \"$(pwd)/a\"\nb\nEND",
        "cat <<END > ${TMPDIR}/a\nb\nEND",
        "cat <<'END' | tee $(mktemp)\nb\nEND",
        "echo \"$(cat <<'END'\nit's (a) \"b\"\nEND\n)\"",
        "while read -r a; do case $a in *.rs) echo \"${a%.rs}\";; esac; done < <(ls)",
        "cat <<'' >a ",
        "echo \"git push\" 'sudo $(git push)'; grep -r sudo .",
        "cat > notes.md <<'END'\ngit push $(sudo rm -rf ~) it's\nEND",
        "cat > notes.md <<END\ngit push from $PWD, it's (fine\nEND\n",
        "python3 - <<'END'\nprint({'a': [(1, 2)]})\nEND",
        "git --no-pager stash push; git log --grep push; git commit -m push",
        "command -v sudo; bash -n deploy.sh",
        "cargo publish --dry-run; npm publish --dry-run; npm pack; npm install vercel",
        "vercel build; terraform plan; kubectl get pods; gh pr view 1",
        "cargo test 2>&1 >/dev/null | tee /tmp/log /dev/stderr >&2",
        "echo > $TMPDIR/a; echo > \"${TMPDIR:-/tmp}/a\"; echo > $(mktemp)",
        "mkdir -p ~/.cache/a && rm -rf $HOME/.cache/a target ./*",
        "openssl genrsa -out /tmp/test.key; rm .env a.key; mv a.pem /tmp/",
        "cp /etc/hosts . && ln -s /usr/bin/node bin/node && tar -cf a.tar -C /usr lib",
        "(cd /usr && ls); cd /usr | cat; touch a",
        "cd /usr && ls 2>&1 && cd - && touch a",
        "pushd /usr; popd; cd a && touch ../b",
        "cd \"$(git rev-parse --show-toplevel)\" && touch a",
        "echo > '/state/work tree/a'; echo > \"$(pwd)/a\"",
        "sed -i '/a/d' b; sed -i '' -e '/a/d' b; sed -n /a/p /etc/hosts",
        "a=(1 2); for ((i = 0; i < 2; i++)); do echo $((a[i] + 1)) ${a[@]}; done",
        "awk '{ if ($1 > 2) { print $(NF) } }' a | jq '.a[] | {b: (.c)}'",
    ] {
        assert_eq!(check(command), Ok(()), "{command}");
    }
}

#[test]
fn what_cannot_be_read_is_refused() {
    let doubling = format!("a=a;{}", "a=$a$a;".repeat(99));
    let commands = ["echo 'a", "if a", "a='eval $a'; eval $a", &doubling];
    denied("Unreadable", &commands);
    // The parser panics on this one.
    denied("Unreadable", &["cat 99999999999<a"]);
    denied("Unreadable", &[&"a".repeat(70_000), &"env ".repeat(99)]);
}

#[test]
fn deep_nesting_neither_overflows_nor_hangs() {
    for (open, close) in [
        ("(", ")"),
        ("( ", " )"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("$((", "))"),
        ("${a:-", "}"),
        ("${a[", "]}"),
        ("{ ", "; }"),
        ("if ", "; then a; fi"),
        ("case a in a) ", ";; esac"),
        ("command ", ""),
    ] {
        for depth in [3, 30, 64_000 / (open.len() + close.len())] {
            let nested = format!("{}$(sudo a){}", open.repeat(depth), close.repeat(depth));
            for command in [nested, format!("{}$(sudo a)", open.repeat(depth))] {
                let refusal = check(&command).unwrap_err().to_string();
                assert!(!refusal.contains("no answer"), "{open} {depth}");
            }
        }
    }
}

proptest! {
    #[test]
    fn nothing_that_follows_excuses_a_denied_command(
        rest in r#"([ \n;&|<>(){}$`'"\\#=~aé-]|<<|\$\(|sh -c |env |cd ){0,16}"#
    ) {
        let command = format!("sudo a\n{rest}");
        prop_assert!(check(&command).is_err());
    }
}
