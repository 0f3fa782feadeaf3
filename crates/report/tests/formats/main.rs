//! Each format, on what the reference interpreter finds in small models.

mod conditions;
mod documents;
mod exports;
mod figures;
mod focus;
mod reasons;
mod support;
mod terminal;
mod times;
