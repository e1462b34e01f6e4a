import { useSignal } from "@preact/signals";
import { Check, CodeXml, Copy, Download, Link, QrCode as QrIcon, Terminal } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { MakeExercise, MarkClass } from "../../exercise/entries";
import { isTeachersCopy, jobForStudents, linkTo } from "../../exercise/handout";
import type { Job } from "../../generated/types";
import type { Bench } from "../bench";
import { EMBED_QUERY } from "../embedding";
import { messageOf } from "../format";
import { exportDocuments } from "../storage/disk";
import type { Workspace } from "../workspace";
import { Select } from "./fields";
import { Popover } from "./Popover";
import { QrCode } from "./QrCode";

/** Chromium opens no longer address. */
const MAX_URL_LENGTH = 2 << 20;

type Form = "embed" | "code" | "command";

interface Props {
  workspace: Workspace;
  bench: Bench;
}

export function ShareMenu(props: Props) {
  return (
    <Popover icon={<Link />} label="Share">
      {() => <SharePanel {...props} />}
    </Popover>
  );
}

function SharePanel(props: Props) {
  const { bench } = props;
  const isTeachers = isTeachersCopy(bench.files.all.value);
  const wantsOwnCopy = useSignal(false);
  const isForStudents = isTeachers && !wantsOwnCopy.value;
  return (
    <div class="form">
      <h2>Share this {isTeachers ? "exercise" : "case"}</h2>
      {isTeachers && (
        <Select
          label="Which copy"
          value={wantsOwnCopy.value}
          choices={[false, true]}
          describe={(isOwn) => (isOwn ? "The teacher's, with nothing hidden" : "The students'")}
          onChange={(isOwn) => {
            wantsOwnCopy.value = isOwn;
          }}
        />
      )}
      <p class="muted">
        {isForStudents ? (
          "The link opens the exercise without its hidden parts."
        ) : (
          <>
            The link opens these files and starts <strong>{bench.task.value.verb}</strong> with the same options.
          </>
        )}{" "}
        The case is in the link itself: nothing is uploaded.
      </p>
      {/* With its key goes the link to the other copy, which must not be there to be copied. */}
      <Forms key={isForStudents} {...props} isForStudents={isForStudents} />
    </div>
  );
}

function Forms({ workspace, bench, isForStudents }: Props & { isForStudents: boolean }) {
  const link = useSignal("");
  const handout = useSignal<Job | undefined>(undefined);
  const problem = useSignal("");
  const form = useSignal<Form | undefined>(undefined);

  useEffect(() => {
    const address = async () => {
      if (!isForStudents) return workspace.link(bench);
      handout.value = await jobForStudents(bench);
      return linkTo(bench, handout.value);
    };
    address().then(
      (url) => {
        if (url.length > MAX_URL_LENGTH) problem.value = "This case is too large for a link. Send a case file.";
        else link.value = url;
      },
      (error) => {
        problem.value = messageOf(error);
      },
    );
  }, [workspace, bench, isForStudents, link, handout, problem]);

  const job = isForStudents ? handout.value : bench.job.value;
  const toggle = (which: Form) => ({
    "aria-expanded": form.value === which,
    disabled: !link.value,
    onClick() {
      form.value = form.value === which ? undefined : which;
    },
  });
  return (
    <>
      <Copyable label="Link" action="Copy" text={link.value} />
      {problem.value && (
        <p class="bad" role="alert">
          {problem.value}
        </p>
      )}
      <div class="forms">
        <button type="button" {...toggle("code")}>
          <QrIcon /> QR code
        </button>
        <button type="button" {...toggle("embed")}>
          <CodeXml /> Embed
        </button>
        <button type="button" {...toggle("command")}>
          <Terminal /> Command
        </button>
        <button type="button" disabled={!job} onClick={() => job && exportDocuments("case", [{ job }])}>
          <Download /> Case file
        </button>
        <MakeExercise bench={bench} />
        <MarkClass bench={bench} />
      </div>
      {form.value === "code" && <QrCode text={link.value} />}
      {form.value === "embed" && <Copyable label="HTML to embed" action="Copy HTML" text={frameOf(link.value)} />}
      {form.value === "command" && <Command bench={bench} link={link.value} namesFiles={!isForStudents} />}
    </>
  );
}

function Command({ bench, link, namesFiles }: { bench: Bench; link: string; namesFiles: boolean }) {
  const line = useSignal<string | undefined>(undefined);
  useEffect(() => {
    bench.pool.call("commandLine", bench.jobFor(bench.task.value)).then(
      (answer) => {
        line.value = answer;
      },
      (error) => bench.notify(messageOf(error)),
    );
  }, [bench, line]);
  return (
    <>
      {namesFiles && line.value && (
        <>
          <p class="muted">In a folder that has these files:</p>
          <Copyable label="Command" action="Copy command" text={line.value} />
        </>
      )}
      <p class="muted">Anywhere, with the files in the command:</p>
      <Copyable label="Command with the files" action="Copy all" text={`smallscope run '${new URL(link).hash}'`} />
    </>
  );
}

function frameOf(link: string) {
  const address = Object.assign(new URL(link), { search: EMBED_QUERY }).href;
  const attributes = { src: address, title: "smallscope", width: "100%", height: "560" };
  return Object.assign(document.createElement("iframe"), attributes).outerHTML;
}

export function Copyable({ label, action, text }: { label: string; action: string; text: string }) {
  const outcome = useSignal<"copied" | "refused" | undefined>(undefined);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      outcome.value = "copied";
    } catch {
      outcome.value = "refused";
    }
  };
  return (
    <>
      <div class="row">
        <input readOnly aria-label={label} value={text} onFocus={(event) => event.currentTarget.select()} />
        <button
          type="button"
          class="primary"
          aria-label={outcome.value === "copied" ? "Copied" : action}
          disabled={!text}
          onClick={copy}
        >
          {outcome.value === "copied" ? <Check /> : <Copy />} {outcome.value === "copied" ? "Copied" : "Copy"}
        </button>
      </div>
      {outcome.value === "refused" && (
        <p class="bad" role="alert">
          The browser did not allow copying. Select the text and copy it yourself.
        </p>
      )}
    </>
  );
}
