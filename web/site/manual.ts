import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { Marked } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";
import type { Plugin } from "vite";

const FOLDERS = ["docs", "benchmarks"];
const POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'";

interface Page {
  path: string;
  markdown: string;
  /** As HTML. */
  title: string;
}

/** Puts the repository's Markdown pages into the site, under `manual/` and otherwise at the same paths. */
export function manual(): Plugin {
  return {
    name: "manual",
    generateBundle() {
      const paths = FOLDERS.flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`)).sort();
      const isPage = (path: string) => path.endsWith(".md") && existsSync(path);
      const pages = ["README.md", "CHANGELOG.md", ...paths].filter(isPage).map(readPage);
      const emit = (path: string, source: string | Uint8Array) =>
        this.emitFile({ type: "asset", fileName: `manual/${path}`, source });
      for (const page of pages) emit(htmlPath(page.path), render(page, pages));
      for (const picture of paths.filter((path) => /\.(png|svg)$/.test(path))) emit(picture, readFileSync(picture));
      emit("manual.css", ["web/shell/styles/base.css", "web/site/manual.css"].map(read).join("\n"));
      emit("logo.svg", read("web/shell/logo.svg"));
    },
  };
}

function read(path: string) {
  return readFileSync(path, "utf8");
}

function readPage(path: string): Page {
  const markdown = read(path);
  return { path, markdown, title: new Marked().parseInline(/^# (.*)/.exec(markdown)?.[1] ?? path, { async: false }) };
}

function htmlPath(path: string) {
  return path.replace(/\.md(#|$)/, ".html$1");
}

function render(page: Page, pages: Page[]) {
  const folder = posix.dirname(page.path);
  const to = (path: string) => posix.relative(folder, path);
  const isInSite = (href: string) =>
    /^(#|https?:)/.test(href) || pages.some(({ path }) => path === posix.join(folder, href.replace(/#.*/, "")));
  const marked = new Marked(gfmHeadingId(), {
    renderer: {
      link(token) {
        if (!isInSite(token.href)) return this.parser.parseInline(token.tokens);
        if (!token.href.startsWith("http")) token.href = htmlPath(token.href);
        return false;
      },
    },
  });
  const entry = ({ path, title }: Page) =>
    `<li><a href="${to(htmlPath(path))}" aria-current="${path === page.path}">${title}</a></li>`;
  const list = (name: string, isListed: (path: string) => boolean) =>
    `<h2>${name}</h2><ul>${pages
      .filter(({ path }) => isListed(path))
      .map(entry)
      .join("")}</ul>`;
  const isBenchmark = (path: string) => path.startsWith("benchmarks/");
  // What scrolls has to be within reach of the keyboard.
  const body = marked.parse(page.markdown, { async: false }).replace(/<(pre|table)>/g, '<$1 tabindex="0">');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${page.title.replace(/<.*?>/g, "")} · smallscope</title>
<link rel="icon" href="${to("logo.svg")}">
<link rel="stylesheet" href="${to("manual.css")}">
<nav>
<a class="brand" href="${posix.join(to("."), "../")}"><img src="${to("logo.svg")}" alt="" width="26" height="26">smallscope</a>
${list("Manual", (path) => !isBenchmark(path))}
${pages.some(({ path }) => isBenchmark(path)) ? list("Benchmarks", isBenchmark) : ""}
</nav>
<main>${body}</main>
</html>`;
}
