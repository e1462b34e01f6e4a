// The panel beside the text, in which the playground's viewer shows the latest results.

import { Uri, ViewColumn, type WebviewPanel, window, workspace } from "vscode";
import type { Report } from "../../../web/generated/types";
import type { FromViewer, Shown } from "../viewer/messages";

/** The arguments of `smallscope.run`. */
export type Run = [uri: string, index: number | null, instances?: number];

export class Results {
  private panel?: WebviewPanel;
  private latest?: { model: string; shown: Shown };

  constructor(
    private readonly root: Uri,
    private readonly run: (run: Run) => Thenable<unknown>,
  ) {}

  async show([model, , instances]: Run, all: Report[]) {
    const reports = all.filter(({ verdict }) => verdict !== "cancelled");
    if (reports.length === 0) return;
    const theme = await workspace.fs.readFile(themeOf(model)).then(
      (bytes) => new TextDecoder().decode(bytes),
      () => "",
    );
    this.latest = { model, shown: { reports, theme, wanted: instances } };
    this.panel ??= this.open();
    this.panel.title = `Results of ${Uri.parse(model).path.split("/").at(-1)}`;
    this.panel.reveal(undefined, true);
    this.panel.webview.postMessage(this.latest.shown);
  }

  dispose() {
    this.panel?.dispose();
  }

  private open() {
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.root] };
    const place = { viewColumn: ViewColumn.Beside, preserveFocus: true };
    const panel = window.createWebviewPanel("smallscope.results", "Results", place, options);
    const { webview } = panel;
    const address = (name: string) => webview.asWebviewUri(Uri.joinPath(this.root, name));
    const own = webview.cspSource;
    const policy = `default-src 'none'; script-src ${own}; style-src ${own}; img-src data:; worker-src blob:`;
    webview.html = `<!doctype html>
      <html lang="en">
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <link rel="stylesheet" href="${address("viewer.css")}" />
        <script defer src="${address("viewer.js")}"></script>
      </html>`;
    webview.onDidReceiveMessage((message: FromViewer) =>
      this.receive(message).catch((error: Error) => window.showErrorMessage(error.message)),
    );
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    return panel;
  }

  private async receive(message: FromViewer) {
    if (!this.latest) return;
    const { model, shown } = this.latest;
    if (message.type === "ready") await this.panel?.webview.postMessage(shown);
    if (message.type === "notice") await window.showInformationMessage(message.text);
    if (message.type === "more") await this.run([model, message.index, message.instances]);
    if (message.type === "theme" && Uri.parse(model).scheme === "file") {
      await workspace.fs.writeFile(themeOf(model), new TextEncoder().encode(message.text));
    }
  }
}

/** `model.thm`, beside `model.als`. */
function themeOf(model: string) {
  const uri = Uri.parse(model);
  return uri.with({ path: `${uri.path.replace(/\.[^./]*$/, "")}.thm` });
}
