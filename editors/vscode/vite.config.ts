// Builds the extension and its viewer, and packs them as the file that `VSIX` names, with the version `VERSION`.

import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { strToU8, zipSync } from "fflate";
import { defineConfig, type Plugin } from "vite";
import manifest from "./package.json" with { type: "json" };

const HERE = import.meta.dirname;
const { VSIX = "", VERSION = "" } = process.env;
const OUT = `${VSIX}.contents`;

/** A panel can start a worker only from a text that it already has. */
const inlineWorkers: Plugin = {
  name: "inline-workers",
  enforce: "pre",
  transform(code) {
    const start = /new Worker\(new URL\("([^"]+)", import\.meta\.url\), \{ type: "module" \}\)/;
    const script = start.exec(code)?.[1];
    return script && `import Inlined from "${script}?worker&inline";\n${code.replace(start, "new Inlined()")}`;
  },
};

export default defineConfig({
  root: HERE,
  publicDir: false,
  plugins: [inlineWorkers],
  build: { outDir: OUT, emptyOutDir: false, minify: true },
  environments: {
    client: {
      build: {
        target: "chrome123",
        license: { fileName: "licenses/viewer.md" },
        lib: { entry: "viewer/main.tsx", formats: ["iife"], name: "viewer", cssFileName: "viewer" },
        rolldownOptions: { output: { entryFileNames: "viewer.js" } },
      },
    },
    ssr: {
      resolve: { noExternal: true },
      build: {
        target: "node20",
        license: { fileName: "licenses/host.md" },
        rolldownOptions: {
          input: join(HERE, "host/extension.ts"),
          external: ["vscode"],
          output: { format: "cjs", entryFileNames: manifest.main },
        },
      },
    },
  },
  builder: {
    async buildApp(builder) {
      for (const environment of Object.values(builder.environments)) await builder.build(environment);
      pack();
    },
  },
});

/** A `.vsix` is a zip of the extension's folder, with two descriptions beside it. */
function pack() {
  const { devDependencies, type, ...published } = manifest;
  const extension = {
    ...filesIn(OUT),
    languages: filesIn(join(HERE, "languages")),
    "README.md": readFileSync(join(HERE, "README.md")),
    "LICENSE.txt": readFileSync(join(HERE, "../../LICENSE")),
    "package.json": strToU8(JSON.stringify({ ...published, version: VERSION }, null, 2)),
  };
  const types = { json: "application/json", vsixmanifest: "text/xml", css: "text/css", md: "text/markdown" };
  const allTypes = Object.entries({ ...types, js: "text/javascript", cjs: "text/javascript", txt: "text/plain" });
  const contentTypes = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
${allTypes.map(([ending, type]) => `  <Default Extension=".${ending}" ContentType="${type}"/>`).join("\n")}
</Types>`;
  const description = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${manifest.name}" Version="${VERSION}" Publisher="${manifest.publisher}"/>
    <DisplayName>${manifest.displayName}</DisplayName>
    <Description>${manifest.description}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>`;
  const beside = { "[Content_Types].xml": strToU8(contentTypes), "extension.vsixmanifest": strToU8(description) };
  writeFileSync(VSIX, zipSync({ ...beside, extension }));
}

function filesIn(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name.replaceAll(sep, "/"), readFileSync(join(folder, name))]));
}
