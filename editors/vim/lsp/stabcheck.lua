-- For Neovim 0.11 or later, where `vim.lsp.enable("stabcheck")` turns it on.
return { cmd = { "stabcheck", "lsp" }, filetypes = { "stab" } }
