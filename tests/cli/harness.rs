//! Running the binary in a folder of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// What makes Algorithm 4.1 livelock from 4 nodes on.
pub const REMARK3: &str = "random-token --scheduler central --fairness unfair";

pub struct Folder(TempDir);

pub struct Output {
    command: String,
    code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// For a command that needs no file.
pub fn run(command: &str) -> Output {
    Folder::new().run(command)
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the files of one of the project's folders.
    pub fn copy_of(folder: &str) -> Self {
        let copy = Self::new();
        for file in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
            let path = file.unwrap().path();
            if path.is_file() {
                copy.write(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
            }
        }
        copy
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are split as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stabcheck"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env_remove("COLUMNS").env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &str) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: &str, arguments: &str) -> Output {
        let mut child = self.start(arguments);
        // A command may end without reading it all.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        Output::of(child, arguments)
    }
}

impl Output {
    pub fn of(child: Child, command: &str) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let stdout = text(output.stdout);
        let stderr = text(output.stderr);
        assert!(!stderr.contains("panicked"), "stabcheck {command}\n{stderr}");
        Self { command: command.to_owned(), code: output.status.code(), stdout, stderr }
    }

    pub fn code(&self) -> Option<i32> {
        self.code
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// On either stream, wherever the lines were broken.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words(&format!("{} {}", self.stdout, self.stderr)).contains(&words(text)), "no `{text}` in {self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "`{text}` in {self}");
        self
    }

    /// Bad input: exit 2, the cause on standard error, and no report.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        assert_eq!(self.stdout, "", "{self}");
        self.exits(2).says(cause)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    /// The JSON that must be the same on every run.
    #[track_caller]
    pub fn results(&self) -> Value {
        fn strip(value: &mut Value) {
            match value {
                Value::Object(object) => {
                    object.remove("statistics");
                    object.values_mut().for_each(strip);
                }
                Value::Array(items) => items.iter_mut().for_each(strip),
                _ => {}
            }
        }
        let mut json = self.json();
        strip(&mut json);
        json
    }

    /// A sweep's nodes, graphs, violating and undecided.
    pub fn sizes(&self) -> Vec<[u64; 4]> {
        let size = |size: &Value| ["nodes", "graphs", "violating", "undecided"].map(|key| size[key].as_u64().unwrap());
        self.json()["sizes"].as_array().unwrap().iter().map(size).collect()
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "stabcheck {} (exit {:?})\n{}\n{}", self.command, self.code, self.stdout, self.stderr)
    }
}

/// Whether a measure's proved interval holds this value.
pub fn contains(measure: &Value, value: f64) -> bool {
    let end = |key: &str| measure[key].as_f64().unwrap_or(f64::NAN);
    end("lower") <= value && value <= end("upper")
}
