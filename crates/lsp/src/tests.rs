//! Whole conversations with the server. In the texts, `$` marks the cursor.

use std::path::Path;

use lsp_server::{Connection, Message, Notification, Request};
use serde_json::{Value, json};
use stabcheck_lang::{Source, relative_name};

use crate::{glossary, positions, server};

const MAIN: &str = "file:///my%20models/main.stab";
const PART: &str = "file:///my%20models/part.stab";
const SAVED_PART: &str = "protocol part on graphs\n/// The depth.\nvar d: 0..n // at most n\ndef deep = d > 1\n";

fn repository(path: &str) -> String {
    format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))
}

/// `part.stab` lies beside every file, and the repository's models are built in.
fn load(from: &str, path: &str) -> Result<Source, String> {
    if path == "part.stab" {
        return Ok(Source::new(relative_name(from, path), SAVED_PART));
    }
    let name = relative_name(from.strip_prefix("<built-in>/").unwrap_or(""), path);
    let text = std::fs::read_to_string(repository(&format!("models/{name}"))).map_err(|error| error.to_string())?;
    Ok(Source::new(format!("<built-in>/{name}"), text))
}

/// What the server sends in return for these messages, after it was initialized.
fn converse(messages: Vec<Message>) -> Vec<Value> {
    let (editor, connection) = Connection::memory();
    let opening = [request("initialize", json!({"capabilities": {}})), note("initialized", json!({}))];
    let closing = [request("shutdown", Value::Null), note("exit", Value::Null)];
    for message in opening.into_iter().chain(messages).chain(closing) {
        editor.sender.send(message).unwrap();
    }
    server::run(&connection, &load).unwrap();
    let replies = Vec::from_iter(editor.receiver.try_iter().map(|message| json!(message)));
    replies[1..replies.len() - 1].to_vec()
}

fn request(method: &str, parameters: Value) -> Message {
    Request::new(1.into(), method.to_owned(), parameters).into()
}

fn note(method: &str, parameters: Value) -> Message {
    Notification::new(method.to_owned(), parameters).into()
}

fn open(uri: &str, text: &str) -> Message {
    let document = json!({"uri": uri, "languageId": "stab", "version": 1, "text": text});
    note("textDocument/didOpen", json!({"textDocument": document}))
}

fn at(method: &str, position: lsp_types::Position) -> Message {
    request(&format!("textDocument/{method}"), json!({"textDocument": {"uri": MAIN}, "position": position}))
}

fn ask(method: &str, declarations: &str) -> Value {
    let marked = format!("protocol main on graphs\n{declarations}");
    let cursor = marked.find('$').unwrap();
    let position = positions::range(&marked, cursor..cursor).start;
    converse(vec![open(MAIN, &marked.replace('$', "")), at(method, position)]).pop().unwrap()["result"].clone()
}

fn start(range: &Value) -> [u64; 2] {
    ["line", "character"].map(|key| range["start"][key].as_u64().unwrap())
}

#[test]
fn an_error_is_placed_in_the_editors_units_and_goes_with_its_cause() {
    let text = "protocol main on graphs\r\nvar δ: bool\r\nrule flip when /* 😀 */ δ and tru { δ := false }\r\n";
    let mended =
        json!({"textDocument": {"uri": MAIN, "version": 2}, "contentChanges": [{"text": text.replace("tru", "true")}]});
    let replies = converse(vec![open(MAIN, text), note("textDocument/didChange", mended)]);
    let error = &replies[0]["params"]["diagnostics"][0];
    assert_eq!(start(&error["range"]), [2, 30]);
    assert!(error["message"].as_str().unwrap().contains("`tru`"), "{error}");
    assert_eq!(replies[1]["params"], json!({"uri": MAIN, "diagnostics": []}));
}

#[test]
fn an_unsaved_error_in_a_part_shows_at_its_use_until_the_part_is_closed() {
    let replies = converse(vec![
        open(MAIN, "protocol main on graphs\nuse a = \"part.stab\"\nvar x: bool\nrule r when a.deep { x := true }\n"),
        open(PART, &SAVED_PART.replace("d > 1", "e > 1")),
        note("textDocument/didClose", json!({"textDocument": {"uri": PART}})),
    ]);
    let of_main = replies.iter().filter(|reply| reply["params"]["uri"] == MAIN);
    let of_main = Vec::from_iter(of_main.map(|reply| &reply["params"]["diagnostics"]));
    assert_eq!([of_main[0], of_main[2]], [&json!([]); 2]);
    let error = &of_main[1][0];
    assert_eq!(start(&error["range"]), [1, 0]);
    let cause = &error["relatedInformation"][0]["location"];
    assert_eq!((&cause["uri"], start(&cause["range"])), (&json!(PART), [3, 11]));
}

#[test]
fn a_name_leads_to_its_declaration() {
    let cases = [
        ("var x: bool\nrule r when $x { }", MAIN, [1, 4]),
        ("rule r when any(q.x$ for q in neighbors) { }\nshared var x: bool", MAIN, [2, 11]),
        ("def a = any(q.x for q in preds) and any($q.x for q in succs)", MAIN, [1, 48]),
        ("def a = all($q.x for p in nodes, q in p.preds)", MAIN, [1, 32]),
        ("var q: bool\ndef a = any(q.x for q in preds) and $q", MAIN, [1, 4]),
        ("var j: bool\nrule r { j := true\nlet j = 1\nx := $j }", MAIN, [3, 4]),
        ("var j: bool\nrule r { $j := true\nlet j = 1 }", MAIN, [1, 4]),
        ("rule r { let (a, b) = t; x := $b }", MAIN, [1, 17]),
        ("rule r { choose q in preds { x := $q } }", MAIN, [1, 16]),
        ("action go(a, b) { x := $b }\ndef f(b) = b", MAIN, [1, 13]),
        ("type M = enum { idle, permit(stamp: 0..1) }\ndef a = m is $permit", MAIN, [1, 22]),
        ("type M = enum { idle, permit(stamp: 0..1) }\ndef a = head(c).$stamp", MAIN, [1, 29]),
        ("rule x { }\nvar x: bool\ndef broken = (((\ndef a = $x", MAIN, [2, 4]),
        ("use a = \"part.stab\"\nvar d: bool\ndef e = any(q.a.$d for q in preds)", PART, [2, 4]),
        ("use a = \"pa$rt.stab\"", PART, [0, 0]),
        ("use tree = \"bfs-tree.stab\"\ndef e = tree.$d", MAIN, [1, 4]),
    ];
    for (text, uri, place) in cases {
        let location = ask("definition", text);
        assert_eq!(location["uri"], uri, "{text}");
        assert_eq!(start(&location["range"]), place, "{text}");
    }
    assert_eq!(ask("definition", "var count: 0..1\ndef a = $count(true for q in preds)"), Value::Null);
}

#[test]
fn a_hover_shows_the_declaration_or_the_meaning() {
    let hover = |text| ask("hover", text)["contents"]["value"].clone();
    assert_eq!(hover("use a = \"part.stab\"\ndef e = a.$d"), "```stab\n/// The depth.\nvar d: 0..n // at most n\n```");
    assert_eq!(hover("def e = $n"), "**n**: the number of nodes");
    assert!(hover("def e = $enabled(p, r)").as_str().unwrap().contains("that rule"));
    assert_eq!(hover("def e = 1 // $n"), Value::Null);
}

#[test]
fn completion_offers_what_may_stand_there() {
    let cases: [(&str, &[&str], &[&str]); 5] = [
        ("var x: bool\nparam K = 2\nrule r { let j = 1\nx := $", &["x", "K", "j", "min", "neighbors"], &[]),
        ("var x: bool\nparam K = 2\ndef e = any(q.$ for q in preds)", &["x", "id"], &["K", "min", "q"]),
        ("var x: bool\nuse a = \"part.stab\"\ndef e = a.de$", &["d", "deep"], &["x", "id"]),
        ("def f(k) = k\ndef e = $", &["f"], &["k"]),
        ("var x: bool // the $", &[], &["x", "min"]),
    ];
    for (text, offered, withheld) in cases {
        let items = ask("completion", text);
        let has = |name: &&str| items.as_array().unwrap().iter().any(|item| item["label"] == *name);
        assert!(offered.iter().all(has) && !withheld.iter().any(has), "{text}: {items}");
    }
}

#[test]
fn a_bad_request_gets_an_error_and_the_server_goes_on() {
    let replies = converse(vec![
        request("textDocument/rename", json!({})),
        request("textDocument/hover", json!({"position": "here"})),
        note("textDocument/didOpen", json!(7)),
        at("hover", lsp_types::Position::new(0, 0)),
    ]);
    let codes = Vec::from_iter(replies.iter().map(|reply| reply["error"]["code"].as_i64()));
    assert_eq!(codes, [Some(-32601), Some(-32602), None]);
}

#[test]
fn every_built_in_model_is_clean_and_can_be_typed_line_by_line() {
    let mut models = 0;
    for entry in Path::new(&repository("models")).read_dir().unwrap() {
        let Ok(text) = std::fs::read_to_string(entry.unwrap().path()) else { continue };
        assert_eq!(converse(vec![open(MAIN, &text)])[0]["params"]["diagnostics"], json!([]), "{text}");
        models += 1;
        // A step that is prime falls inside words, brackets and comments alike.
        for length in (0..text.len()).step_by(211).map(|length| text.floor_char_boundary(length)) {
            let end = positions::range(&text, length..length).end;
            let mut messages = vec![open(MAIN, &text[..length])];
            messages.extend(["hover", "definition", "completion"].map(|method| at(method, end)));
            assert!(converse(messages).iter().all(|reply| reply.get("error").is_none()));
        }
    }
    assert!(models > 10);
}

#[test]
fn addresses_and_file_names_match_on_every_system() {
    for (address, name) in [("file:///a%20b/%C3%A9.stab", "/a b/é.stab"), ("file:///c%3A/m.stab", "c:/m.stab")] {
        assert_eq!(positions::file_name(&address.parse().unwrap()), name);
        assert_eq!(positions::address(name).unwrap().as_str(), address);
    }
}

#[test]
fn both_grammars_know_every_word_of_the_glossary() {
    for grammar in ["editors/vim/syntax/stab.vim", "editors/vscode/stab.tmLanguage.json"] {
        let text = std::fs::read_to_string(repository(grammar)).unwrap();
        let known = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let missing = Vec::from_iter(glossary::words().map(|word| word.name).filter(|name| !known.contains(name)));
        assert!(missing.is_empty(), "{grammar} lacks {missing:?}");
    }
}
