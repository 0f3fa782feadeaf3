//! The language server: diagnostics, hover, go to definition and completion for `.stab` files.
//!
//! It never runs a protocol and opens no file: the editor sends the texts that are open, and a [`Loader`] finds the rest.
//!
//! | Module | Job |
//! |---|---|
//! | `server` | takes the editor's messages and answers them |
//! | `documents` | the open texts, and the files that they use |
//! | `diagnostics` | the compiler's errors, placed in an open text |
//! | `names` | what the name under the cursor means, and which names may stand there |
//! | `outline` | the names that one text declares, found from its tokens |
//! | `glossary` | the language's own words |
//! | `positions` | between the editor's lines and addresses and our offsets and file names |

mod diagnostics;
mod documents;
mod glossary;
mod names;
mod outline;
mod positions;
mod server;
#[cfg(test)]
mod tests;

use std::io;

use lsp_server::Connection;
use stabcheck_lang::Loader;

/// Serves one editor on standard input and output, until it shuts the server down or goes away.
pub fn serve(loader: &dyn Loader) -> io::Result<()> {
    let (connection, threads) = Connection::stdio();
    server::run(&connection, loader)?;
    // The writing thread ends once nothing can send to it.
    drop(connection);
    threads.join()
}
