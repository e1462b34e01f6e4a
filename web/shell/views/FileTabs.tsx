import { useSignal } from "@preact/signals";
import { ArrowLeftToLine, Download, Ellipsis, Plus, Trash2 } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Bench } from "../bench";
import { messageOf } from "../format";
import { scrollToMiddle } from "../scrolling";
import { useShortcut } from "../shortcuts";
import { downloadSource, readFiles, replacementWarning } from "../storage/disk";
import { FileChooser } from "./FileChooser";
import { Popover } from "./Popover";

export function FileTabs({ bench }: { bench: Bench }) {
  const { files, editor: active } = bench;
  const diagnostics = bench.inspection.value?.report.diagnostics ?? [];
  useShortcut("Mod+S", () => downloadSource({ name: active.name, text: active.text.value }));
  const activeTab = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (active) scrollToMiddle(activeTab.current);
  }, [active]);
  return (
    <div class="file-tabs">
      <nav aria-label="Files">
        {files.listed.map((editor) => {
          const problems = diagnostics.filter(({ file }) => file === editor.name).length;
          const show = () => {
            files.active.value = editor;
          };
          const isActive = editor === active;
          return (
            <button type="button" key={editor} ref={isActive ? activeTab : null} aria-current={isActive} onClick={show}>
              <span>{editor.name}</span>
              {problems > 0 && <span class="bad">{problems}</span>}
            </button>
          );
        })}
      </nav>
      <Popover icon={<Plus />} label="Add a file" iconOnly>
        {(close) => <AddFile bench={bench} close={close} />}
      </Popover>
      <Popover icon={<Ellipsis />} label="File actions" iconOnly>
        {(close) => <FileActions bench={bench} close={close} />}
      </Popover>
    </div>
  );
}

interface PanelProps {
  bench: Bench;
  close(): void;
}

function AddFile({ bench, close }: PanelProps) {
  const { files } = bench;
  const add = async (chosen: File[]) => {
    close();
    try {
      const added = [];
      for (const file of await readFiles(chosen)) {
        if (files.named(file.name)?.text.value && !confirm(`Replace the text of ${file.name}?`)) continue;
        files.put(file);
        added.push(file);
      }
      const warning = replacementWarning(added);
      if (warning) bench.notify(warning);
    } catch (error) {
      bench.notify(messageOf(error));
    }
  };
  return (
    <div class="form">
      <NameForm bench={bench} action="Add" close={close} onName={(name) => files.put({ name, text: "" })} />
      <FileChooser label="Add from disk" onFiles={add} />
    </div>
  );
}

function FileActions({ bench, close }: PanelProps) {
  const { files, editor } = bench;
  const choose = (action: () => void) => () => {
    close();
    action();
  };
  const remove = () => (!editor.text.value || confirm(`Delete ${editor.name}?`)) && files.remove(editor);
  return (
    <div class="form">
      <NameForm
        bench={bench}
        action="Rename"
        present={editor.name}
        close={close}
        onName={(name) => bench.rename(editor, name)}
      />
      <div class="row">
        <button type="button" onClick={choose(() => downloadSource({ name: editor.name, text: editor.text.value }))}>
          <Download /> Download
        </button>
        <button
          type="button"
          disabled={editor === files.editors.value[0]}
          onClick={choose(() => files.putFirst(editor))}
        >
          <ArrowLeftToLine /> Make main
        </button>
        <button type="button" class="danger" disabled={files.listed.length === 1} onClick={choose(remove)}>
          <Trash2 /> Delete
        </button>
      </div>
    </div>
  );
}

interface NameProps extends PanelProps {
  action: string;
  present?: string;
  onName(name: string): void;
}

function NameForm({ bench, action, present = "", close, onName }: NameProps) {
  const typed = useSignal(present);
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const name = typed.value.trim();
  const taken = bench.files.named(name) !== undefined;
  const submit = (event: Event) => {
    event.preventDefault();
    close();
    onName(name);
    bench.editor.focus();
  };
  return (
    <>
      <form class="row" onSubmit={submit}>
        <input
          ref={input}
          aria-label="File name"
          placeholder={bench.engine.extensions.map((extension) => `name${extension}`).join(", ")}
          spellcheck={false}
          value={typed.value}
          onInput={(event) => {
            typed.value = event.currentTarget.value;
          }}
        />
        <button type="submit" disabled={!name || taken}>
          {action}
        </button>
      </form>
      {taken && name !== present && <p class="bad">There is a file of that name.</p>}
    </>
  );
}
