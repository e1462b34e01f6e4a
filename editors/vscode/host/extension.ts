// Starts `smallscope lsp`, and shows the answers to its Run lenses. Everything else is the server's.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import type { Report } from "../../../web/generated/types";
import { Results, type Run } from "./results";

const RUN = "smallscope.run";

let client: LanguageClient | undefined;

export async function activate({ extensionUri, subscriptions }: ExtensionContext) {
  const results = new Results(extensionUri, (run) => commands.executeCommand(RUN, ...run));
  const watcher = workspace.createFileSystemWatcher("**/*.{als,md,hsf,apl}");
  const log = window.createOutputChannel("smallscope", { log: true });

  async function restart() {
    await deactivate();
    const settings = workspace.getConfiguration("smallscope");
    const command = settings.get("path", "smallscope");
    client = new LanguageClient(
      "smallscope",
      { command, args: ["lsp"] },
      {
        documentSelector: ["alloy", "hibou", "aprolog"].flatMap((language) =>
          ["file", "untitled"].map((scheme) => ({ language, scheme })),
        ),
        initializationOptions: { ...settings, showsResults: true },
        synchronize: { configurationSection: "smallscope", fileEvents: watcher },
        outputChannel: log,
        middleware: {
          async executeCommand(name, values, next) {
            const answer: Report[] | undefined = await next(name, values);
            if (name === RUN && answer) await results.show(values as Run, answer);
            return answer;
          },
        },
      },
    );
    await client.start().catch(() => {
      window.showErrorMessage(`"${command} lsp" did not start. Install smallscope, or set smallscope.path to it.`);
    });
  }

  subscriptions.push(
    results,
    watcher,
    log,
    commands.registerCommand("smallscope.restart", restart),
    commands.registerTextEditorCommand("smallscope.runAll", ({ document }) => {
      commands.executeCommand(RUN, document.uri.toString(), null);
    }),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("smallscope.path") && restart()),
  );
  await restart();
}

export async function deactivate() {
  if (client?.isRunning()) await client.stop();
}
