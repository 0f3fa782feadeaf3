-- Edits a model in Neovim, with the files of editors/vim and the real server. Runs in an empty folder.

local PATIENCE_MS = 20000

local function expect(found, expected, what)
  assert(vim.deep_equal(found, expected), what .. ": found " .. vim.inspect(found))
end

local function wait_for(what, condition)
  assert(vim.wait(PATIENCE_MS, condition), "no " .. what)
end

-- Lines count from 1, and the cursor goes to the start of `text`.
local function ask(method, line, text)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(text, 1, true) - 1 })
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return client:request_sync("textDocument/" .. method, place, PATIENCE_MS).result
end

vim.fn.writefile({ "protocol part on graphs", "// The depth.", "var d: 0..n" }, "my part.stab")
vim.fn.writefile({
  "protocol main on graphs with root",
  'use a = "my part.stab"',
  'use tree = "bfs-tree.stab"',
  "var δ: bool",
  "rule flip when δ and tru and a.d > tree.d { δ := false }",
  "compose parallel(tree, self)",
}, "main.stab")

vim.cmd("syntax on")
local exit_code
vim.lsp.config("stabcheck", { on_exit = function(code) exit_code = code end })
vim.lsp.enable("stabcheck")
vim.cmd.edit("main.stab")
expect(vim.fn.synIDattr(vim.fn.synID(5, 1, true), "name"), "stabDeclaration", "the colour of `rule`")

wait_for("error", function() return #vim.diagnostic.get(0) > 0 end)
local slip = vim.diagnostic.get(0)[1]
expect(vim.api.nvim_buf_get_text(0, slip.lnum, slip.col, slip.end_lnum, slip.end_col, {}), { "tru" }, "the error")
vim.cmd([[5s/tru /true /]])
wait_for("end of the error", function() return #vim.diagnostic.get(0) == 0 end)

expect(ask("hover", 5, "d >").contents.value, "```stab\n// The depth.\nvar d: 0..n\n```", "the hover")
local labels = vim.tbl_map(function(item) return item.label end, ask("completion", 5, "d {"))
assert(vim.list_contains(labels, "nearest"), "the built-in part's names are not offered")

ask("hover", 5, "d >")
vim.lsp.buf.definition()
wait_for("jump", function() return vim.fn.expand("%:t") == "my part.stab" end)
expect(vim.api.nvim_win_get_cursor(0), { 3, 4 }, "the definition")

vim.lsp.get_clients()[1]:stop()
wait_for("exit", function() return exit_code ~= nil end)
expect(exit_code, 0, "the server's exit code")
