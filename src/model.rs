//! Finding a model's text: built in, on disk, or changed by a suite's edits.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use stabcheck_decide::{Error, ErrorKind, Question, Resources, Result};
use stabcheck_lang::{Source, compile, relative_name};
use stabcheck_results::{BUILT_IN_FOLDER, Setting};

use crate::error::did_you_mean;
use crate::files::read_text;

/// The name and text of each file under `models/`.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

const LARGEST_FILE: u64 = stabcheck_lang::limits::SOURCE_BYTES as u64;

/// The source of a protocol. It is compiled when it is checked, since [`Options`](crate::Options)
/// may set its parameters.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) name: String,
    main: Source,
    edits: Vec<Edit>,
}

/// A change to the one place where some text stands.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    /// The end of the path of a file that the model uses; the model's own file if absent.
    pub file: Option<String>,
    pub replace: String,
    pub with: String,
}

impl Model {
    /// A built-in model by its name, or else a `.stab` file.
    ///
    /// ```
    /// assert!(stabcheck::Model::load("dijkstra").is_ok());
    /// assert!(stabcheck::Model::load("dijkstar").unwrap_err().to_string().contains("`dijkstra`"));
    /// ```
    pub fn load(name_or_path: impl AsRef<Path>) -> crate::api::Result<Self> {
        Ok(Self::load_from(Path::new(""), name_or_path.as_ref())?)
    }

    /// A model from its text. A `use` in it is looked for in the current folder, and then among
    /// the built-in models.
    pub fn from_source(name: &str, text: &str) -> Self {
        Self::new(Source::new(format!("{name}.stab"), text))
    }

    pub(crate) fn load_from(folder: &Path, name_or_path: &Path) -> Result<Self> {
        let name = name_or_path.to_string_lossy();
        if let Some(source) = built_in(&name) {
            return Ok(Self::new(source));
        }
        let path = folder.join(name_or_path);
        match read_text(&path, LARGEST_FILE) {
            Ok(text) => Ok(Self::new(Source::new(path.to_string_lossy(), text))),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(Error::new(
                ErrorKind::File,
                format!(
                    "{} is neither a file nor a built-in model{}\n`stabcheck models` lists the built-in ones.",
                    path.display(),
                    did_you_mean(&name, built_in_models().map(|(name, _)| name)),
                ),
            )),
            Err(cause) => Err(Error::file("read", &path, cause)),
        }
    }

    fn new(main: Source) -> Self {
        let name = Path::new(&main.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, main, edits: Vec::new() }
    }

    pub(crate) fn with_edits(self, edits: Vec<Edit>) -> Self {
        Self { edits, ..self }
    }

    /// Compiles the model for what is asked.
    pub(crate) fn question(&self, asked: &Setting, resources: &Resources) -> Result<Question> {
        let own = |edit: &&Edit| edit.file.is_none() || edit.is_for(&self.main);
        let main = edited(self.main.clone(), self.edits.iter().filter(own)).map_err(Error::input)?;
        let files = Files { edits: &self.edits, read: RefCell::new(vec![main.clone()]) };
        let compiled = compile(&asked.request(main), &files)?;
        let setting = Setting { model: self.name.clone(), sources: files.finish()?, ..asked.clone() };
        Question::of(compiled, setting, resources)
    }
}

/// The files of one model, read as the compiler asks for them.
struct Files<'a> {
    edits: &'a [Edit],
    /// The main file is first.
    read: RefCell<Vec<Source>>,
}

impl Files<'_> {
    /// All that was read, once it is known that no edit was left without its file.
    fn finish(self) -> Result<Vec<Source>> {
        let read = self.read.into_inner();
        let unused = self.edits.iter().filter(|edit| !read.iter().any(|source| edit.is_for(source)));
        match unused.filter_map(|edit| edit.file.as_ref()).next() {
            Some(file) => Err(Error::input(format!("an edit is for {file}, which the model does not use"))),
            None => Ok(read),
        }
    }
}

impl stabcheck_lang::Loader for Files<'_> {
    fn load(&self, from: &str, path: &str) -> Result<Source, String> {
        let found = find(from, path)?;
        if let Some(known) = self.read.borrow().iter().find(|source| source.name == found.name) {
            return Ok(known.clone());
        }
        let source = edited(found.clone(), self.edits.iter().filter(|edit| edit.is_for(&found)))?;
        self.read.borrow_mut().push(source.clone());
        Ok(source)
    }
}

/// The names and texts of the whole protocols. The files in folders are their parts.
pub(crate) fn built_in_models() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILT_IN.iter().copied().filter(|(name, _)| !name.contains('/'))
}

pub(crate) fn built_in(name: &str) -> Option<Source> {
    let (_, text) = BUILT_IN.iter().find(|(known, _)| *known == name)?;
    Some(Source::new(format!("{BUILT_IN_FOLDER}{name}.stab"), *text))
}

/// The file beside `from`, or failing that the built-in model of that name.
pub(crate) fn find(from: &str, path: &str) -> Result<Source, String> {
    let name = relative_name(from, path);
    let within_built_ins = name.strip_prefix(BUILT_IN_FOLDER);
    if within_built_ins.is_none() {
        match read_text(Path::new(&name), LARGEST_FILE) {
            Ok(text) => return Ok(Source::new(name, text)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(cause.to_string()),
        }
    }
    within_built_ins.unwrap_or(path).strip_suffix(".stab").and_then(built_in).ok_or_else(|| {
        if built_in(path).is_some() {
            return format!("there is no such file; did you mean `{path}.stab`?");
        }
        let files: Vec<_> = BUILT_IN.iter().map(|(name, _)| format!("{name}.stab")).collect();
        format!("there is no such file or built-in model{}", did_you_mean(path, files.iter().map(String::as_str)))
    })
}

impl Edit {
    fn is_for(&self, source: &Source) -> bool {
        self.file.as_ref().is_some_and(|file| Path::new(&source.name).ends_with(file))
    }
}

fn edited<'a>(mut source: Source, edits: impl Iterator<Item = &'a Edit>) -> Result<Source, String> {
    for Edit { replace, with, .. } in edits {
        let found = source.text.matches(replace.as_str()).count();
        if found != 1 {
            return Err(format!("an edit must match once, but `{replace}` stands {found} times in {}", source.name));
        }
        source.text = source.text.replacen(replace, with, 1);
    }
    Ok(source)
}
