// Starts `stabcheck lsp` when a `.stab` file is opened.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("stabcheck").get("path");
  // A model may use a file that is not open, and that another program changes.
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.stab");
  context.subscriptions.push(fileEvents);
  const options = { documentSelector: [{ language: "stab" }], synchronize: { fileEvents } };
  client = new LanguageClient("stabcheck", { command, args: ["lsp"] }, options);
  await client.start();
};

exports.deactivate = () => client?.stop();
