//! A JSON value whose long lists are made item by item as they are written, so that a long trace takes no memory.

use serde::Serialize;
use serde_json::{Value, json};

type Items<'a> = Box<dyn Iterator<Item = Json<'a>> + 'a>;

pub(crate) enum Json<'a> {
    /// JSON text that is written as it is: usually a number, a string, a boolean or `null`.
    Text(String),
    Array(Vec<Json<'a>>),
    Object(Vec<(String, Json<'a>)>),
    /// A list, as a function that starts on its items.
    Lazy(Box<dyn Fn() -> Items<'a> + 'a>),
}

impl<'a> Json<'a> {
    pub fn list<I: Iterator<Item: Into<Self> + 'a> + 'a>(items: impl Fn() -> I + 'a) -> Self {
        Self::Lazy(Box::new(move || Box::new(items().map(Into::into))))
    }

    /// Visits the members of a list or an object, the latter's with their keys, up to the first error.
    pub(super) fn each_member<E>(&self, mut visit: impl FnMut(Option<&str>, &Self) -> Result<(), E>) -> Result<(), E> {
        match self {
            Self::Text(_) => Ok(()),
            Self::Array(items) => items.iter().try_for_each(|item| visit(None, item)),
            Self::Object(fields) => fields.iter().try_for_each(|(key, field)| visit(Some(key), field)),
            Self::Lazy(items) => items().try_for_each(|item| visit(None, &item)),
        }
    }
}

impl<T: Into<Value>> From<T> for Json<'_> {
    fn from(value: T) -> Self {
        match value.into() {
            Value::Array(items) => Self::Array(items.into_iter().map(<Self as From<Value>>::from).collect()),
            Value::Object(fields) => Self::Object(fields.into_iter().map(|(key, field)| (key, field.into())).collect()),
            scalar => Self::Text(scalar.to_string()),
        }
    }
}

/// Builds an object, whose keys keep the order in which they were put.
#[derive(Default)]
pub(crate) struct Object<'a>(Vec<(String, Json<'a>)>);

impl<'a> Object<'a> {
    pub fn put(self, key: &str, value: impl Serialize) -> Self {
        self.nest(key, json!(value))
    }

    pub fn nest(mut self, key: &str, value: impl Into<Json<'a>>) -> Self {
        self.0.push((key.to_owned(), value.into()));
        self
    }

    pub fn maybe(self, key: &str, value: Option<impl Into<Json<'a>>>) -> Self {
        match value {
            Some(value) => self.nest(key, value),
            None => self,
        }
    }

    pub fn list(self, key: &str, items: impl IntoIterator<Item: Into<Json<'a>>>) -> Self {
        self.nest(key, Json::Array(items.into_iter().map(Into::into).collect()))
    }

    pub fn unless_empty(self, key: &str, items: impl IntoIterator<Item: Into<Json<'a>>>) -> Self {
        let items: Vec<Json> = items.into_iter().map(Into::into).collect();
        self.maybe(key, (!items.is_empty()).then_some(Json::Array(items)))
    }
}

impl<'a> From<Object<'a>> for Json<'a> {
    fn from(object: Object<'a>) -> Self {
        Self::Object(object.0)
    }
}
