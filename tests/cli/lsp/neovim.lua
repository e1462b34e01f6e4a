-- A user's session, through Neovim's own commands and handlers. It ends with status 0 if every step had its effect.

local function await(what, holds)
  assert(vim.wait(300000, holds, 5), "waited in vain for " .. what)
end

local function messages()
  return table.concat(vim.tbl_map(function(each) return each.message end, vim.diagnostic.get(0)), "\n")
end

local function await_diagnostics(pattern)
  await(pattern, function() return messages():find(pattern) ~= nil end)
end

local function go_to(line, word)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(word, 1, true) - 1 })
end

local function await_list(length)
  await("a list", function() return #vim.fn.getqflist() + #vim.fn.getloclist(0) == length end)
  vim.fn.setqflist({})
  vim.cmd("cclose | lclose")
end

local function floating_text()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= "" then
      local text = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
      vim.api.nvim_win_close(window, true)
      return text
    end
  end
  return ""
end

local function session()
  local exit_code
  local client = vim.lsp.start_client({
    cmd = { vim.env.SMALLSCOPE, "lsp" },
    root_dir = vim.fn.getcwd(),
    init_options = { repairTimeout = 300 },
    flags = { debounce_text_changes = 0 },
    on_exit = function(code) exit_code = code end,
  })
  local model = vim.api.nvim_get_current_buf()
  vim.lsp.buf_attach_client(model, client)
  vim.ui.select = function(items, _, choose) choose(items[1], 1) end

  await_diagnostics("cannot find the name `bos`")
  vim.fn.append(4, "fact { all p: Person | p.")
  await_diagnostics("`bos`.*expected an expression")

  vim.o.virtualedit = "onemore"
  vim.api.nvim_win_set_cursor(0, { 5, 25 })
  local place = vim.lsp.util.make_position_params(0, "utf-16")
  local offered = vim.lsp.buf_request_sync(0, "textDocument/completion", place, 300000)[client].result
  assert(offered[1].label == "boss", vim.inspect(offered))
  vim.cmd("5delete")

  go_to(2, "bos")
  vim.lsp.buf.code_action()
  await_diagnostics("^$")

  go_to(3, "boss")
  vim.lsp.buf.hover()
  await("a hover", function() return floating_text():find("sig Person { boss: lone Person }", 1, true) ~= nil end)
  vim.lsp.buf.definition()
  await("the module", function() return vim.fn.expand("%:t") == "people.als" and vim.fn.expand("<cword>") == "boss" end)
  vim.api.nvim_set_current_buf(model)
  go_to(3, "boss")
  vim.lsp.buf.references()
  await_list(5)
  vim.lsp.buf.document_symbol()
  await_list(3)

  vim.lsp.codelens.refresh()
  await("lenses", function() return #vim.lsp.codelens.get(model) == 2 end)
  go_to(4, "check")
  vim.lsp.codelens.run()
  await_diagnostics("Found a counterexample")
  vim.lsp.buf.code_action()
  await_diagnostics("^$")

  go_to(3, "boss")
  vim.lsp.buf.rename("chief")
  await("the new name", function() return vim.fn.getline(3):find("chief") ~= nil end)
  vim.cmd("silent wall")

  vim.lsp.stop_client(client)
  await("the server's end", function() return exit_code ~= nil end)
  assert(exit_code == 0)
end

local passed, failure = xpcall(session, debug.traceback)
if not passed then
  io.stderr:write(failure, "\n", messages(), "\n")
end
vim.cmd(passed and "qall!" or "cquit!")
