//! The conversation with one editor.

use std::io;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument, Exit,
    Notification as NotificationKind, PublishDiagnostics,
};
use lsp_types::request::{Completion, GotoDefinition, HoverRequest, Request as _};
use lsp_types::{
    CompletionOptions, Diagnostic, OneOf, PublishDiagnosticsParams, ServerCapabilities, TextDocumentPositionParams,
    TextDocumentSyncKind, Uri,
};
use serde_json::{Value, json};
use stabcheck_lang::Loader;

use crate::diagnostics;
use crate::documents::Documents;
use crate::names::Cursor;

pub fn run(connection: &Connection, loader: &dyn Loader) -> io::Result<()> {
    let capabilities = ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".to_owned()]),
            ..CompletionOptions::default()
        }),
        ..ServerCapabilities::default()
    };
    connection.initialize(json!(capabilities)).map_err(io::Error::other)?;
    let mut server = Server { connection, documents: Documents::new(loader) };
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request).map_err(io::Error::other)? => break,
            Message::Request(request) => server.send(server.answer(request))?,
            Message::Notification(notification) if notification.method == Exit::METHOD => break,
            Message::Notification(notification) => server.take_note(&notification)?,
            Message::Response(_) => {}
        }
    }
    Ok(())
}

struct Server<'a> {
    connection: &'a Connection,
    documents: Documents<'a>,
}

impl Server<'_> {
    fn send(&self, message: impl Into<Message>) -> io::Result<()> {
        self.connection.sender.send(message.into()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let answer: fn(&Cursor) -> Value = match method.as_str() {
            HoverRequest::METHOD => |cursor| json!(cursor.hover()),
            GotoDefinition::METHOD => |cursor| json!(cursor.definition()),
            Completion::METHOD => |cursor| json!(cursor.completions()),
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not served")),
        };
        let place: TextDocumentPositionParams = match serde_json::from_value(params) {
            Ok(place) => place,
            Err(error) => return Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        };
        let source = self.documents.get(&place.text_document.uri);
        Response::new_ok(id, source.map(|source| answer(&Cursor::new(&self.documents, source, place.position))))
    }

    /// Any text may be a part of any other, so after each change all are compiled again.
    fn take_note(&mut self, notification: &Notification) -> io::Result<()> {
        if let Some(opened) = parameters::<DidOpenTextDocument>(notification) {
            self.documents.set(opened.text_document.uri, &opened.text_document.text);
        } else if let Some(changed) = parameters::<DidChangeTextDocument>(notification) {
            if let Some(last) = changed.content_changes.last() {
                self.documents.set(changed.text_document.uri, &last.text);
            }
        } else if let Some(closed) = parameters::<DidCloseTextDocument>(notification) {
            self.documents.close(&closed.text_document.uri);
            self.publish(&closed.text_document.uri, Vec::new())?;
        } else if notification.method != DidChangeWatchedFiles::METHOD {
            return Ok(());
        }
        for (uri, source) in self.documents.iter() {
            self.publish(uri, diagnostics::of(source, &self.documents))?;
        }
        Ok(())
    }

    fn publish(&self, uri: &Uri, diagnostics: Vec<Diagnostic>) -> io::Result<()> {
        let parameters = PublishDiagnosticsParams::new(uri.clone(), diagnostics, None);
        self.send(Notification::new(PublishDiagnostics::METHOD.to_owned(), parameters))
    }
}

/// `None` for a notification of another kind, or for a malformed one, which the protocol has no way to refuse.
fn parameters<Kind: NotificationKind>(notification: &Notification) -> Option<Kind::Params> {
    (notification.method == Kind::METHOD).then(|| serde_json::from_value(notification.params.clone()).ok())?
}
