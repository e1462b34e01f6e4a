import { dateAndTime } from "../format";
import { heading } from "../jobs";
import type { Draft } from "../storage/drafts";
import { Prose } from "./Prose";

export function Choice({ title, detail, onClick }: { title: string; detail: string; onClick(): void }) {
  return (
    <button type="button" class="quiet choice" onClick={onClick}>
      <span class="ellipsis">{title}</span>
      <small>
        <Prose text={detail} />
      </small>
    </button>
  );
}

export function SavedChoice({ draft, engine, onClick }: { draft: Draft; engine?: string; onClick(): void }) {
  const detail = [engine, `Edited ${dateAndTime(draft.editedAt ?? 0)}`].filter(Boolean).join(" · ");
  return <Choice title={heading(draft.job.files).title} detail={detail} onClick={onClick} />;
}
