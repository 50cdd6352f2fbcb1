-- Edits main.plg as a user would, and writes what Neovim showed to seen.json.
local seen = {}

local function await(look)
  local found
  assert(vim.wait(60000, function()
    found = look()
    return found
  end, 20), debug.traceback("nothing came"))
  return found
end

local function marks()
  local found = vim.diagnostic.get(0)
  return #found > 0 and vim.tbl_map(function(mark) return { mark.lnum, mark.message } end, found)
end

local function answers()
  local hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
  return hint and hint.inlay_hint.label:find("me:") and hint.inlay_hint.label
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function changed_by(command)
  local before = text()
  command()
  return await(function() return text() ~= before and text() end)
end

local function ask(method)
  local client = vim.lsp.get_clients()[1]
  return client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 60000).result
end

vim.cmd.edit("main.plg")
seen.errors = await(marks)

vim.cmd([[2s/| c//]])
seen.clash = await(function()
  local found = marks()
  return found and found[1][2]:find("replace") and found
end)
vim.api.nvim_win_set_cursor(0, { 1, 0 })
seen.mended = changed_by(function() vim.lsp.buf.code_action({ apply = true }) end)
seen.answers = await(answers)
seen.left = #vim.diagnostic.get(0)

vim.cmd("normal! G$h")
seen.hover = ask("textDocument/hover").contents.value
seen.offered = vim.tbl_map(function(item) return item.label end, ask("textDocument/completion"))
seen.colour = await(function() return (vim.lsp.semantic_tokens.get_at_pos(0, 2, 0) or {})[1] end).type
vim.lsp.buf.definition()
await(function() return vim.fn.line(".") == 1 end)
seen.renamed = changed_by(function() vim.lsp.buf.rename("rain") end)
seen.formatted = changed_by(function() vim.lsp.buf.format({ timeout_ms = 60000 }) end)

vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
